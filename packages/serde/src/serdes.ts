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

const string: Serde<string> = {
  encode(value) {
    if (typeof value !== 'string') throw invalid(`serdes.string takes a string, not ${kindOf(value)}.`);
    if (!value.isWellFormed()) throw invalid('The string has a lone surrogate, which UTF-8 cannot hold.');
    return value;
  },
  decode(stored) {
    if (!isUtf8(stored)) throw invalid('The bytes are not valid UTF-8.');
    return stored.toString();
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
