import { TailraceError } from '@tailrace/errors';
import { MAX_BYTES_PER_CHARACTER, MAX_MESSAGE_ELEMENTS, MAX_STRING_BYTES } from './limits.js';

/** A cursor over one message from a peer. Whatever is wrong with the bytes, it throws `PROTOCOL_VIOLATION`. */
export class Reader {
  private position = 0;
  private end: number;
  private elements = 0;

  constructor(
    private readonly buffer: Buffer,
    private readonly subject: string,
    private readonly maxElements = MAX_MESSAGE_ELEMENTS,
  ) {
    this.end = buffer.length;
  }

  violation(problem: string): TailraceError {
    return new TailraceError(
      'PROTOCOL_VIOLATION',
      `The peer broke Kafka's protocol: its ${this.subject} ${problem}, at byte ${this.position}.`,
    );
  }

  int8(): number {
    return this.buffer.readInt8(this.advance(1));
  }

  int16(): number {
    return this.buffer.readInt16BE(this.advance(2));
  }

  int32(): number {
    return this.buffer.readInt32BE(this.advance(4));
  }

  /** Rounded, if it is past the safe integers. */
  int64(): number {
    const start = this.advance(8);
    return this.buffer.readInt32BE(start) * 2 ** 32 + this.buffer.readUInt32BE(start + 4);
  }

  /** Unsigned, seven bits to a byte, lowest first. */
  varint(): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 28; scale *= 128) {
      const byte = this.int8();
      value += (byte & 0x7f) * scale;
      if (byte >= 0) return value;
    }
    throw this.violation('has a varint of more than 5 bytes');
  }

  uuid(): string {
    return this.buffer.toString('hex', this.advance(16), this.position);
  }

  string(lengthBytes: number): string {
    if (lengthBytes <= MAX_STRING_BYTES) {
      const text = this.buffer.toString('utf8', this.advance(lengthBytes), this.position);
      // Malformed bytes grow as they are replaced, and a reply must be able to repeat the string.
      if (lengthBytes * MAX_BYTES_PER_CHARACTER <= MAX_STRING_BYTES) return text;
      if (Buffer.byteLength(text) <= MAX_STRING_BYTES) return text;
    }
    throw this.violation(`has a string of more than ${MAX_STRING_BYTES} bytes`);
  }

  view(lengthBytes: number): Buffer {
    return this.buffer.subarray(this.advance(lengthBytes), this.position);
  }

  rest(): Buffer {
    return this.view(this.end - this.position);
  }

  /** Refuses a forged count before anything is allocated for it. Every element takes at least a byte. */
  expectElements(count: number): void {
    if (count > this.end - this.position) throw this.violation(`is too short for ${count} elements`);
    this.elements += count;
    if (this.elements > this.maxElements) {
      throw this.violation(`has more than ${this.maxElements} elements`);
    }
  }

  /**
   * A varint count, then for each field a varint tag, a varint size and the value. `visit` cannot read past a
   * value, and what it leaves unread is skipped.
   */
  taggedFields(visit?: (tag: number) => void): void {
    const count = this.varint();
    this.expectElements(count);
    const outerEnd = this.end;
    for (let index = 0; index < count; index++) {
      const tag = this.varint();
      const start = this.advance(this.varint());
      this.end = this.position;
      this.position = start;
      visit?.(tag);
      this.position = this.end;
      this.end = outerEnd;
    }
  }

  /** Returns the position before. */
  private advance(lengthBytes: number): number {
    const start = this.position;
    if (lengthBytes > this.end - start) throw this.violation('ends early');
    this.position = start + lengthBytes;
    return start;
  }
}
