// Records as the `tailrace` command reads and prints them.

import { invariant } from '@tailrace/errors';
import type { PayloadRecord } from './payload-file.js';

export const KEY_SEPARATOR = '=';

const SEPARATOR = Buffer.from(KEY_SEPARATOR);
const NEWLINE = Buffer.from('\n');

export function toLines(records: readonly PayloadRecord[]): Buffer {
  return Buffer.concat(records.flatMap(({ key, value }) => [key, SEPARATOR, value, NEWLINE]));
}

export function* fromLines(chunks: readonly Buffer[]): Iterable<PayloadRecord> {
  let rest = Buffer.alloc(0);
  for (const chunk of chunks) {
    const text = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end = text.indexOf(NEWLINE, rest.length); end >= 0; end = text.indexOf(NEWLINE, start)) {
      const keyEnd = text.indexOf(SEPARATOR, start);
      yield { key: text.subarray(start, keyEnd), value: text.subarray(keyEnd + 1, end) };
      start = end + 1;
    }
    rest = text.subarray(start);
  }
  invariant(rest.length === 0, 'the last line has an end');
}
