import { TailraceError } from '@tailrace/errors';

/** UTF-32's little-endian mark begins with UTF-16's, so it comes first. */
const MARKS = [
  { encoding: 'utf-32', bytes: Buffer.from([0xff, 0xfe, 0, 0]) },
  { encoding: 'utf-32', bytes: Buffer.from([0, 0, 0xfe, 0xff]) },
  { encoding: 'utf-16le', bytes: Buffer.from([0xff, 0xfe]) },
  { encoding: 'utf-16be', bytes: Buffer.from([0xfe, 0xff]) },
  { encoding: 'utf-8', bytes: Buffer.from([0xef, 0xbb, 0xbf]) },
];

/** Drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. Other input passes unchanged. */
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
    yield utf16 ? utf16(chunk) : chunk;
  }
  if (head) {
    const { chunk, utf16 } = readMark(head);
    yield utf16 ? utf16(chunk, { last: true }) : chunk;
  }
  utf16?.(Buffer.alloc(0), { last: true });
}

type Utf16Converter = (chunk: Buffer, options?: { last: true }) => Buffer;

function mayGrowIntoMark(head: Buffer): boolean {
  return MARKS.some(({ bytes }) => head.length < bytes.length && startsWith(bytes, head));
}

function readMark(head: Buffer): { chunk: Buffer; utf16: Utf16Converter | undefined } {
  const mark = MARKS.find(({ bytes }) => startsWith(head, bytes));
  if (mark?.encoding === 'utf-32') throw unreadable('The input is UTF-32.');
  return {
    chunk: head.subarray(mark?.bytes.length ?? 0),
    utf16: mark?.encoding.startsWith('utf-16') ? utf16Converter(mark.encoding) : undefined,
  };
}

function utf16Converter(encoding: string): Utf16Converter {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  return (chunk, options) => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: !options?.last }));
    } catch {
      throw unreadable(
        'The input starts as UTF-16 does, but on this line or soon after it is not valid UTF-16.',
      );
    }
  };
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
