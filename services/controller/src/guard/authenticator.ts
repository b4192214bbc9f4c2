import { TailraceError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import { type CallOptions, type Password, quote, type RemoteCaller } from '@tailrace/rpc';
import {
  type AccessView,
  ANYONE,
  type Principal,
  SERVICE,
  type ServiceSecurity,
  verifyPassword,
} from '@tailrace/security';
import { PasswordChecks } from './password-checks.js';

/** Finds out whom a call is for. */
export class Authenticator {
  readonly #security: ServiceSecurity | undefined;
  readonly #access: AccessView;
  readonly #checks: PasswordChecks;

  constructor(security: ServiceSecurity | undefined, access: AccessView, clock: Clock) {
    this.#security = security;
    this.#access = access;
    this.#checks = new PasswordChecks(clock);
  }

  /** Who made the call in the first place. Undefined for this process. A standby adds nothing of its own to a caller. */
  originOf({ caller, forwarded, origin }: CallOptions): RemoteCaller | undefined {
    if (!caller || !forwarded) return caller;
    if (this.#security?.authenticates && caller.certifiedName !== this.#security.serviceName) return caller;
    return origin ?? { remote: caller.remote, certifiedName: undefined, login: undefined };
  }

  async principalOf(options: CallOptions, signal: AbortSignal): Promise<Principal> {
    if (!this.#security?.authenticates) return ANYONE;
    const origin = this.originOf(options);
    const login = origin?.login;
    const sender = login
      ? await this.#checks.inTurn(origin.remote, signal, () => this.#byPassword(login))
      : this.#byCertificate(origin);
    const { onBehalfOf } = options;
    if (onBehalfOf === undefined) return sender;
    if (sender.kind !== 'service')
      throw new TailraceError(
        'NOT_AUTHORIZED',
        'Only a broker or a controller may call on behalf of a user.',
      );
    return this.#access.userNamed(onBehalfOf) ?? fail(`There is no user ${quote(onBehalfOf)}.`);
  }

  #byCertificate(origin: RemoteCaller | undefined): Principal {
    if (!origin || origin.certifiedName === this.#security?.serviceName) return SERVICE;
    return (
      this.#access.userNamed(origin.certifiedName ?? '') ??
      fail("This cluster needs a user and its password, or a certificate in a user's name.")
    );
  }

  async #byPassword(login: Password): Promise<Principal> {
    const user = this.#access.users.get(login.user);
    const isRight = await verifyPassword(user, login.password);
    if (this.#access.users.get(login.user) !== user) return this.#byPassword(login);
    return (isRight && this.#access.userNamed(login.user)) || fail('The user or the password is wrong.');
  }
}

function fail(message: string): never {
  throw new TailraceError('AUTHENTICATION_FAILED', message);
}
