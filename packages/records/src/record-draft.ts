// The global is a getter, which the optimiser calls for every record.
import { Buffer } from 'node:buffer';
import { TailraceError } from '@tailrace/errors';
import { MAX_RECORD_HEADERS } from './batch-header.js';
import { encodeToScratch, MAX_SCRATCH_TEXT_LENGTH } from './text-scratch.js';
import { varintBytes, writeVarint } from './varint.js';

/** A string is written as UTF-8. Null and empty are different. */
export type Field = string | Uint8Array | null;

export interface HeaderInput {
  readonly key: string;
  readonly value: Field;
}

/** A list, in which a key may repeat, or an object. Both keep their order. */
export type HeadersInput = readonly HeaderInput[] | Readonly<Record<string, Field>>;

export interface RecordInput {
  readonly key?: Field | undefined;
  readonly value?: Field | undefined;
  readonly headers?: HeadersInput | undefined;
  /** Milliseconds since the Unix epoch. */
  readonly timestamp?: number | undefined;
}

const NULL_LENGTH = -1;
const NULL_VARINT = 1;
const NO_HEADERS_BYTES = 1;
/** Up to this length a loop is quicker than a call into the runtime. */
const SHORT_FIELD = 16;

/**
 * A record that has been checked and measured, so that room can be found for it before it is written. One draft is
 * loaded again and again, which keeps records from allocating.
 */
export class RecordDraft {
  timestamp = 0;
  /** Of the key, value and headers as they are written, lengths included. */
  contentBytes = 0;

  #key: Field = null;
  #value: Field = null;
  #keyLength = NULL_LENGTH;
  #valueLength = NULL_LENGTH;
  /** Keys and values in turn. Only the first `#headerFieldCount` belong to this record. */
  readonly #headerFields: Field[] = [];
  readonly #headerLengths: number[] = [];
  #headerFieldCount = 0;

  /** Throws `INVALID_ARGUMENT`. The draft refers to the caller's bytes, and is valid until any draft is next loaded. */
  load(key: Field, value: Field, headers: HeadersInput | undefined, timestamp: number): void {
    if (timestamp !== this.timestamp) this.#loadTimestamp(timestamp);
    this.#headerFieldCount = 0;
    this.contentBytes = NO_HEADERS_BYTES;
    // First, since a getter among them may load another draft.
    if (headers !== undefined) this.#loadHeaders(headers);
    const keyLength = lengthOf(key, 'key');
    const content = typeof value === 'string' ? prepareText(value) : value;
    const valueLength = lengthOf(content, 'value');
    this.#key = key;
    this.#value = content;
    this.#keyLength = keyLength;
    this.#valueLength = valueLength;
    this.contentBytes += fieldBytes(keyLength) + fieldBytes(valueLength);
  }

  /** Writes `contentBytes` bytes, and returns the position after them. */
  writeContent(bytes: Buffer, at: number): number {
    at = writeField(bytes, at, this.#key, this.#keyLength);
    at = writeField(bytes, at, this.#value, this.#valueLength);
    if (this.#headerFieldCount > 0) return this.#writeHeaders(bytes, at);
    bytes[at] = 0;
    return at + NO_HEADERS_BYTES;
  }

  #writeHeaders(bytes: Buffer, at: number): number {
    at = writeVarint(bytes, at, this.#headerFieldCount >> 1);
    for (let index = 0; index < this.#headerFieldCount; index++) {
      at = writeField(bytes, at, this.#headerFields[index] as Field, this.#headerLengths[index] as number);
    }
    return at;
  }

  #loadTimestamp(timestamp: number): void {
    if (!Number.isSafeInteger(timestamp) || timestamp < 0) {
      throw invalid('timestamp', 'a whole number of milliseconds since 1970', timestamp);
    }
    this.timestamp = timestamp;
  }

  #loadHeaders(headers: HeadersInput): void {
    if (Array.isArray(headers)) {
      for (const header of headers) this.#addHeader(header?.key, header?.value);
    } else if (typeof headers === 'object' && headers !== null && !(Symbol.iterator in headers)) {
      for (const key of Object.keys(headers)) this.#addHeader(key, headers[key]);
    } else {
      throw invalid('headers', 'a plain object or an array of { key, value }', headers);
    }
    const count = this.#headerFieldCount >> 1;
    if (count > MAX_RECORD_HEADERS) throw invalid('header count', `at most ${MAX_RECORD_HEADERS}`, count);
    this.contentBytes += varintBytes(count) - NO_HEADERS_BYTES;
  }

  #addHeader(key: unknown, value: Field = null): void {
    if (typeof key !== 'string') throw invalid('header key', 'a string', key);
    this.#addHeaderField(key);
    this.#addHeaderField(value);
  }

  #addHeaderField(field: Field): void {
    const index = this.#headerFieldCount++;
    // Most records have the header keys of the one before, and many of its values.
    if (typeof field !== 'string' || field !== this.#headerFields[index]) {
      this.#headerLengths[index] = lengthOf(field, 'header value');
      this.#headerFields[index] = field;
    }
    this.contentBytes += fieldBytes(this.#headerLengths[index] as number);
  }
}

function prepareText(text: string): Field {
  return text.length > SHORT_FIELD && text.length <= MAX_SCRATCH_TEXT_LENGTH ? encodeToScratch(text) : text;
}

function lengthOf(field: Field, name: string): number {
  if (typeof field === 'string') return textLength(field);
  if (field === null) return NULL_LENGTH;
  // `instanceof` walks the prototypes, and misses arrays from another realm, such as a test runner's sandbox.
  if (field[Symbol.toStringTag] === 'Uint8Array') return field.length;
  throw invalidField(name, field);
}

function textLength(text: string): number {
  return isShortAscii(text) ? text.length : Buffer.byteLength(text);
}

function isShortAscii(text: string): boolean {
  if (text.length > SHORT_FIELD) return false;
  let bits = 0;
  for (let index = 0; index < text.length; index++) bits |= text.charCodeAt(index);
  return bits < 0x80;
}

function fieldBytes(length: number): number {
  return length === NULL_LENGTH ? 1 : varintBytes(length) + length;
}

function writeField(bytes: Buffer, at: number, field: Field, length: number): number {
  if (field === null) {
    bytes[at] = NULL_VARINT;
    return at + 1;
  }
  const start = writeVarint(bytes, at, length);
  if (typeof field === 'string') writeText(bytes, start, field, length);
  else if (length > SHORT_FIELD) bytes.set(field, start);
  else for (let index = 0; index < length; index++) bytes[start + index] = field[index] as number;
  return start + length;
}

function writeText(bytes: Buffer, at: number, text: string, length: number): void {
  if (length !== text.length) {
    bytes.write(text, at, length);
  } else if (length > SHORT_FIELD) {
    // As many bytes as characters means ASCII, which needs no encoding.
    bytes.write(text, at, length, 'latin1');
  } else {
    for (let index = 0; index < length; index++) bytes[at + index] = text.charCodeAt(index);
  }
}

function invalidField(name: string, actual: unknown): TailraceError {
  return invalid(name, 'a string, a Uint8Array or null', actual);
}

function invalid(name: string, expected: string, actual: unknown): TailraceError {
  const kind = Object.prototype.toString.call(actual).slice('[object '.length, -1);
  const found = typeof actual === 'number' ? `the number ${actual}` : `a value of type ${kind}`;
  return new TailraceError('INVALID_ARGUMENT', `A record's ${name} must be ${expected}, not ${found}.`);
}
