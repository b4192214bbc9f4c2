import { fstatSync, writeFileSync } from 'node:fs';
import { printable } from '@tailrace/errors';

/** Writes data to standard output. It resolves when the bytes may be reused, which paces the caller. */
export async function write(data: string | Uint8Array): Promise<void> {
  // Node's stream takes a short write to a file, as on a full disk, for a whole one.
  if (fstatSync(process.stdout.fd).isFile()) return writeFileSync(process.stdout.fd, data);
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error) => (error ? reject(error) : resolve()));
  });
}

/** Writes lines of text to standard output. */
export function print(text: string): Promise<void> {
  return write(safeLines(text));
}

export function printJson(value: unknown): Promise<void> {
  return print(JSON.stringify(value, undefined, 2));
}

/** Tells the user something on standard error. */
export function note(text: string): void {
  process.stderr.write(safeLines(text));
}

function safeLines(text: string): string {
  return `${text.split('\n').map(printable).join('\n')}\n`;
}
