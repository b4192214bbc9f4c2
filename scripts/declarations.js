// Ships the type declarations of a bundle's entries.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { importsOf } from './imports.js';
import { ROOT } from './pnpm.js';
import { compiledFileOf, readWorkspace, SCOPE } from './workspace.js';

/** The declarations mention `Buffer` and `AsyncDisposable`, whatever the user's tsconfig loads. */
const TYPE_REFERENCES = '/// <reference types="node" />\n/// <reference lib="esnext.disposable" />\n';

const workspace = readWorkspace(ROOT);

/**
 * Copies each entry's declarations and all that they reach, turning workspace imports into relative ones.
 * @param {Record<string, string>} entries
 * @param {string} outdir
 */
export function writeDeclarations(entries, outdir) {
  const copied = new Set();
  /**
   * @param {string} source
   * @param {string} target
   */
  const copy = (source, target, preamble = '') => {
    if (copied.has(target)) return;
    copied.add(target);

    let text = readFileSync(source, 'utf8');
    for (const { specifier, start, end } of importsOf(source, text).sort((a, b) => b.start - a.start)) {
      if (!specifier.startsWith('.') && !specifier.startsWith(SCOPE)) continue;
      const compiled = specifier.startsWith('.')
        ? resolve(dirname(source), specifier)
        : compiledFileOf(specifier, workspace);
      const shipped = join(outdir, 'types', relative(ROOT, compiled));
      copy(declarationOf(compiled), declarationOf(shipped));
      const path = relative(dirname(target), shipped).replaceAll(sep, '/');
      text = `${text.slice(0, start)}'${path.startsWith('.') ? path : `./${path}`}'${text.slice(end)}`;
    }
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, preamble + text);
  };

  for (const [name, entry] of Object.entries(entries)) {
    copy(entry, join(outdir, `${name}.d.ts`), TYPE_REFERENCES);
    copyFileSync(join(outdir, `${name}.d.ts`), join(outdir, `${name}.d.cts`));
  }
  // Both kinds of project can import CommonJS declarations, so one set serves them and each class has one identity.
  writeFileSync(join(outdir, 'types/package.json'), '{ "type": "commonjs" }\n');
}

/**
 * An entry holds only re-exports, so it is its own declaration.
 * @param {string} compiledFile
 */
function declarationOf(compiledFile) {
  return compiledFile.replace(/\.js$/, dirname(compiledFile) === join(ROOT, 'entries') ? '.ts' : '.d.ts');
}
