import { messageOf, TailraceError } from '@tailrace/errors';
import type { Serde } from './serdes.js';

type Field = string | Uint8Array | null;

/** A key or value as it is to be written. Throws `INVALID_ARGUMENT`. */
export function encodeField<T>(
  name: 'key' | 'value',
  given: T | null | undefined,
  serde: Serde<T> | undefined,
): Field {
  if (!serde || given === null) return (given ?? null) as Field;
  if (given === undefined) {
    if (name === 'key') return null;
    // On a compacted topic, taking a slip for null would delete the key.
    throw new TailraceError('INVALID_ARGUMENT', 'Its value is undefined. To write a tombstone, give null.');
  }
  try {
    const encoded = serde.encode(given);
    if (encoded === null || encoded === undefined) throw new TypeError(`encode returned ${encoded}.`);
    return encoded;
  } catch (cause) {
    throw new TailraceError('INVALID_ARGUMENT', `Its ${name} cannot be encoded: ${messageOf(cause)}`, {
      cause,
    });
  }
}
