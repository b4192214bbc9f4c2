import { TailraceError } from '@tailrace/errors';
import type { ScramCredential } from '@tailrace/rpc';
import { digest, hmac, isSameSecret, xor } from './scram-keys.js';

// RFC 5802, section 7, without channel binding. Extensions are ignored.
const CLIENT_FIRST = /^([ny],(?:a=([^,]+))?,)(n=([^,]+),r=([!-+\--~]+)(?:,.*)?)$/s;
const CLIENT_FINAL = /^(c=([^,]+),r=([^,]+)(?:,.*)?),p=([A-Za-z0-9+/=]+)$/s;

/** The server's side of one SCRAM exchange. Messages that cannot be read fail with `AUTHENTICATION_FAILED`. */
export class ScramServer {
  /** Who the client says it is. */
  readonly user: string;
  readonly credential: ScramCredential;
  /** The answer to the client's first message. */
  readonly challenge: string;
  readonly #header: string;
  readonly #clientFirst: string;
  readonly #nonces: readonly string[];

  /** `ownNonce` is random text without commas. */
  constructor(message: string, ownNonce: string, credentialOf: (user: string) => ScramCredential) {
    const [, header, actingAs, bare, name, clientNonce] = CLIENT_FIRST.exec(message) ?? [];
    if (!header || !bare || !name) throw unreadable('first');
    if (actingAs !== undefined && actingAs !== name) throw cannotActAsAnother();
    this.user = name.replaceAll('=2C', ',').replaceAll('=3D', '=');
    this.credential = credentialOf(this.user);
    const { salt, iterations } = this.credential;
    const nonce = clientNonce + ownNonce;
    this.challenge = `r=${nonce},s=${Buffer.from(salt).toString('base64')},i=${iterations}`;
    this.#header = Buffer.from(header).toString('base64');
    this.#clientFirst = bare;
    // Older versions of librdkafka put their own part in twice.
    this.#nonces = [nonce, clientNonce + nonce];
  }

  /** The server's last message, or undefined if the password is wrong. */
  finish(message: string): string | undefined {
    const [, withoutProof, header, nonce = '', proof = ''] = CLIENT_FINAL.exec(message) ?? [];
    if (header !== this.#header || !this.#nonces.includes(nonce)) throw unreadable('last');
    const { mechanism, storedKey, serverKey } = this.credential;
    const signed = `${this.#clientFirst},${this.challenge},${withoutProof}`;
    const clientKey = xor(Buffer.from(proof, 'base64'), hmac(mechanism, storedKey, signed));
    if (!isSameSecret(digest(mechanism, clientKey), storedKey)) return undefined;
    return `v=${hmac(mechanism, serverKey, signed).toString('base64')}`;
  }
}

/** The one message of PLAIN, RFC 4616. Fails with `AUTHENTICATION_FAILED`. */
export function decodePlain(message: string): { user: string; password: string } {
  const [actingAs, user, password, ...more] = message.split('\0');
  if (!user || !password || more.length > 0)
    throw new TailraceError(
      'AUTHENTICATION_FAILED',
      'The message is not a user and a password in the form of PLAIN.',
    );
  if (actingAs && actingAs !== user) throw cannotActAsAnother();
  return { user, password };
}

function unreadable(which: string): TailraceError {
  return new TailraceError('AUTHENTICATION_FAILED', `The client's ${which} SCRAM message is not valid.`);
}

function cannotActAsAnother(): TailraceError {
  return new TailraceError('AUTHENTICATION_FAILED', 'A user cannot sign in to act as another.');
}
