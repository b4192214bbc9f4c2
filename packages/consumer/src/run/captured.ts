import type { TopicRecord } from '@tailrace/producer';
import type { Field, HeadersInput } from '@tailrace/records';
import type { CapturedRecord } from '../group/parcel.js';

const BLOCK_BYTES = 16 * 1024;
const NO_MEMORY = new ArrayBuffer(0);

/** Memory for copies. Each lane has its own, or a little that waits in one could keep many full blocks alive. */
export class Slab {
  block = new Uint8Array(NO_MEMORY);
  /** The block's, which is slow to ask for. */
  memory = NO_MEMORY;
  #usedBytes = 0;

  /** Where in `block` that many bytes are now the caller's. */
  reserve(sizeBytes: number): number {
    if (this.#usedBytes + sizeBytes > this.block.length) {
      this.memory = new ArrayBuffer(Math.max(BLOCK_BYTES, sizeBytes));
      this.block = new Uint8Array(this.memory);
      this.#usedBytes = 0;
    }
    this.#usedBytes += sizeBytes;
    return this.#usedBytes - sizeBytes;
  }

  copy(field: Field = null): Field {
    if (!isBytes(field)) return field;
    const start = this.reserve(field.length);
    this.block.set(field, start);
    return new Uint8Array(this.memory, start, field.length);
  }
}

/** It lives long enough to be costly to the garbage collector, so views of its bytes are made only when it is sent. */
export class Captured implements CapturedRecord {
  readonly topic: string;
  readonly partition: number | undefined;
  readonly timestamp: number | undefined;
  readonly headers: HeadersInput | undefined;
  readonly sizeBytes: number;
  /** A number is the length of bytes in `#memory`, where the key's start at `#start` and the value's follow. */
  readonly #key: string | number | null;
  readonly #value: string | number | null;
  readonly #memory: ArrayBuffer;
  readonly #start: number;

  constructor(
    slab: Slab,
    record: Omit<TopicRecord, 'key' | 'value'>,
    key: Field,
    value: Field,
    sizeBytes: number,
  ) {
    const keyBytes = isBytes(key) ? key.length : 0;
    this.topic = record.topic;
    this.partition = record.partition;
    this.timestamp = record.timestamp;
    this.headers = record.headers && copyOfHeaders(record.headers, slab);
    this.sizeBytes = sizeBytes;
    this.#key = isBytes(key) ? key.length : key;
    this.#value = isBytes(value) ? value.length : value;
    this.#start = slab.reserve(keyBytes + (isBytes(value) ? value.length : 0));
    this.#memory = slab.memory;
    if (isBytes(key)) slab.block.set(key, this.#start);
    if (isBytes(value)) slab.block.set(value, this.#start + keyBytes);
  }

  get key(): Field {
    return typeof this.#key === 'number' ? new Uint8Array(this.#memory, this.#start, this.#key) : this.#key;
  }

  get value(): Field {
    if (typeof this.#value !== 'number') return this.#value;
    const start = this.#start + (typeof this.#key === 'number' ? this.#key : 0);
    return new Uint8Array(this.#memory, start, this.#value);
  }
}

function isBytes(field: Field): field is Uint8Array {
  return field !== null && typeof field !== 'string';
}

function copyOfHeaders(headers: HeadersInput, slab: Slab): HeadersInput {
  return Array.isArray(headers)
    ? headers.map(({ key, value }) => ({ key, value: slab.copy(value) }))
    : Object.entries(headers).map(([key, value]) => ({ key, value: slab.copy(value) }));
}
