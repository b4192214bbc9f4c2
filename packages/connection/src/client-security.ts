import { readFileSync } from 'node:fs';
import { messageOf, TailraceError } from '@tailrace/errors';
import type { Network, TlsOptions } from '@tailrace/platform';
import type { TlsClientTerms } from '@tailrace/platform/tls';
import { DataCalls, MAX_CLIENT_ID_BYTES, type Password } from '@tailrace/rpc';
import { checkOptions, is, type Rule, type Rules } from './check-options.js';
import type { Connection, Introduction } from './connection.js';
import type { SignIn } from './sign-in.js';

const MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512', 'PLAIN'] as const;

export interface AuthOptions {
  readonly user: string;
  readonly password?: string | undefined;
  /** In place of `password`. It is read at each sign-in, and a line break at its end is dropped. */
  readonly passwordFile?: string | undefined;
  /** Default: `'SCRAM-SHA-256'`. `'PLAIN'` needs `tls`. */
  readonly mechanism?: (typeof MECHANISMS)[number] | undefined;
}

export interface SecurityOptions {
  /** Encrypts every connection. `true` trusts the system's authorities. A `cert` signs in the user that it names. */
  readonly tls?: boolean | TlsOptions | undefined;
  /** Signs in with a password. */
  readonly auth?: AuthOptions | undefined;
  /** Names the application, for quotas and in a group's description. */
  readonly clientId?: string | undefined;
}

export const SECURITY_RULES: Rules<SecurityOptions> = {
  tls: is.secret({ ...is.either(is.boolean, is.object), expected: 'true, or an object such as { caFile }' }),
  auth: is.secret({ ...is.object, expected: '{ user, password } or { user, passwordFile }' }),
  clientId: {
    expected: `a string of 1 to ${MAX_CLIENT_ID_BYTES} bytes`,
    accepts: (value) => is.text.accepts(value) && Buffer.byteLength(value as string) <= MAX_CLIENT_ID_BYTES,
  },
};

const PEM_RULE: Rule = is.secret({
  expected: 'PEM text, as a string or a Buffer',
  accepts: (value) => is.text.accepts(value) || Buffer.isBuffer(value),
});
/** A secret is easily given where its file should be. */
const FILE_RULE: Rule = is.secret({ ...is.text, expected: "a file's path" });

export const TLS_RULES: Rules<TlsOptions> = {
  ca: PEM_RULE,
  caFile: FILE_RULE,
  cert: PEM_RULE,
  certFile: FILE_RULE,
  key: PEM_RULE,
  keyFile: FILE_RULE,
};

const AUTH_RULES: Rules<AuthOptions> = {
  user: is.required(is.text),
  password: is.secret(is.text),
  passwordFile: FILE_RULE,
  mechanism: is.oneOf(...MECHANISMS),
};

/** A client's secrets, out of reach of `util.inspect`. The code for TLS and for SASL is loaded only when it is used. */
export class ClientSecurity implements Introduction {
  readonly #tls: TlsOptions | undefined;
  readonly #auth: AuthOptions | undefined;
  readonly #clientId: string | undefined;
  #password: string;
  #tlsTerms: TlsClientTerms | undefined;
  #signIn: SignIn | undefined;

  /** Takes options that have passed `SECURITY_RULES`. Fails with `INVALID_ARGUMENT`. */
  constructor({ tls, auth, clientId }: SecurityOptions) {
    if (typeof tls === 'object') checkOptions('tls', tls, TLS_RULES);
    if (auth) checkAuth(auth, Boolean(tls));
    this.#tls = tls ? { ...(tls !== true && tls) } : undefined;
    this.#auth = auth && { ...auth };
    this.#clientId = clientId;
    this.#password = auth?.passwordFile ? readPassword(auth.passwordFile) : (auth?.password ?? '');
  }

  get hasTls(): boolean {
    return this.#tls !== undefined;
  }

  get isNeeded(): boolean {
    return (this.#tls ?? this.#auth ?? this.#clientId) !== undefined;
  }

  get hangUpAdvice(): string {
    if (!this.#tls) return 'If it requires TLS, give the tls option.';
    return (this.#tls.cert ?? this.#tls.certFile) === undefined
      ? 'If it requires a client certificate, give cert and key in the tls option.'
      : "It may not accept the cert in the tls option: the broker's log says why.";
  }

  /** For a client that this one makes. */
  options(): SecurityOptions {
    return { tls: this.#tls, auth: this.#auth, clientId: this.#clientId };
  }

  /** Undefined without `tls`. */
  async tlsTerms(): Promise<TlsClientTerms | undefined> {
    if (!this.#tls) return undefined;
    const { TlsCredentials } = await import('./client-tls.js');
    this.#tlsTerms ??= { credentials: new TlsCredentials(this.#tls) };
    return this.#tlsTerms;
  }

  /** With `tls`, every connection is a real and encrypted one, whatever network is given. */
  secure(network: Network): Network {
    if (!this.#tls) return network;
    return {
      listen: (address, attach) => network.listen(address, attach),
      connect: async (...target) => {
        const { connectSecurely } = await import('./client-tls.js');
        return connectSecurely((await this.tlsTerms()) as TlsClientTerms, ...target);
      },
    };
  }

  /** Gives the user and the present password. Undefined without `auth`. */
  get login(): (() => Password) | undefined {
    const auth = this.#auth;
    return auth && (() => this.#loginOf(auth));
  }

  async introduce(connection: Connection, ownNonce: () => string): Promise<void> {
    const auth = this.#auth;
    if (auth) {
      const { SignIn } = await import('./sign-in.js');
      this.#signIn ??= new SignIn(auth.mechanism ?? 'SCRAM-SHA-256');
      await this.#signIn.on(connection, this.#loginOf(auth), ownNonce());
    }
    // Without a password, this is the request at which a broker takes or refuses the certificate.
    if (!auth || this.#clientId)
      await connection.call(DataCalls.identify, { clientId: this.#clientId ?? '' });
  }

  #loginOf({ user, passwordFile }: AuthOptions): Password {
    try {
      if (passwordFile) this.#password = readPassword(passwordFile);
    } catch {
      // A file that is being replaced can be missing or empty for a moment, so the earlier password stays in use.
    }
    return { user, password: this.#password };
  }
}

function checkAuth(auth: AuthOptions, hasTls: boolean): void {
  checkOptions('auth', auth, AUTH_RULES);
  if ((auth.password === undefined) === (auth.passwordFile === undefined))
    throw invalid('The auth option takes either password or passwordFile.');
  if (auth.mechanism === 'PLAIN' && !hasTls)
    throw invalid("The mechanism 'PLAIN' sends the password as it is, so it needs the tls option.");
}

/** `subject` names the option or flag that gave the path. Fails with `INVALID_ARGUMENT`. */
export function readPassword(path: string, subject = 'The auth option passwordFile'): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    // The rest of the message is the path, which may be a password in the wrong place.
    throw invalid(`${subject} cannot be read: ${messageOf(error).split(/[,.]/)[0]}.`);
  }
  // Decoding drops a byte-order mark.
  const password = new TextDecoder().decode(bytes).replace(/\r?\n$/, '');
  if (password === '') throw invalid(`${subject} names an empty file.`);
  return password;
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message);
}
