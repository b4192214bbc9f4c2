import type { Broker } from '@tailrace/rpc';
import type { BrokerRun } from './registration.js';

export const HEARTBEAT_INTERVAL_MS = 500;
export const SILENCE_LIMIT_MS = 3_000;

interface Session {
  readonly epoch: number;
  appliedVersion: number;
  silentMs: number;
}

/** What this term has heard from each broker's current run. It starts empty, so every broker gets a full timeout. */
export class BrokerSessions {
  readonly #sessions = new Map<number, Session>();

  heard({ brokerId, brokerEpoch }: BrokerRun, appliedVersion: number): void {
    const session = this.#sessionOf(brokerId, brokerEpoch);
    session.silentMs = 0;
    session.appliedVersion = Math.max(session.appliedVersion, appliedVersion);
  }

  /** Silence is counted in ticks and not read from the clock, so a controller that was paused blames no broker. */
  tick(brokers: Iterable<Broker>, intervalMs: number): void {
    for (const { id, epoch } of brokers) this.#sessionOf(id, epoch).silentMs += intervalMs;
  }

  isSilent({ id, epoch }: Broker): boolean {
    return this.#sessionOf(id, epoch).silentMs > SILENCE_LIMIT_MS;
  }

  hasApplied({ id, epoch }: Broker, version: number): boolean {
    return this.#sessionOf(id, epoch).appliedVersion >= version;
  }

  #sessionOf(brokerId: number, epoch: number): Session {
    let session = this.#sessions.get(brokerId);
    if (session?.epoch !== epoch) {
      session = { epoch, appliedVersion: 0, silentMs: 0 };
      this.#sessions.set(brokerId, session);
    }
    return session;
  }
}
