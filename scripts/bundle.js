// Turns the compiled workspace into dist/, the content of the `tailrace` package.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './pnpm.js';
import { importsOf, packageOf, readManifest, readWorkspace, SCOPE } from './workspace.js';

const DIST = join(ROOT, 'dist');
const PUBLIC_ENTRIES = { index: join(ROOT, 'entries/index.ts'), embedded: join(ROOT, 'entries/embedded.ts') };
/** The declarations mention `Buffer` and `AsyncDisposable`, whatever the user's tsconfig loads. */
const TYPE_REFERENCES = '/// <reference types="node" />\n/// <reference lib="esnext.disposable" />\n';
/**
 * Errors take their name from their class, which esbuild renames if two collide or one refers to itself. Its
 * `keepNames` would prevent that, but redefines a property of every named closure each time one is made.
 */
const RENAMED_ERROR = /^var \w+(\d = class|\b = class _\w+) extends \w*Error\b/m;

const workspace = readWorkspace(ROOT);

export async function bundle() {
  rmSync(DIST, { recursive: true, force: true });
  await Promise.all([
    bundleEntries({ ...PUBLIC_ENTRIES, main: join(ROOT, 'packages/cli/dist/main.js') }, 'chunks'),
    // A thread shares no loaded code with another, so it gets a few large files and not the many that entries share.
    bundleEntries({ 'shard-worker': join(ROOT, 'services/broker/dist/shard-worker.js') }, 'shard-chunks'),
  ]);
  copyFileSync(join(ROOT, 'packages/cli/bin/tailrace.cjs'), join(DIST, 'tailrace.cjs'));

  const copied = new Set();
  for (const [name, entry] of Object.entries(PUBLIC_ENTRIES)) {
    copyDeclarations(entry, join(DIST, `${name}.d.ts`), copied, TYPE_REFERENCES);
    copyFileSync(join(DIST, `${name}.d.ts`), join(DIST, `${name}.d.cts`));
  }
  // Both kinds of project can import CommonJS declarations, so one set serves them and each class has one identity.
  writeFileSync(join(DIST, 'types/package.json'), '{ "type": "commonjs" }\n');
}

/**
 * @param {Record<string, string>} entryPoints
 * @param {string} chunkFolder
 */
async function bundleEntries(entryPoints, chunkFolder) {
  const { outputFiles } = await build({
    entryPoints,
    outdir: DIST,
    chunkNames: `${chunkFolder}/[name]-[hash]`,
    bundle: true,
    // Entries share chunks, so that a class such as TailraceError exists once.
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: Object.keys(readManifest(ROOT).dependencies ?? {}),
    write: false,
    plugins: [
      {
        name: 'workspace',
        setup: ({ onResolve }) =>
          onResolve({ filter: new RegExp(`^${SCOPE}`) }, ({ path }) => ({
            path: compiledFileOf(path),
            // Importing one name from a package then loads only the file that has it.
            sideEffects: false,
          })),
      },
    ],
  });
  for (const { path, text } of outputFiles) {
    const renamed = RENAMED_ERROR.exec(text);
    if (renamed) throw new Error(`Bundling renamed an error's class, and so the error: ${renamed[0]}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/** @param {string} specifier */
function compiledFileOf(specifier) {
  const name = packageOf(specifier);
  const owner = workspace.find(({ manifest }) => manifest.name === name);
  const file = owner?.manifest.exports?.[`.${specifier.slice(name.length)}`];
  if (!owner || !file) throw new Error(`No workspace package exports ${specifier}.`);
  return join(owner.folder, file);
}

/**
 * Copies a declaration file and all that it reaches, turning workspace imports into relative ones.
 * @param {string} source
 * @param {string} target
 * @param {Set<string>} copied
 */
function copyDeclarations(source, target, copied, preamble = '') {
  if (copied.has(source)) return;
  copied.add(source);

  let text = readFileSync(source, 'utf8');
  for (const { specifier, start, end } of importsOf(source, text).sort((a, b) => b.start - a.start)) {
    if (!specifier.startsWith('.') && !specifier.startsWith(SCOPE)) continue;
    const compiled = specifier.startsWith('.')
      ? resolve(dirname(source), specifier)
      : compiledFileOf(specifier);
    const shipped = join(DIST, 'types', relative(ROOT, compiled));
    copyDeclarations(declarationOf(compiled), declarationOf(shipped), copied);
    const path = relative(dirname(target), shipped).replaceAll(sep, '/');
    text = `${text.slice(0, start)}'${path.startsWith('.') ? path : `./${path}`}'${text.slice(end)}`;
  }
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, preamble + text);
}

/** @param {string} compiledFile */
function declarationOf(compiledFile) {
  return compiledFile.replace(/\.js$/, '.d.ts');
}
