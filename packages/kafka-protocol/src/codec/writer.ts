import { invariant } from '@tailrace/errors';
import type { SendPart } from '@tailrace/platform';

const FIRST_CHUNK_BYTES = 256;
const MAX_CHUNK_BYTES = 64 * 1024;

/** Builds a list of parts. It takes a new chunk when one is full, so nothing written is ever moved. */
export class Writer {
  private readonly parts: SendPart[] = [];
  private chunk = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
  /** The bytes of `chunk` from here to `position` are not yet in `parts`. */
  private start = 0;
  private position = 0;

  int8(value: number): void {
    this.reserve(1);
    this.position = this.chunk.writeInt8(value, this.position);
  }

  int16(value: number): void {
    this.reserve(2);
    this.position = this.chunk.writeInt16BE(value, this.position);
  }

  int32(value: number): void {
    this.reserve(4);
    this.position = this.chunk.writeInt32BE(value, this.position);
  }

  int64(value: number): void {
    invariant(Number.isSafeInteger(value), 'an int64 is a safe integer');
    this.int32(Math.floor(value / 2 ** 32));
    this.int32(value | 0);
  }

  float64(value: number): void {
    this.reserve(8);
    this.position = this.chunk.writeDoubleBE(value, this.position);
  }

  varint(value: number): void {
    this.reserve(5);
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.chunk[this.position++] = rest | 0x80;
    this.chunk[this.position++] = rest;
  }

  text(value: string, lengthBytes: number, encoding: 'utf8' | 'hex'): void {
    this.reserve(lengthBytes);
    const writtenBytes = this.chunk.write(value, this.position, lengthBytes, encoding);
    invariant(writtenBytes === lengthBytes, 'text fills the room reserved for it');
    this.position += lengthBytes;
  }

  copy(value: Buffer): void {
    this.reserve(value.length);
    this.position += value.copy(this.chunk, this.position);
  }

  splice(parts: readonly SendPart[]): void {
    this.cut();
    for (const part of parts) this.parts.push(part);
  }

  finish(): SendPart[] {
    this.cut();
    return this.parts;
  }

  /** For output that holds no file ranges. */
  finishAsBuffer(): Buffer {
    const parts = this.finish();
    invariant(parts.every(Buffer.isBuffer), 'only records hold file ranges');
    return Buffer.concat(parts);
  }

  private reserve(lengthBytes: number): void {
    if (this.position + lengthBytes <= this.chunk.length) return;
    this.cut();
    this.chunk = Buffer.allocUnsafe(Math.max(lengthBytes, Math.min(this.chunk.length * 4, MAX_CHUNK_BYTES)));
    this.start = 0;
    this.position = 0;
  }

  private cut(): void {
    if (this.position > this.start) this.parts.push(this.chunk.subarray(this.start, this.position));
    this.start = this.position;
  }
}
