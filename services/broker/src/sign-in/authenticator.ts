import { TailraceError } from '@tailrace/errors';
import { randomId, type TlsPeer } from '@tailrace/platform';
import { quote, type ScramCredential, type ScramMechanism } from '@tailrace/rpc';
import {
  decodePlain,
  decoyCredential,
  type Principal,
  passwordCredentialOf,
  type SaslMechanism,
  SCRAM_MECHANISMS,
  ScramServer,
  SERVICE,
  verifyPassword,
} from '@tailrace/security';
import type { Core } from '../core/core.js';

const SCRAM_NAMES = Object.keys(SCRAM_MECHANISMS) as SaslMechanism[];

/**
 * Finds out who one connection is, in either protocol. It fails with `AUTHENTICATION_FAILED`, or with an error that is
 * worth retrying when it cannot tell yet.
 */
export class Authenticator {
  readonly mechanisms: readonly SaslMechanism[];
  /** The name that the client has given, which may be anything. */
  claimedName: string | undefined;
  principal: Principal | undefined;
  readonly #core: Core;
  readonly #certifiedName: string | undefined;
  #mechanism: SaslMechanism | undefined;
  #scram: ScramServer | undefined;
  /** What the password matched. */
  #credential: ScramCredential | undefined;

  constructor(core: Core, tls: TlsPeer | undefined) {
    this.#core = core;
    this.#certifiedName = tls?.name;
    this.mechanisms = tls ? [...SCRAM_NAMES, 'PLAIN'] : SCRAM_NAMES;
  }

  get hasBegun(): boolean {
    return this.#mechanism !== undefined;
  }

  /** Whether its user has been removed since, or no longer has the password that it signed in with. */
  get isRevoked(): boolean {
    const { principal } = this;
    if (principal?.kind !== 'user') return false;
    return !this.#core.access.knows(principal) || !this.#hasCredential(principal.name, this.#credential);
  }

  begin(name: string): void {
    if (this.hasBegun) throw failed('A mechanism has been chosen already.');
    this.#mechanism = this.mechanisms.find((each) => each === name);
    if (this.hasBegun) return;
    throw failed(`This port offers ${this.mechanisms.join(', ')}, and not ${quote(name)}.`);
  }

  /** Answers one of the mechanism's messages. After the last, there is a `principal`. */
  async step(bytes: Uint8Array): Promise<Buffer> {
    const message = Buffer.from(bytes).toString();
    if (!this.#mechanism) throw failed('No mechanism has been chosen.');
    if (this.#mechanism === 'PLAIN') return Buffer.from(await this.#plain(message));
    const scram = this.#scram;
    if (!scram) return Buffer.from(this.#challenge(SCRAM_MECHANISMS[this.#mechanism], message));
    const verifier = scram.finish(message);
    if (verifier === undefined) throw wrongPassword();
    this.#accept(scram.user, scram.credential);
    return Buffer.from(verifier);
  }

  /** For a client that goes on without SASL. One that began it gets nothing from its certificate. */
  useCertificate(): void {
    if (this.hasBegun) throw failed('The client did not finish signing in.');
    const name = this.#certifiedName;
    this.claimedName = name;
    if (name === undefined)
      throw failed(
        'This cluster requires signing in. Give the client a user and a password (its auth option, or SASL), ' +
          "or a user's certificate (its tls option).",
      );
    this.principal = name === this.#core.security?.serviceName ? SERVICE : this.#access.userNamed(name);
    if (this.principal) return;
    throw failed(
      `The client's certificate is for ${quote(name)}, and the cluster has no such user. ` +
        'Create that user, or give the client a user and a password (its auth option, or SASL).',
    );
  }

  /** Fails with `UNAVAILABLE` until the first metadata has come, since every user would seem unknown. */
  get #access(): Core['access'] {
    return this.#core.membership && this.#core.access;
  }

  #challenge(mechanism: ScramMechanism, message: string): string {
    this.#scram = new ScramServer(message, randomId(this.#core.random), (name) => {
      this.claimedName = name;
      // Made for real users too, so that both take as long.
      const decoy = decoyCredential(this.#access.decoySecret ?? '', name, mechanism);
      return this.#access.users.get(name)?.credentials.find((each) => each.mechanism === mechanism) ?? decoy;
    });
    return this.#scram.challenge;
  }

  async #plain(message: string): Promise<string> {
    const { user: name, password } = decodePlain(message);
    this.claimedName = name;
    const user = this.#access.users.get(name);
    if (!(await verifyPassword(user, password))) throw wrongPassword();
    this.#accept(name, passwordCredentialOf(user));
    return '';
  }

  #accept(name: string, credential: ScramCredential | undefined): void {
    // The user can have changed while the password was being checked.
    if (!credential || !this.#hasCredential(name, credential)) throw wrongPassword();
    this.#credential = credential;
    this.principal = this.#access.userNamed(name);
  }

  #hasCredential(name: string, credential: ScramCredential | undefined): boolean {
    const current = this.#core.access.users.get(name)?.credentials ?? [];
    return (
      !credential || current.some(({ storedKey }) => Buffer.compare(storedKey, credential.storedKey) === 0)
    );
  }
}

/** For a client that tries to sign in on a connection that is being served already. */
export function needlessSignIn({ security }: Core): TailraceError {
  return failed(
    security?.authenticates
      ? 'This connection has signed in already.'
      : 'This cluster has authentication turned off, so connect without a user and a password.',
  );
}

export function failed(message: string): TailraceError {
  return new TailraceError('AUTHENTICATION_FAILED', message);
}

function wrongPassword(): TailraceError {
  return failed('The user or the password is wrong.');
}
