import { TailraceError } from '@tailrace/errors';
import { type Platform, randomId, repeat, type Timer } from '@tailrace/platform';
import type { ConsoleOptions } from './options.js';
import { Session } from './session.js';

const MINUTE_MS = 60_000;
export const SESSION_LIMITS = {
  idleMs: 30 * MINUTE_MS,
  lifeMs: 12 * 60 * MINUTE_MS,
  perUser: 8,
  total: 256,
  loginsAtOnce: 16,
};

interface Entry {
  readonly session: Session;
  readonly startedAtMs: number;
  usedAtMs: number;
}

/** Who is logged in. Sessions, and the passwords in them, are only ever in memory. */
export class Sessions {
  readonly #cluster: ConsoleOptions['cluster'];
  readonly #platform: Pick<Platform, 'clock' | 'random'>;
  /** By token, oldest first. */
  readonly #entries = new Map<string, Entry>();
  readonly #loggingIn = new Set<Session>();
  readonly #everybody: Session | undefined;
  readonly #sweeper: Timer;

  constructor(
    { cluster, authenticates }: Pick<ConsoleOptions, 'cluster' | 'authenticates'>,
    platform: Pick<Platform, 'clock' | 'random'>,
  ) {
    this.#cluster = cluster;
    this.#platform = platform;
    this.#everybody = authenticates ? undefined : new Session(cluster, undefined, platform.clock);
    this.#sweeper = repeat(platform.clock, MINUTE_MS, () => {
      for (const [token, entry] of this.#entries) if (this.#hasExpired(entry)) this.end(token);
    });
  }

  /** Has the cluster check the password, and gives the new session's token. */
  async logIn(user: string, password: string): Promise<string> {
    if (this.#everybody) throw new TailraceError('INVALID_ARGUMENT', 'This console asks nobody to log in.');
    if (this.#loggingIn.size >= SESSION_LIMITS.loginsAtOnce)
      throw new TailraceError('OVERLOADED', 'Too many people are logging in at once. Try again.');

    const { clock, random } = this.#platform;
    const session = new Session(this.#cluster, { user, password }, clock);
    this.#loggingIn.add(session);
    try {
      // It needs no right.
      await session.reader.listTopics();
      this.#makeRoomFor(user);
    } catch (error) {
      session.end();
      throw error;
    } finally {
      this.#loggingIn.delete(session);
    }
    const token = randomId(random);
    this.#entries.set(token, { session, startedAtMs: clock.monotonic(), usedAtMs: clock.monotonic() });
    return token;
  }

  /** Counts as a use. */
  find(token: string): Session | undefined {
    const entry = this.#entries.get(token);
    if (!entry || this.#hasExpired(entry)) return this.#everybody;
    entry.usedAtMs = this.#platform.clock.monotonic();
    return entry.session;
  }

  end(token: string): void {
    this.#entries.get(token)?.session.end();
    this.#entries.delete(token);
  }

  close(): void {
    this.#sweeper.cancel();
    this.#everybody?.end();
    for (const session of this.#loggingIn) session.end();
    for (const token of this.#entries.keys()) this.end(token);
  }

  /** A user can push out only its own sessions. */
  #makeRoomFor(user: string): void {
    const own = [...this.#entries].filter(([, { session }]) => session.user === user);
    if (own[0] && own.length >= SESSION_LIMITS.perUser) this.end(own[0][0]);
    if (this.#entries.size >= SESSION_LIMITS.total)
      throw new TailraceError('OVERLOADED', `The console has its most sessions, ${SESSION_LIMITS.total}.`);
  }

  #hasExpired({ startedAtMs, usedAtMs }: Entry): boolean {
    const nowMs = this.#platform.clock.monotonic();
    return nowMs - usedAtMs >= SESSION_LIMITS.idleMs || nowMs - startedAtMs >= SESSION_LIMITS.lifeMs;
  }
}
