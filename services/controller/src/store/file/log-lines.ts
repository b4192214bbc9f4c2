import { BLOCK_BYTES } from '@tailrace/platform';
import type { Operation } from '../metadata-store.js';

// A log is text, one operation a line: `key<tab>value` sets a key and `key` alone removes it. Each write is padded
// with empty lines to whole blocks, so that a torn write cannot reach a block that has been committed.

export function lineBytes(key: string, value: string): number {
  return Buffer.byteLength(key) + Buffer.byteLength(value) + 2;
}

export function encodeLines(operations: readonly Operation[]): Buffer {
  const text = operations
    .map(({ key, value }) => (value === undefined ? `${key}\n` : `${key}\t${value}\n`))
    .join('');
  const blocks = Buffer.alloc(Math.ceil(Buffer.byteLength(text) / BLOCK_BYTES) * BLOCK_BYTES, '\n');
  blocks.write(text);
  return blocks;
}

export function* decodeLines(log: Buffer): Generator<Operation> {
  for (const [, key = '', value] of log.toString().matchAll(/([^\t\n]+)(?:\t([^\n]*))?/g))
    yield { key, value };
}
