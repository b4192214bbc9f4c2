import { TailraceError } from '@tailrace/errors';
import type { Random } from '@tailrace/platform';
import { type ScramCredential, ScramMechanism, type User } from '@tailrace/rpc';
import {
  hashOf,
  hmac,
  isIterationCount,
  isSameSecret,
  keysOf,
  MAX_ITERATIONS,
  MIN_ITERATIONS,
  type Salting,
  saltPassword,
} from './scram-keys.js';
import { inTurn } from './turns.js';

/** These two keep every message of a sign-in within the size that a stranger may send. */
export const MAX_PASSWORD_BYTES = 1024;
const MAX_SALT_BYTES = 256;
const SALT_BITS = 130;

/** From when a sign-in was taken up, so that the time of a refusal does not tell what work led to it. */
export const REFUSAL_DELAY_MS = 250;

const { SCRAM_MECHANISM_SHA_256: SHA_256 } = ScramMechanism;
/** For each credential, a quick hash of the password that has matched it. It goes when the credential does. */
const matched = new WeakMap<ScramCredential, Buffer>();

/** Fails with `INVALID_ARGUMENT`, and never quotes the password. */
export function checkPassword(password: string): void {
  if (password !== '' && !password.includes('\0') && Buffer.byteLength(password) <= MAX_PASSWORD_BYTES)
    return;
  throw invalid('password', `A password has 1 to ${MAX_PASSWORD_BYTES} bytes, none of them zero.`);
}

/** What is kept of a password. Fails with `INVALID_ARGUMENT` or `OVERLOADED`. */
export async function deriveCredential(
  password: string,
  mechanism: ScramMechanism,
  { random, iterations = MIN_ITERATIONS }: { random: Random; iterations?: number | undefined },
): Promise<ScramCredential> {
  const salting = { mechanism, iterations, salt: saltFrom(random.bytes(32)) };
  checkPassword(password);
  checkSalting(salting);
  return credentialFromSalted({
    ...salting,
    saltedPassword: await inTurn(() => saltPassword(password, salting)),
  });
}

/** Fails with `INVALID_ARGUMENT`, whose `field` is the one at fault. */
export function credentialFromSalted(
  given: Salting & { readonly saltedPassword: Uint8Array },
): ScramCredential {
  const { mechanism, iterations, salt, saltedPassword } = given;
  checkSalting(given);
  const { sizeBytes } = hashOf(mechanism);
  if (saltedPassword.length !== sizeBytes)
    throw invalid('saltedPassword', `A salted password for this mechanism has ${sizeBytes} bytes.`);
  const { storedKey, serverKey } = keysOf(mechanism, saltedPassword);
  return { mechanism, iterations, salt: Buffer.from(salt), storedKey, serverKey };
}

/** Of one that was made elsewhere. Fails with `INVALID_ARGUMENT`. */
export function checkCredential(credential: ScramCredential): void {
  checkSalting(credential);
  const { sizeBytes } = hashOf(credential.mechanism);
  if (credential.storedKey.length !== sizeBytes || credential.serverKey.length !== sizeBytes)
    throw invalid('credentials', `The keys for this mechanism have ${sizeBytes} bytes.`);
}

/**
 * A stand-in for a credential that does not exist, which no password matches. Its salt is the same each time, and cannot
 * be told from a real one without `secret`.
 */
export function decoyCredential(secret: string, name: string, mechanism: ScramMechanism): ScramCredential {
  const noKey = Buffer.alloc(hashOf(mechanism).sizeBytes);
  const salt = saltFrom(hmac(mechanism, secret, name));
  return { mechanism, iterations: MIN_ITERATIONS, salt, storedKey: noKey, serverKey: noKey };
}

/** The one that a password sent in full is checked against. */
export function passwordCredentialOf(user: User | undefined): ScramCredential | undefined {
  return user?.credentials.find(({ mechanism }) => mechanism === SHA_256) ?? user?.credentials[0];
}

/**
 * An unknown user costs as much as a wrong password, and the right one is slow only the first time. The user may have
 * changed by the time that this resolves. Fails with `OVERLOADED`.
 */
export async function verifyPassword(user: User | undefined, password: string): Promise<boolean> {
  // HMAC pads its key with zeros, so a password would also match with some at its end.
  if (password.includes('\0')) return false;
  const credential = passwordCredentialOf(user) ?? decoyCredential('', '', SHA_256);
  const quickHash = hmac(SHA_256, credential.salt, password);
  const hasMatched = () => isSameSecret(matched.get(credential) ?? Buffer.alloc(0), quickHash);
  if (hasMatched()) return true;
  return inTurn(async () => {
    if (hasMatched()) return true;
    const { storedKey } = keysOf(credential.mechanism, await saltPassword(password, credential));
    if (isSameSecret(storedKey, credential.storedKey)) matched.set(credential, quickHash);
    return hasMatched();
  });
}

/** In base 36, as Kafka's tools make them, so that a salt does not tell who made it. */
function saltFrom(bytes: Buffer): Buffer {
  return Buffer.from(BigInt.asUintN(SALT_BITS, BigInt(`0x${bytes.toString('hex')}`)).toString(36));
}

function checkSalting({ iterations, salt }: Salting): void {
  if (!isIterationCount(iterations))
    throw invalid('iterations', `The iterations must be from ${MIN_ITERATIONS} to ${MAX_ITERATIONS}.`);
  if (salt.length === 0 || salt.length > MAX_SALT_BYTES)
    throw invalid('salt', `A salt has 1 to ${MAX_SALT_BYTES} bytes.`);
}

function invalid(field: string, message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message, { field });
}
