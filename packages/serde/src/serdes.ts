/// <reference lib="es2024.string" />
import { isUtf8 } from 'node:buffer';
import { isUint8Array } from 'node:util/types';
import { messageOf, TailraceError } from '@tailrace/errors';

/** Turns keys or values into bytes and back. Null never reaches it: a tombstone is null under every serde. */
export interface Serde<T> {
  /** A string is written as UTF-8. */
  encode(value: T): Uint8Array | string;
  decode(bytes: Buffer): T;
}

/** A client's `serde` option. A field that has none stays as bytes. */
export interface RecordSerdes<K, V> {
  readonly key?: Serde<K> | undefined;
  readonly value?: Serde<V> | undefined;
}

const bytes: Serde<Buffer> = {
  encode(value) {
    if (!isUint8Array(value)) throw invalid(`serdes.bytes takes a Buffer, not ${kindOf(value)}.`);
    return value;
  },
  decode: (stored) => stored,
};

/** Up to this length, as keys often are, a loop is faster than a call into Node. */
const MAX_SHORT_BYTES = 24;
/** One array for each length, reused by every call. */
const CHAR_CODES = Array.from({ length: MAX_SHORT_BYTES + 1 }, (_, length) =>
  new Array<number>(length).fill(0),
);

/** Undefined when a byte is not ASCII. */
function asciiOf(stored: Buffer): string | undefined {
  const codes = CHAR_CODES[stored.length] as number[];
  for (let index = 0; index < codes.length; index++) {
    const code = stored[index] as number;
    if (code > 0x7f) return undefined;
    codes[index] = code;
  }
  return String.fromCharCode(...codes);
}

const string: Serde<string> = {
  encode(value) {
    if (typeof value !== 'string') throw invalid(`serdes.string takes a string, not ${kindOf(value)}.`);
    if (!value.isWellFormed()) throw invalid('The string has a lone surrogate, which UTF-8 cannot hold.');
    return value;
  },
  decode(stored) {
    const short = stored.length <= MAX_SHORT_BYTES ? asciiOf(stored) : undefined;
    if (short !== undefined) return short;
    const text = stored.toString();
    // Every invalid sequence is read as U+FFFD, so text without one needs no second look.
    if (text.includes('\uFFFD') && !isUtf8(stored)) throw invalid('The bytes are not valid UTF-8.');
    return text;
  },
};

/** `validate` gets each parsed value that is read, and returns it typed or throws, as a zod schema's `parse` does. */
function json<T = unknown>(validate?: (parsed: unknown) => T): Serde<T> {
  if (validate !== undefined && typeof validate !== 'function') {
    throw invalid(`serdes.json takes a function, such as a schema's parse, not ${kindOf(validate)}.`);
  }
  return {
    encode: stringify,
    decode(stored) {
      const parsed = JSON.parse(string.decode(stored));
      return validate ? validate(parsed) : parsed;
    },
  };
}

export const serdes = { bytes, string, json } as const;

function stringify(value: unknown): string {
  let text: string | undefined;
  try {
    text = JSON.stringify(value);
  } catch (cause) {
    throw invalid(`JSON cannot hold the value (${messageOf(cause)}). Convert that part first.`, { cause });
  }
  if (text === undefined) throw invalid(`JSON cannot hold ${kindOf(value)}.`);
  return text;
}

function kindOf(value: unknown): string {
  return value === undefined ? 'undefined' : `a value of type ${typeof value}`;
}

function invalid(message: string, options?: ErrorOptions): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message, options);
}
