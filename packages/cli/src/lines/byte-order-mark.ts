/// <reference lib="es2024.string" />
import { StringDecoder } from 'node:string_decoder';
import { TailraceError } from '@tailrace/errors';

/** UTF-32's little-endian mark begins with UTF-16's, so it comes first. */
const MARKS = [
  { encoding: 'utf-32', bytes: Buffer.from([0xff, 0xfe, 0, 0]) },
  { encoding: 'utf-32', bytes: Buffer.from([0, 0, 0xfe, 0xff]) },
  { encoding: 'utf-16le', bytes: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf-16be', bytes: Buffer.from([0xfe, 0xff]) },
  { encoding: 'utf-8', bytes: Buffer.from([0xef, 0xbb, 0xbf]) },
];
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. Other input passes unchanged. Before it
 * fails, it yields everything that precedes the fault.
 */
export async function* honourByteOrderMark(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  let utf16: Utf16Converter | undefined;
  for await (let chunk of input) {
    if (head) {
      head = Buffer.concat([head, chunk]);
      if (mayGrowIntoMark(head)) continue;
      ({ chunk, utf16 } = readMark(head));
      head = undefined;
    }
    yield* utf16?.convert(chunk) ?? [chunk];
  }
  if (head) {
    const rest = readMark(head);
    utf16 = rest.utf16;
    yield* utf16?.convert(rest.chunk) ?? [rest.chunk];
  }
  utf16?.end();
}

function mayGrowIntoMark(head: Buffer): boolean {
  return MARKS.some(({ bytes }) => head.length < bytes.length && startsWith(bytes, head));
}

function readMark(head: Buffer): { chunk: Buffer; utf16: Utf16Converter | undefined } {
  const mark = MARKS.find(({ bytes }) => startsWith(head, bytes));
  if (mark?.encoding === 'utf-32') throw unreadable('The input is UTF-32.');
  return {
    chunk: head.subarray(mark?.bytes.length ?? 0),
    utf16: mark?.encoding.startsWith('utf-16') ? new Utf16Converter(mark.encoding === 'utf-16be') : undefined,
  };
}

/** `TextDecoder` does not say where in a chunk a fault is. `StringDecoder` leaves it in the text, to be found. */
class Utf16Converter {
  readonly #decoder = new StringDecoder('utf16le');
  #oddByte = Buffer.alloc(0);

  constructor(readonly isBigEndian: boolean) {}

  *convert(chunk: Buffer): Generator<Buffer> {
    const bytes = Buffer.concat([this.#oddByte, chunk]);
    const units = bytes.subarray(0, bytes.length - (bytes.length % 2));
    this.#oddByte = bytes.subarray(units.length);
    const text = this.#decoder.write(this.isBigEndian ? units.swap16() : units);
    const isValid = text.isWellFormed();
    yield Buffer.from(isValid ? text : text.slice(0, text.search(LONE_SURROGATE)));
    if (!isValid) throw notUtf16();
  }

  end(): void {
    if (this.#oddByte.length > 0 || this.#decoder.end() !== '') throw notUtf16();
  }
}

function notUtf16(): TailraceError {
  return unreadable('The input starts as UTF-16 does, but this line is not valid UTF-16.');
}

function startsWith(bytes: Buffer, prefix: Buffer): boolean {
  return bytes.subarray(0, prefix.length).equals(prefix);
}

function unreadable(problem: string): TailraceError {
  return new TailraceError(
    'INVALID_ARGUMENT',
    `${problem} Save it as UTF-8, or use --raw to store its bytes as they are.`,
  );
}
