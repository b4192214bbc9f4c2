import { createHash, createHmac, pbkdf2, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { TailraceError } from '@tailrace/errors';
import { ScramMechanism } from '@tailrace/rpc';

/** Kafka's range. Its tools choose the lowest by default, and so do ours. */
export const MIN_ITERATIONS = 4096;
export const MAX_ITERATIONS = 16_384;

/** How a password is stretched. */
export interface Salting {
  readonly mechanism: ScramMechanism;
  readonly iterations: number;
  readonly salt: Uint8Array;
}

/** Fails with `INVALID_ARGUMENT`. */
export function hashOf(mechanism: ScramMechanism): { readonly name: string; readonly sizeBytes: number } {
  if (mechanism === ScramMechanism.SCRAM_MECHANISM_SHA_256) return { name: 'sha256', sizeBytes: 32 };
  if (mechanism === ScramMechanism.SCRAM_MECHANISM_SHA_512) return { name: 'sha512', sizeBytes: 64 };
  throw new TailraceError('INVALID_ARGUMENT', 'The mechanism must be SCRAM-SHA-256 or SCRAM-SHA-512.', {
    field: 'mechanism',
  });
}

export function isIterationCount(iterations: number): boolean {
  return Number.isInteger(iterations) && iterations >= MIN_ITERATIONS && iterations <= MAX_ITERATIONS;
}

export function hmac(mechanism: ScramMechanism, key: Uint8Array | string, text: string): Buffer {
  return createHmac(hashOf(mechanism).name, key).update(text).digest();
}

export function digest(mechanism: ScramMechanism, bytes: Uint8Array): Buffer {
  return createHash(hashOf(mechanism).name).update(bytes).digest();
}

/** Like Kafka, it takes the password's UTF-8 as it is, without SASLprep. Call it inside `inTurn`. */
export function saltPassword(password: string, { mechanism, iterations, salt }: Salting): Promise<Buffer> {
  const { name, sizeBytes } = hashOf(mechanism);
  return promisify(pbkdf2)(password, salt, iterations, sizeBytes, name);
}

/** The three keys of RFC 5802, section 3. */
export function keysOf(
  mechanism: ScramMechanism,
  saltedPassword: Uint8Array,
): Record<'clientKey' | 'storedKey' | 'serverKey', Buffer> {
  const clientKey = hmac(mechanism, saltedPassword, 'Client Key');
  const serverKey = hmac(mechanism, saltedPassword, 'Server Key');
  return { clientKey, storedKey: digest(mechanism, clientKey), serverKey };
}

/** As long as `a`. */
export function xor(a: Uint8Array, b: Uint8Array): Buffer {
  return Buffer.from(a.map((byte, index) => byte ^ (b[index] ?? 0)));
}

/** In constant time. */
export function isSameSecret(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}
