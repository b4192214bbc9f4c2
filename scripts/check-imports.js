// Checks the direction of imports between packages. Usage: node scripts/check-imports.js [ROOT]
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { importsOf } from './imports.js';
import { ROOT } from './pnpm.js';
import { CLIENTS, packageOf, readManifest, readWorkspace, SCOPE } from './workspace.js';

/** A package imports only those before it, which also rules out cycles. Biome finds cycles between files. */
const ORDER = [
  'errors',
  'certificates',
  'records',
  'protocol',
  'platform',
  'kafka-protocol',
  'rpc',
  'security',
  'metrics',
  'linux',
  'storage',
  'serde',
  'connection',
  'producer',
  'consumer',
  'admin',
  'broker',
  'controller',
  'console',
  'embedded',
  'cli',
];
const SERVICES = ['broker', 'controller'];

const FORBIDDEN = [
  { from: [...SERVICES, 'console'], to: SERVICES, because: 'services do not import each other' },
  { from: SERVICES, to: CLIENTS, because: 'services do not use the client packages' },
  {
    from: ['connection', ...CLIENTS, 'console'],
    to: ['linux', 'storage', 'certificates', 'metrics'],
    because: 'clients pull in no server code',
  },
];

/** @typedef {import('./workspace.js').WorkspacePackage} WorkspacePackage */

/** @param {WorkspacePackage} workspacePackage */
function* directionProblems({ name, manifest }) {
  if (!ORDER.includes(name)) yield `${name} has no place in ORDER in scripts/check-imports.js`;
  for (const dependency of Object.keys(manifest.dependencies ?? {})) {
    if (!dependency.startsWith(SCOPE)) continue;
    const target = dependency.slice(SCOPE.length);
    const because =
      FORBIDDEN.find(({ from, to }) => from.includes(name) && to.includes(target))?.because ??
      (ORDER.indexOf(target) >= ORDER.indexOf(name) && 'a package imports only those before it');
    if (because) yield `${name} depends on ${target}, but ${because}`;
  }
}

/**
 * Sources must import exactly what the manifest declares, or the rules above would not bind them.
 * @param {WorkspacePackage} workspacePackage
 * @param {string} root
 */
function* sourceProblems({ name, folder, manifest }, root) {
  const declared = Object.keys(manifest.dependencies ?? {});
  const unused = new Set(declared);
  for (const file of readdirSync(join(folder, 'src'), { recursive: true, encoding: 'utf8' })) {
    if (!/\.tsx?$/.test(file) || /\.(test|fixture)\.ts$/.test(file)) continue;
    // What browsers run is bundled with its libraries, which users then need not install.
    const section = file.startsWith(`web${sep}`) ? 'devDependencies' : 'dependencies';
    const path = join(folder, 'src', file);
    for (const { specifier } of importsOf(path, readFileSync(path, 'utf8'))) {
      const imports = `${relative(root, path)} imports ${specifier}`;
      if (specifier.startsWith('.')) {
        if (!resolve(dirname(path), specifier).startsWith(folder + sep))
          yield `${imports}, outside its package`;
      } else if (!isBuiltin(specifier)) {
        const library = packageOf(specifier);
        if (!declared.includes(library) && !manifest[section]?.[library])
          yield `${imports}, which is not in its ${section}`;
        unused.delete(library);
      }
    }
  }
  for (const dependency of unused) yield `${name} depends on ${dependency}, but its source never imports it`;
}

/**
 * The bundle leaves other people's packages out, so the root has to bring them.
 * @param {WorkspacePackage} workspacePackage
 * @param {string} root
 */
function* bundleProblems({ name, manifest }, root) {
  const shipped = readManifest(root).dependencies ?? {};
  for (const dependency of Object.keys(manifest.dependencies ?? {})) {
    if (dependency.startsWith(SCOPE) || dependency in shipped) continue;
    yield `${name} depends on ${dependency}, which is missing from the root package.json's dependencies`;
  }
}

const root = resolve(process.argv[2] ?? ROOT);
const packages = readWorkspace(root);
const problems = packages.flatMap((each) => [
  ...directionProblems(each),
  ...sourceProblems(each, root),
  ...bundleProblems(each, root),
]);
for (const problem of problems) console.error(problem);
console.error(`Checked the imports of ${packages.length} packages: ${problems.length} problems.`);
process.exitCode = problems.length > 0 ? 1 : 0;
