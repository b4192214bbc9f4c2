import { setMaxListeners } from 'node:events';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { parseAddress, withSignals } from '@tailrace/platform';
import type { ClientSettings } from './client-options.js';
import { Connection, type OpenOptions } from './connection.js';
import { failureFields } from './diagnostics.js';
import { CONNECTION_EVENTS } from './events.js';
import { NeverReachedError } from './retry.js';
import type { ClusterInfo } from './routes.js';

/** Longer than the controller takes to drop a dead broker from the metadata. */
const DOUBT_ADVERTISED_MS = 5000;

/** Opens a client's connections, tells a wrongly advertised address from a broker that is down, and closes them all. */
export class Dialer {
  readonly #settings: ClientSettings;
  readonly #closing = new AbortController();
  readonly #connections = new Set<Connection>();
  readonly #reached = new Set<string>();
  /** Advertised addresses that have never been reached, with the times of their present run of failures. */
  readonly #failing = new Map<string, { readonly firstMs: number; readonly lastMs: number }>();
  #advertised = new Set<string>();
  #isExternal = false;
  #advertisedAtMs = 0;

  constructor(settings: ClientSettings) {
    this.#settings = settings;
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts with a `CLOSED` error. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Takes note of the shards that a broker has just listed as live. */
  noteAdvertised({ shards, isExternal }: ClusterInfo): void {
    this.#advertised = new Set(shards.filter(({ isDown }) => !isDown).map(({ address }) => address));
    this.#isExternal = isExternal;
    this.#advertisedAtMs = this.#settings.platform.clock.monotonic();
    for (const address of this.#failing.keys()) {
      if (!this.#advertised.has(address)) this.#failing.delete(address);
    }
  }

  async dial(address: string, options: OpenOptions = {}): Promise<Connection> {
    const { diagnostics } = this.#settings;
    let connection: Connection | undefined;
    const onClose = (error: TailraceError) => {
      if (connection) this.#connections.delete(connection);
      const event = hasCode(error, 'CLOSED') ? CONNECTION_EVENTS.closed : CONNECTION_EVENTS.lost;
      diagnostics.report(event, () => ({ address, ...failureFields(error) }));
      options.onClose?.(error);
    };
    try {
      connection = await withSignals([this.closing, options.signal], (signal) =>
        Connection.open(parseAddress(address), this.#settings, { ...options, signal, onClose }),
      );
    } catch (error) {
      if (!this.closing.aborted && !options.signal?.aborted) {
        diagnostics.report(CONNECTION_EVENTS.connectFailed, () => ({ address, ...failureFields(error) }));
      }
      throw this.#explain(address, error);
    }
    diagnostics.report(CONNECTION_EVENTS.connect, () => ({ address }));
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
    if (!isSuspect || !(cause instanceof TailraceError) || hasCode(cause, 'CLOSED', 'AUTHENTICATION_FAILED'))
      return cause;

    const setting = this.#isExternal ? '--external-advertise to an address' : '--advertise to a host';
    const message =
      `A broker advertises ${address}, which this client has never been able to use. If that broker is running, ` +
      `set its ${setting} that clients can reach. ${messageOf(cause)}`;
    return cause.retriable && this.#advertisedAtMs - this.#noteFailure(address) >= DOUBT_ADVERTISED_MS
      ? new NeverReachedError(message, { cause })
      : new TailraceError(cause.code, message, { cause });
  }

  /** When the address began to fail. Failures far apart can be two restarts, so they do not add up. */
  #noteFailure(address: string): number {
    const { platform, connectTimeoutMs } = this.#settings;
    const lastMs = platform.clock.monotonic();
    const run = this.#failing.get(address);
    const firstMs =
      run && lastMs - run.lastMs < connectTimeoutMs + DOUBT_ADVERTISED_MS ? run.firstMs : lastMs;
    this.#failing.set(address, { firstMs, lastMs });
    return firstMs;
  }
}
