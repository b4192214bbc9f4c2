import { TailraceError } from '@tailrace/errors';
import type { Password, ScramMechanism } from '@tailrace/rpc';
import {
  hmac,
  isIterationCount,
  isSameSecret,
  keysOf,
  MAX_ITERATIONS,
  MIN_ITERATIONS,
  type Salting,
  saltPassword,
  xor,
} from './scram-keys.js';
import { inTurn } from './turns.js';

const SERVER_FIRST = /^r=([^,]+),s=([A-Za-z0-9+/=]+),i=(\d{1,16})(?:,.*)?$/s;
/** No channel binding, and nobody else to act as. */
const HEADER = 'n,,';

/** Signs in by SCRAM. It keeps the latest salted password, so that a client's connections share one derivation. */
export class ScramClient {
  readonly #mechanism: ScramMechanism;
  #latest: { readonly inputs: string; readonly salted: Promise<Buffer> } | undefined;

  constructor(mechanism: ScramMechanism) {
    this.#mechanism = mechanism;
  }

  /**
   * `ownNonce` is random text without commas, and `exchange` gives the server's answer to a message. Fails with
   * `AUTHENTICATION_FAILED` unless the server proves that it too knows the user.
   */
  async signIn(
    { user, password }: Password,
    ownNonce: string,
    exchange: (message: string) => Promise<string>,
  ): Promise<void> {
    const mechanism = this.#mechanism;
    const first = `n=${user.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${ownNonce}`;
    const challenge = await exchange(HEADER + first);
    const [, nonce = '', salt = '', count] = SERVER_FIRST.exec(challenge) ?? [];
    if (!nonce.startsWith(ownNonce) || nonce === ownNonce)
      throw distrust('sent a challenge that is not valid');
    const iterations = Number(count);
    if (!isIterationCount(iterations))
      throw distrust(`asked for ${count} iterations, and ${MIN_ITERATIONS} to ${MAX_ITERATIONS} are allowed`);

    const salted = await this.#salt(password, { mechanism, iterations, salt: Buffer.from(salt, 'base64') });
    const { clientKey, storedKey, serverKey } = keysOf(mechanism, salted);
    const withoutProof = `c=${Buffer.from(HEADER).toString('base64')},r=${nonce}`;
    const signed = `${first},${challenge},${withoutProof}`;
    const proof = xor(clientKey, hmac(mechanism, storedKey, signed));
    const [verifier = ''] = (await exchange(`${withoutProof},p=${proof.toString('base64')}`)).split(',');
    const expected = `v=${hmac(mechanism, serverKey, signed).toString('base64')}`;
    if (!isSameSecret(Buffer.from(verifier), Buffer.from(expected)))
      throw distrust('could not prove that it knows this user, so it may be an impostor');
  }

  #salt(password: string, salting: Salting): Promise<Buffer> {
    const inputs = JSON.stringify([password, salting]);
    if (this.#latest?.inputs !== inputs) {
      const salted = inTurn(() => saltPassword(password, salting));
      salted.catch(() => {
        this.#latest = undefined;
      });
      this.#latest = { inputs, salted };
    }
    return this.#latest.salted;
  }
}

export function encodePlain({ user, password }: Password): string {
  return `\0${user}\0${password}`;
}

function distrust(what: string): TailraceError {
  return new TailraceError('AUTHENTICATION_FAILED', `The broker ${what}.`);
}
