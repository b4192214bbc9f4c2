import { Admin } from '@tailrace/admin';
import type { AuthOptions, ClientOptions } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import type { ConsoleOptions } from './options.js';
import { RecentAnswers } from './recent-answers.js';

/** A page should say that the cluster is away long before an application would give up on it. */
export const READ_TIMEOUT_MS = 5000;

/** What routes find in their context. */
export interface SessionEnv {
  Variables: {
    session: Session;
    /** Set by a route that only reads, although its method says otherwise. */
    changesNothing?: true;
  };
}

/**
 * One user's way into the cluster, shared by that browser's tabs, or everybody's while authentication is off. Whatever
 * was learned with a user's rights is kept here, so that no other user can see it.
 */
export class Session {
  /** Null while authentication is off. */
  readonly user: string | null;
  /** For a `Producer` or a `Consumer` with this user's rights. */
  readonly clientOptions: ClientOptions;
  /** For changes, which may wait for a broker that lags. */
  readonly admin: Admin;
  /** For what pages poll. It gives up sooner. */
  readonly reader: Admin;
  readonly recent: RecentAnswers;
  readonly clock: Clock;
  readonly #ending = new AbortController();
  readonly #parts = new Map<unknown, unknown>();

  constructor({ admin, ...cluster }: ConsoleOptions['cluster'], auth: AuthOptions | undefined, clock: Clock) {
    this.user = auth?.user ?? null;
    this.clock = clock;
    this.clientOptions = { ...cluster, auth, clientId: 'tailrace-console' };
    this.admin = new Admin({ ...this.clientOptions, admin });
    this.reader = new Admin({ ...this.clientOptions, admin, requestTimeoutMs: READ_TIMEOUT_MS });
    this.recent = new RecentAnswers(clock);
  }

  /** Aborts at log-out, at expiry, when the cluster no longer knows the user, and when the console closes. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** This session's one instance of a class, made at first use. One that holds anything open listens to `ended`. */
  part<T>(Part: new (session: Session) => T): T {
    this.ended.throwIfAborted();
    if (!this.#parts.has(Part)) this.#parts.set(Part, new Part(this));
    return this.#parts.get(Part) as T;
  }

  end(): void {
    this.#ending.abort(sessionEnded());
    void this.admin.close();
    void this.reader.close();
  }
}

export function sessionEnded(): TailraceError {
  return new TailraceError('AUTHENTICATION_FAILED', 'Your session has ended. Log in again.');
}
