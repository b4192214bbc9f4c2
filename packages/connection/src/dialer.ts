import { setMaxListeners } from 'node:events';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { parseAddress } from '@tailrace/platform';
import type { ClientSettings } from './client-options.js';
import { Connection, type OpenOptions } from './connection.js';
import { NeverReachedError } from './retry.js';
import { withSignals } from './signals.js';

/** Longer than the controller takes to drop a dead broker from the metadata. */
const DOUBT_ADVERTISED_MS = 5000;

/** Opens a client's connections, tells a wrongly advertised address from a broker that is down, and closes them all. */
export class Dialer {
  readonly #settings: ClientSettings;
  readonly #closing = new AbortController();
  readonly #connections = new Set<Connection>();
  readonly #reached = new Set<string>();
  /** Advertised addresses that have never been reached, with the time of the first failure. */
  readonly #failingSinceMs = new Map<string, number>();
  #advertised = new Set<string>();
  #advertisedAtMs = 0;

  constructor(settings: ClientSettings) {
    this.#settings = settings;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts with a `CLOSED` error. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Takes note that a broker has just listed these shards as live. */
  noteAdvertised(addresses: readonly string[]): void {
    this.#advertised = new Set(addresses);
    this.#advertisedAtMs = this.#settings.platform.clock.monotonic();
    for (const address of this.#failingSinceMs.keys()) {
      if (!this.#advertised.has(address)) this.#failingSinceMs.delete(address);
    }
  }

  async dial(address: string, options: OpenOptions = {}): Promise<Connection> {
    let connection: Connection | undefined;
    const onClose = (error: TailraceError) => {
      if (connection) this.#connections.delete(connection);
      options.onClose?.(error);
    };
    try {
      connection = await withSignals([this.closing, options.signal], (signal) =>
        Connection.open(parseAddress(address), this.#settings, { ...options, signal, onClose }),
      );
    } catch (error) {
      throw this.#explain(address, error);
    }
    this.#reached.add(address);
    if (this.closing.aborted) connection.close(this.closing.reason);
    if (connection.isOpen) this.#connections.add(connection);
    return connection;
  }

  close(): void {
    this.#closing.abort(new TailraceError('CLOSED', 'The client has been closed.'));
    for (const connection of this.#connections) connection.close(this.closing.reason);
  }

  #explain(address: string, cause: unknown): unknown {
    const isSuspect = this.#advertised.has(address) && !this.#reached.has(address);
    if (!isSuspect || !(cause instanceof TailraceError) || hasCode(cause, 'CLOSED')) return cause;

    const message =
      `A broker advertises ${address}, which this client has never been able to use. If that broker is running, ` +
      `set its --advertise to a host that clients can reach. ${messageOf(cause)}`;
    const sinceMs = this.#failingSinceMs.get(address) ?? this.#settings.platform.clock.monotonic();
    this.#failingSinceMs.set(address, sinceMs);
    return cause.retriable && this.#advertisedAtMs - sinceMs >= DOUBT_ADVERTISED_MS
      ? new NeverReachedError(message, { cause })
      : new TailraceError(cause.code, message, { cause });
  }
}
