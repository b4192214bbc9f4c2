import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** A Markdown file, by its path from the repository's root. */
export function readPage(path: string): string {
  return readFileSync(join(ROOT, path), 'utf8');
}

export function codeBlocks(text: string, language: string): string[] {
  return Array.from(
    text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs')),
    ([, code = '']) => code,
  );
}

/** The text from a heading below the title to the next. */
export function section(page: string, heading: string): string {
  const found = page.split(/^##+ /m).find((text) => text.startsWith(`${heading}\n`));
  if (!found) throw new Error(`The page has no section "${heading}".`);
  return found;
}
