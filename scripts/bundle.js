// Turns the compiled workspace into dist/, the content of the `tailrace` package.
import { copyFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { writeDeclarations } from './declarations.js';
import { ROOT } from './pnpm.js';
import { compiledFileOf, readManifest, readWorkspace, SCOPE } from './workspace.js';

const DIST = join(ROOT, 'dist');
const PUBLIC_ENTRIES = { index: join(ROOT, 'entries/index.ts'), embedded: join(ROOT, 'entries/embedded.ts') };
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
  cpSync(join(ROOT, 'services/console/dist/web'), join(DIST, 'console'), { recursive: true });
  writeDeclarations(PUBLIC_ENTRIES, DIST);
}

/**
 * @param {Record<string, string>} entryPoints
 * @param {string} chunkFolder
 */
export async function bundleEntries(entryPoints, chunkFolder, outdir = DIST) {
  const { outputFiles } = await build({
    entryPoints,
    outdir,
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
            path: compiledFileOf(path, workspace),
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
