// Bundles the pages, with their libraries and font, into the flat folder that the server reads.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const outdir = 'dist/web';

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ['main.tsx', 'styles/main.css', 'index.html', 'icon.svg'].map((file) => `src/web/${file}`),
  outdir,
  entryNames: '[name]',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome120', 'firefox121', 'safari17.2'],
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
});
