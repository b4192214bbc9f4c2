// Packs each client as a package that stands alone. Usage: node scripts/pack-clients.js [DESTINATION]
import { execSync } from 'node:child_process';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { bundleEntries } from './bundle.js';
import { writeDeclarations } from './declarations.js';
import { ROOT } from './pnpm.js';
import { CLIENTS, readManifest } from './workspace.js';

const root = readManifest(ROOT);
// npm runs scripts at the root, and says in INIT_CWD where it was called.
const destination = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');

/**
 * @param {string} client
 * @param {string} folder
 */
async function stage(client, folder) {
  const source = join(ROOT, 'packages', client);
  const dist = join(folder, 'dist');
  const entries = { index: join(ROOT, `entries/${client}.ts`) };
  await bundleEntries(entries, 'chunks', dist);
  writeDeclarations(entries, dist);
  copyFileSync(join(source, 'README.md'), join(folder, 'README.md'));

  const { name, description } = readManifest(source);
  const manifest = {
    name,
    version: root.version,
    description,
    type: 'module',
    engines: root.engines,
    types: root.types,
    exports: { '.': root.exports?.['.'], './package.json': './package.json' },
    dependencies: dependenciesOf(dist),
  };
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
}

/**
 * Those of the root's that the files name. Codecs are loaded by calls that the bundler does not see as imports.
 * @param {string} dist
 */
function dependenciesOf(dist) {
  const text = readdirSync(dist, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.[jt]s$/.test(file))
    .map((file) => readFileSync(join(dist, file), 'utf8'))
    .join('\n');
  /** @param {string} name */
  const isNamed = (name) => name === '@types/node' || new RegExp(`(from |\\()["']${name}["'/]`).test(text);
  return Object.fromEntries(Object.entries(root.dependencies ?? {}).filter(([name]) => isNamed(name)));
}

const staging = mkdtempSync(join(tmpdir(), 'tailrace-clients-'));
try {
  for (const client of CLIENTS) await stage(client, join(staging, client));
  mkdirSync(destination, { recursive: true });
  execSync(`npm pack --loglevel warn ${CLIENTS.map((client) => `./${client}`).join(' ')}`, {
    cwd: staging,
    env: { ...process.env, npm_config_pack_destination: destination },
    stdio: 'inherit',
  });
} finally {
  rmSync(staging, { recursive: true, force: true });
}
