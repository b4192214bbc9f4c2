import type { TailraceError } from '@tailrace/errors';
import { readInt64, writeInt64 } from '@tailrace/records/header';
import { decodeErrorBody, encodeErrorBody, MAX_REQUEST_ENTRIES, violation } from './frame.js';

const ID_BYTES = 16;

/** Reads the fields of a hand-laid body, and refuses one that ends early. */
export class BodyReader {
  readonly #body: Buffer;
  #at = 0;

  constructor(body: Buffer) {
    this.#body = body;
  }

  uint8(): number {
    return this.#body.readUInt8(this.#take(1));
  }

  uint32(): number {
    return this.#body.readUInt32BE(this.#take(4));
  }

  int32(): number {
    return this.#body.readInt32BE(this.#take(4));
  }

  int64(): number {
    const value = readInt64(this.#body, this.#take(8));
    if (!Number.isSafeInteger(value)) throw violation('a 64-bit number is too large');
    return value;
  }

  id(): string {
    return this.#body.toString('hex', this.#take(ID_BYTES), this.#at);
  }

  bytes(count: number): Buffer {
    return this.#body.subarray(this.#take(count), this.#at);
  }

  /** A uint32 length, then that many bytes of UTF-8. */
  text(): string {
    return this.#body.toString('utf8', this.#take(this.uint32()), this.#at);
  }

  /** A uint32 length, then that many bytes of an error body; length 0 for no error. */
  error(): TailraceError | undefined {
    const length = this.uint32();
    return length === 0 ? undefined : decodeErrorBody(this.bytes(length));
  }

  /** A uint32 count, then the items. Each item takes bytes, so a forged count fails at the body's end. */
  list<T>(readItem: () => T): T[] {
    const items: T[] = [];
    const count = this.uint32();
    if (count > MAX_REQUEST_ENTRIES)
      throw violation(`a list of ${count} is over the limit of ${MAX_REQUEST_ENTRIES}`);
    for (let left = count; left > 0; left--) items.push(readItem());
    return items;
  }

  expectEnd(): void {
    if (this.#at !== this.#body.length) throw violation('a frame has bytes after its last field');
  }

  #take(count: number): number {
    const at = this.#at;
    if (count > this.#body.length - at) throw violation('a frame ends in the middle of a field');
    this.#at = at + count;
    return at;
  }
}

/** The counterpart of `BodyReader`. It grows when `expectedBytes` is too little. */
export class BodyWriter {
  #body: Buffer;
  #at = 0;

  constructor(expectedBytes: number) {
    this.#body = Buffer.allocUnsafe(expectedBytes);
  }

  uint8(value: number): void {
    const at = this.#claim(1);
    this.#body.writeUInt8(value, at);
  }

  uint32(value: number): void {
    const at = this.#claim(4);
    this.#body.writeUInt32BE(value, at);
  }

  int32(value: number): void {
    const at = this.#claim(4);
    this.#body.writeInt32BE(value, at);
  }

  int64(value: number): void {
    const at = this.#claim(8);
    writeInt64(this.#body, at, value);
  }

  id(hex: string): void {
    const at = this.#claim(ID_BYTES);
    this.#body.write(hex, at, ID_BYTES, 'hex');
  }

  text(value: string): void {
    const length = Buffer.byteLength(value);
    this.uint32(length);
    const at = this.#claim(length);
    this.#body.write(value, at);
  }

  error(error: TailraceError | undefined): void {
    if (!error) {
      this.uint32(0);
      return;
    }
    const bytes = encodeErrorBody(error);
    this.uint32(bytes.length);
    const at = this.#claim(bytes.length);
    this.#body.set(bytes, at);
  }

  list<T>(items: readonly T[], writeItem: (item: T) => void): void {
    this.uint32(items.length);
    for (const item of items) writeItem(item);
  }

  finish(): Buffer {
    return this.#body.subarray(0, this.#at);
  }

  #claim(count: number): number {
    const at = this.#at;
    this.#at += count;
    if (this.#at > this.#body.length) this.#body = Buffer.concat([this.#body], this.#at * 2);
    return at;
  }
}
