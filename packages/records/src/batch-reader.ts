import { messageOf, TailraceError } from '@tailrace/errors';
import { compressionOf, MIN_RECORD_BYTES, readIntactHeader } from './batch-checks.js';
import {
  BATCH_HEADER_BYTES,
  BatchField,
  type BatchHeader,
  isMarker,
  MAX_RECORD_HEADERS,
  readInt64,
} from './batch-header.js';
import { decompress } from './compression/codecs.js';
import { VarintCursor } from './varint.js';

/** The most that the records of one batch may take once decompressed. */
const MAX_DECOMPRESSED_BYTES = 128 * 1024 * 1024;

const APPEND_TIME_BIT = 0b1000;

export interface Header {
  readonly key: string;
  readonly value: Buffer | null;
}

export interface BatchRecord {
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
}

export interface PartitionRecord extends BatchRecord {
  readonly topic: string;
  readonly partition: number;
}

const NO_HEADERS: readonly Header[] = Object.freeze([]);
const WHOLE_RECORDS = { maxPlainBytes: MAX_DECOMPRESSED_BYTES, keepsHeaders: true };

type BufferView = new (memory: ArrayBufferLike, start: number, length: number) => Buffer;
/** The constructor behind `subarray`, which takes half as long when called directly. */
const BufferView = Reflect.get(Buffer, Symbol.species) as BufferView;

/**
 * Reads exactly one batch, a record at a time. Records are plain objects of one shape: getters would spare a view
 * that nobody reads, but would not survive spreading or comparing. Their keys and values are views of the batch, or
 * of its decompressed copy, so the batch's memory must not be reused while they are held.
 *
 * The constructor checks the CRC and decompresses. It and `next` throw `CORRUPT_DATA`, and it throws `UNAVAILABLE` when
 * the codec cannot be loaded.
 */
export class BatchReader {
  readonly header: BatchHeader;
  readonly #batch: Buffer;
  readonly #topic: string;
  readonly #partition: number;
  readonly #keepsHeaders: boolean;
  readonly #cursor: VarintCursor;
  readonly #memory: ArrayBufferLike;
  readonly #memoryStart: number;
  /** Records of one batch mostly repeat their header keys, so the last ones are kept to spare decoding them. */
  #lastHeaders = NO_HEADERS;
  #lastOffsetDelta = -1;
  #left: number;

  /** `topic` and `partition` are copied into each record, and named in errors. */
  constructor(batch: Buffer, topic = '', partition = -1, { maxPlainBytes, keepsHeaders } = WHOLE_RECORDS) {
    this.#keepsHeaders = keepsHeaders;
    this.#batch = batch;
    this.#topic = topic;
    this.#partition = partition;
    try {
      this.header = readIntactHeader(batch);
      const stored = batch.subarray(BATCH_HEADER_BYTES);
      const records = decompress(compressionOf(this.header), stored, maxPlainBytes);
      this.#cursor = new VarintCursor(records, 0);
      this.#memory = records.buffer;
      this.#memoryStart = records.byteOffset;
      this.#left = this.header.recordCount;
      this.#checkCount();
    } catch (error) {
      throw error instanceof TailraceError ? error : this.#corrupt(error);
    }
  }

  /** How many records `next` has still to give. */
  get remaining(): number {
    return this.#left;
  }

  /** The records' bytes, decompressed. */
  get plain(): Buffer {
    return this.#cursor.bytes;
  }

  /** Where the next record starts in `plain`. */
  get position(): number {
    return this.#cursor.position;
  }

  next(): PartitionRecord | undefined {
    if (this.#left === 0) return undefined;
    try {
      return this.#readRecord();
    } catch (error) {
      throw this.#corrupt(error);
    }
  }

  /** Starts again from the first record, without decompressing again. */
  rewind(): void {
    this.#cursor.position = 0;
    this.#lastOffsetDelta = -1;
    this.#left = this.header.recordCount;
  }

  #readRecord(): PartitionRecord {
    const { header } = this;
    const cursor = this.#cursor;
    const length = cursor.read();
    const end = cursor.position + length;
    if (end > cursor.bytes.length) throw new RangeError('a record runs past the end of the batch');
    cursor.position++;

    const createdAt = header.baseTimestamp + cursor.read();
    const timestamp = header.attributes & APPEND_TIME_BIT ? header.maxTimestamp : createdAt;
    if (Math.abs(timestamp) > Number.MAX_SAFE_INTEGER) throw new RangeError('a timestamp is out of range');
    const offsetDelta = cursor.read();
    const offset = header.baseOffset + offsetDelta;
    if (offsetDelta <= this.#lastOffsetDelta || offset >= header.endOffset) {
      throw new RangeError("a record's offset is out of order");
    }
    this.#lastOffsetDelta = offsetDelta;

    const key = this.#readField(end);
    const value = this.#readField(end);
    const headerCount = cursor.read();
    const headers = headerCount === 0 ? NO_HEADERS : this.#readHeaders(headerCount, end);
    if (cursor.position !== end) throw new RangeError("a record's fields do not add up to its length");
    if (--this.#left === 0) this.#checkCount();
    return { topic: this.#topic, partition: this.#partition, offset, timestamp, key, value, headers };
  }

  #readField(recordEnd: number): Buffer | null {
    const length = this.#cursor.read();
    if (length === -1) return null;
    return new BufferView(this.#memory, this.#memoryStart + this.#take(length, recordEnd), length);
  }

  #readHeaders(count: number, recordEnd: number): readonly Header[] {
    if (count < 0) throw new RangeError('a header count is negative');
    if (!this.#keepsHeaders) return this.#skipHeaders(count, recordEnd);
    if (count > MAX_RECORD_HEADERS)
      throw new RangeError(`a record has ${count} headers, and the limit is ${MAX_RECORD_HEADERS}`);
    const { bytes } = this.#cursor;
    const headers: Header[] = [];
    for (let index = 0; index < count; index++) {
      const length = this.#cursor.read();
      const start = this.#take(length, recordEnd);
      const lastKey = this.#lastHeaders[index]?.key;
      const isRepeat = lastKey?.length === length && spellsAscii(bytes, start, lastKey);
      const key = isRepeat ? lastKey : bytes.toString('utf8', start, start + length);
      headers.push({ key, value: this.#readField(recordEnd) });
    }
    this.#lastHeaders = headers;
    return headers;
  }

  #skipHeaders(count: number, recordEnd: number): readonly Header[] {
    for (let index = 0; index < count; index++) {
      this.#take(this.#cursor.read(), recordEnd);
      const valueLength = this.#cursor.read();
      if (valueLength !== -1) this.#take(valueLength, recordEnd);
    }
    return NO_HEADERS;
  }

  /** Moves past `length` bytes, and returns where they start. */
  #take(length: number, recordEnd: number): number {
    const start = this.#cursor.position;
    if (length < 0 || start + length > recordEnd) throw new RangeError('a field does not fit its record');
    this.#cursor.position = start + length;
    return start;
  }

  #checkCount(): void {
    const leftBytes = this.#cursor.bytes.length - this.#cursor.position;
    const fits = this.#left > 0 ? this.#left * MIN_RECORD_BYTES <= leftBytes : leftBytes === 0;
    if (!fits || this.#left < 0) throw new RangeError('its record count does not match its records');
  }

  #corrupt(cause: unknown): TailraceError {
    const hasOffset = this.#batch.length >= BatchField.length;
    const offset = hasOffset
      ? `offset ${readInt64(this.#batch, BatchField.baseOffset)}`
      : 'an unknown offset';
    const place = this.#topic ? `${offset} of ${this.#topic}/${this.#partition}` : offset;
    return new TailraceError('CORRUPT_DATA', `The batch at ${place} is damaged: ${messageOf(cause)}.`, {
      cause,
    });
  }
}

function spellsAscii(bytes: Buffer, start: number, text: string): boolean {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f || code !== bytes[start + index]) return false;
  }
  return true;
}

/**
 * A broker's reader, which checks records' headers and leaves them out. A batch of a few kilobytes can expand to
 * millions of them, which as objects would take gigabytes.
 */
export function scanBatch(batch: Buffer, maxPlainBytes = MAX_DECOMPRESSED_BYTES): BatchReader {
  return new BatchReader(batch, '', -1, { maxPlainBytes, keepsHeaders: false });
}

/** Every record of exactly one batch. Throws `CORRUPT_DATA`. */
export function readRecords(batch: Buffer): BatchRecord[] {
  const reader = new BatchReader(batch);
  const records: BatchRecord[] = [];
  for (let record = reader.next(); record; record = reader.next()) {
    const { offset, timestamp, key, value, headers } = record;
    records.push({ offset, timestamp, key, value, headers });
  }
  return records;
}

/** The first record from `fromOffset` on whose timestamp is at least `timestamp`. Throws `CORRUPT_DATA`. */
export function firstAtOrAfter(
  batch: Buffer,
  timestamp: number,
  fromOffset: number,
): { offset: number; timestamp: number } | undefined {
  const reader = scanBatch(batch);
  if (isMarker(reader.header)) return undefined;
  for (let record = reader.next(); record; record = reader.next()) {
    if (record.offset >= fromOffset && record.timestamp >= timestamp) {
      return { offset: record.offset, timestamp: record.timestamp };
    }
  }
  return undefined;
}
