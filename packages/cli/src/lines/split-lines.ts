import { TailraceError } from '@tailrace/errors';
import { formatBytes } from '../terminal/format.js';

export const NEWLINE = 0x0a;
export const CARRIAGE_RETURN = 0x0d;

/** Passes the input on, and fails at its end if only carriage returns divide it, as in a spreadsheet's Macintosh format. */
export async function* requireNewlines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let hasNewline = false;
  let hasCarriageReturn = false;
  let isDivided = false;
  for await (const chunk of chunks) {
    hasNewline ||= chunk.includes(NEWLINE);
    if (!hasNewline && chunk.length > 0) {
      isDivided ||= hasCarriageReturn || chunk.subarray(0, -1).includes(CARRIAGE_RETURN);
      hasCarriageReturn = chunk.at(-1) === CARRIAGE_RETURN;
    }
    yield chunk;
  }
  if (isDivided && !hasNewline) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      "The input's lines end in CR alone. Save it with LF or CRLF, or use --raw to store it as one record.",
    );
  }
}

/**
 * Yields the lines that each chunk completes, without their newlines, as soon as it arrives. Bytes after the last
 * newline are a line too. Lines are views of the chunks, except one that spans several.
 */
export async function* splitLines(
  chunks: AsyncIterable<Buffer>,
  maxLineBytes: number,
): AsyncGenerator<Buffer[]> {
  const unfinished = new UnfinishedLine(maxLineBytes);
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end);
      lines.push(start === 0 ? unfinished.finish(piece) : piece);
      start = end + 1;
    }
    if (lines.length > 0) yield lines;
    unfinished.add(chunk.subarray(start));
  }
  if (unfinished.sizeBytes > 0) yield [unfinished.finish(Buffer.alloc(0))];
}

class UnfinishedLine {
  sizeBytes = 0;
  #bytes = Buffer.alloc(0);

  constructor(readonly maxBytes: number) {}

  add(piece: Buffer): void {
    const sizeBytes = this.sizeBytes + piece.length;
    if (sizeBytes > this.maxBytes) {
      throw new TailraceError(
        'RECORD_TOO_LARGE',
        `The line is longer than ${formatBytes(this.maxBytes)}, which no topic can take. Each record needs a line of its own.`,
      );
    }
    if (sizeBytes > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.min(2 * sizeBytes, this.maxBytes));
      this.#bytes.copy(larger, 0, 0, this.sizeBytes);
      this.#bytes = larger;
    }
    this.#bytes.set(piece, this.sizeBytes);
    this.sizeBytes = sizeBytes;
  }

  finish(lastPiece: Buffer): Buffer {
    if (this.sizeBytes === 0) return lastPiece;
    this.add(lastPiece);
    const line = this.#bytes.subarray(0, this.sizeBytes);
    this.#bytes = Buffer.alloc(0);
    this.sizeBytes = 0;
    return line;
  }
}
