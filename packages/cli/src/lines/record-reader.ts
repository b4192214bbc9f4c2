import { TailraceError } from '@tailrace/errors';
import type { ProducerRecord } from '@tailrace/producer';
import { MAX_BATCH_BYTES } from '@tailrace/records/header';
import { honourByteOrderMark } from './byte-order-mark.js';
import { parseJsonRecord } from './json-record.js';
import { LineError } from './line-error.js';
import { CARRIAGE_RETURN, requireNewlines, splitLines } from './split-lines.js';

const TAB = 0x09;
const SPACE = 0x20;
/** A byte can take six characters in JSON, as in `\u0000`. */
const MAX_JSON_LINE_BYTES = 6 * MAX_BATCH_BYTES;

export interface LineFormat {
  keySeparator?: string | undefined;
  json?: boolean | undefined;
  raw?: boolean | undefined;
}

/** Records that arrived together, and the line that each came from. */
export interface Slice {
  readonly records: ProducerRecord[];
  readonly lineNumbers: number[];
  sizeBytes: number;
  /** Its last line is longer than any before it, or the first without a key, so the topic may refuse it. */
  endsWithTrial: boolean;
}

/** Turns input into records, a line each. */
export class RecordReader {
  blankLines = 0;
  #linesRead = 0;
  #longestBytes = -1;
  #hasSeenKeyless = false;
  readonly #format: LineFormat;
  readonly #parse: (line: Buffer) => ProducerRecord;

  constructor(format: LineFormat) {
    this.#format = format;
    this.#parse = parserFor(format);
  }

  /** Fails with a `LineError`, after yielding every record before that line. */
  async *slices(input: AsyncIterable<Buffer>): AsyncGenerator<Slice> {
    const { raw, json } = this.#format;
    const chunks = raw ? input : requireNewlines(honourByteOrderMark(input));
    let slice = emptySlice();
    try {
      for await (const lines of splitLines(chunks, json ? MAX_JSON_LINE_BYTES : MAX_BATCH_BYTES)) {
        for (const line of lines) {
          this.#add(slice, line);
          if (!slice.endsWithTrial) continue;
          yield slice;
          slice = emptySlice();
        }
        if (slice.records.length > 0) yield slice;
        slice = emptySlice();
      }
    } catch (error) {
      if (slice.records.length > 0) yield slice;
      throw new LineError(this.#linesRead + 1, error);
    }
  }

  #add(slice: Slice, wholeLine: Buffer): void {
    const { raw } = this.#format;
    const line =
      !raw && wholeLine[wholeLine.length - 1] === CARRIAGE_RETURN ? wholeLine.subarray(0, -1) : wholeLine;
    if (!raw && isBlank(line)) {
      this.blankLines++;
    } else {
      const record = this.#parse(line);
      const isFirstKeyless = !this.#hasSeenKeyless && (record.key ?? null) === null;
      this.#hasSeenKeyless ||= isFirstKeyless;
      slice.records.push(record);
      slice.lineNumbers.push(this.#linesRead + 1);
      slice.sizeBytes += line.length;
      slice.endsWithTrial = isFirstKeyless || line.length > this.#longestBytes;
      this.#longestBytes = Math.max(this.#longestBytes, line.length);
    }
    this.#linesRead++;
  }
}

function emptySlice(): Slice {
  return { records: [], lineNumbers: [], sizeBytes: 0, endsWithTrial: false };
}

function isBlank(line: Buffer): boolean {
  let at = 0;
  while (at < line.length && (line[at] === SPACE || line[at] === TAB)) at++;
  return at === line.length;
}

function parserFor({ json, keySeparator }: LineFormat): (line: Buffer) => ProducerRecord {
  if (json) return parseJsonRecord;
  if (keySeparator === undefined) return (value) => ({ value });

  const separator = Buffer.from(keySeparator);
  return (line) => {
    const at = findSeparator(line, separator);
    if (at === -1) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `The line has no ${JSON.stringify(keySeparator)} after a key.`,
      );
    }
    return { key: line.subarray(0, at), value: line.subarray(at + separator.length) };
  };
}

/** Keys are short, and `indexOf` costs more to call than to pass one. */
function findSeparator(line: Buffer, separator: Buffer): number {
  for (let at = 0; at + separator.length <= line.length; at++) {
    let matched = 0;
    while (matched < separator.length && line[at + matched] === separator[matched]) matched++;
    if (matched === separator.length) return at;
  }
  return -1;
}
