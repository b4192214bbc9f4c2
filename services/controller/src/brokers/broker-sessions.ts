import type { Clock, Timer } from '@tailrace/platform';
import type { Broker } from '@tailrace/rpc';

export const HEARTBEAT_INTERVAL_MS = 500;
const SILENCE_LIMIT_MS = 3_000;
const REOPEN_LIMIT_MS = 300;

interface Session {
  readonly epoch: number;
  appliedVersion: number;
  silentMs: number;
  openStreams: number;
  /** Pending while the broker has time left to reopen its stream. */
  grace?: Timer;
  disconnected: boolean;
}

/** What this term has heard from each broker's current run. It starts empty, so every broker gets a full timeout. */
export class BrokerSessions {
  readonly #sessions = new Map<number, Session>();
  readonly #clock: Clock;
  readonly #onDisconnected: () => void;

  constructor(clock: Clock, onDisconnected: () => void) {
    this.#clock = clock;
    this.#onDisconnected = onDisconnected;
  }

  heard(broker: Broker, appliedVersion: number): void {
    const session = this.#sessionOf(broker);
    session.silentMs = 0;
    session.appliedVersion = Math.max(session.appliedVersion, appliedVersion);
  }

  /** Returns what to call when the stream closes. Calling that again does nothing. */
  streamOpened(broker: Broker): () => void {
    const session = this.#sessionOf(broker);
    session.openStreams++;
    session.grace?.cancel();
    session.disconnected = false;
    let isOpen = true;
    return () => {
      if (isOpen && --session.openStreams === 0) this.#startGrace(session);
      isOpen = false;
    };
  }

  /** Silence is counted in ticks and not read from the clock, so a controller that was paused blames no broker. */
  tick(brokers: ReadonlyMap<number, Broker>, intervalMs: number): void {
    for (const broker of brokers.values()) this.#sessionOf(broker).silentMs += intervalMs;
    for (const id of this.#sessions.keys()) if (!brokers.has(id)) this.#sessions.delete(id);
  }

  /** Undefined while the broker is in touch. */
  whyLost(broker: Broker): string | undefined {
    const { disconnected, silentMs } = this.#sessionOf(broker);
    if (disconnected) return 'its metadata stream has closed';
    return silentMs > SILENCE_LIMIT_MS ? `it has been silent for ${SILENCE_LIMIT_MS} ms` : undefined;
  }

  isFollowing(broker: Broker): boolean {
    return this.#sessionOf(broker).openStreams > 0;
  }

  hasApplied(broker: Broker, version: number): boolean {
    return this.#sessionOf(broker).appliedVersion >= version;
  }

  #startGrace(session: Session): void {
    const startedAtMs = this.#clock.monotonic();
    const expire = () => {
      // After a pause of this process, the new stream may be waiting unread.
      if (this.#clock.monotonic() - startedAtMs > 2 * REOPEN_LIMIT_MS) return this.#startGrace(session);
      session.disconnected = true;
      this.#onDisconnected();
    };
    session.grace = this.#clock.after(REOPEN_LIMIT_MS, expire, { background: true });
  }

  #sessionOf({ id, epoch }: Broker): Session {
    let session = this.#sessions.get(id);
    if (session?.epoch !== epoch) {
      session = { epoch, appliedVersion: 0, silentMs: 0, openStreams: 0, disconnected: false };
      this.#sessions.set(id, session);
    }
    return session;
  }
}
