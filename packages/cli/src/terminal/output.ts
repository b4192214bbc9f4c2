import { writeFileSync } from 'node:fs';
import { hasCode, printable } from '@tailrace/errors';
import { statsOf } from './descriptor.js';
import { statusLine } from './status-line.js';

/** The reader of standard output has all that it wants, as `head` does. */
export class OutputClosed extends Error {}

export function outputKind(): 'file' | 'pipe' | 'device' {
  const stats = statsOf(process.stdout.fd);
  if (stats.isFile()) return 'file';
  return stats.isFIFO() || stats.isSocket() ? 'pipe' : 'device';
}

/**
 * Writes data to standard output, or fails with `OutputClosed`. It resolves when the bytes may be reused, which paces
 * the caller.
 */
export async function write(data: string | Uint8Array): Promise<void> {
  const kind = outputKind();
  // Node's stream takes a short write to a file, as on a full disk, for a whole one.
  if (kind === 'file') return writeFileSync(process.stdout.fd, data);
  if (kind === 'pipe') statusLine.retire();
  else if (process.stdout.isTTY) statusLine.clear();
  return new Promise((resolve, reject) => {
    process.stdout.write(data, (error) => {
      if (!error) resolve();
      else reject(hasCode(error, 'EPIPE', 'ECONNRESET', 'ERR_STREAM_DESTROYED') ? new OutputClosed() : error);
    });
  });
}

/** As `write`, for lines of text. */
export function writeLines(text: string): Promise<void> {
  return write(safeLines(text));
}

/** Writes the lines of a report. With no reader the command goes on, to finish its work and give its true exit code. */
export function print(text: string): Promise<void> {
  return writeLines(text).catch(unlessClosed);
}

export function unlessClosed(error: unknown): void {
  if (!(error instanceof OutputClosed)) throw error;
}

export function printJson(value: unknown): Promise<void> {
  return print(jsonText(value));
}

export function jsonText(value: unknown): string {
  return JSON.stringify(value, undefined, 2);
}

/** Tells the user something on standard error. */
export function note(text: string): void {
  statusLine.clear();
  process.stderr.write(safeLines(text));
}

function safeLines(text: string): string {
  return `${text.split('\n').map(printable).join('\n')}\n`;
}
