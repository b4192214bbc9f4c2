import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { formatAddress, parseAddress } from '@tailrace/platform';
import { CallScope } from '../call-scope.js';
import type { CallOptions, Service, ServiceDefinition } from '../service.js';
import { Peer } from './peer.js';
import { type WireMethod, wireMethod } from './wire-method.js';

export interface ConnectOptions {
  /** The deadline of a unary call at one address: 60 s by default. Streams have none. */
  readonly timeoutMs?: number;
}

export type ServiceClient<D extends ServiceDefinition> = Service<D> & {
  /** Fails the calls under way with `CLOSED`. */
  close(): void;
};

/**
 * Connects on first use. A call starts at the address that last answered, and moves on from one that is unreachable or
 * on standby, so a request may arrive twice. It fails once it has tried each address; trying again is up to the caller.
 */
export function connectService<D extends ServiceDefinition>(
  definition: D,
  addresses: readonly string[],
  { timeoutMs = 60_000 }: ConnectOptions = {},
): ServiceClient<D> {
  const peers = new Failover(addresses, timeoutMs);
  const client: Record<string, unknown> = { close: () => peers.close() };
  for (const [name, method] of Object.entries(definition.methods)) {
    const wire = wireMethod(definition, method);
    client[name] = (request: unknown, options?: CallOptions) =>
      method.responseStream ? peers.stream(wire, request, options) : peers.unary(wire, request, options);
  }
  return client as ServiceClient<D>;
}

class Failover {
  /** In the order in which to try them. */
  #peers: readonly Peer[];
  readonly #timeoutMs: number;
  readonly #calls = new CallScope();

  constructor(addresses: readonly string[], timeoutMs: number) {
    if (addresses.length === 0)
      throw new TailraceError('INVALID_ARGUMENT', 'Give at least one controller address.');
    this.#peers = addresses.map((address) => new Peer(formatAddress(parseAddress(address))));
    this.#timeoutMs = timeoutMs;
  }

  async unary(method: WireMethod, request: unknown, options?: CallOptions): Promise<unknown> {
    const { signal, end } = this.#calls.begin(options?.signal);
    try {
      return await this.#firstAnswer(signal, (peer) => peer.unary(method, request, this.#timeoutMs, signal));
    } finally {
      end();
    }
  }

  /** Moves to another address only before the first message: the caller knows how to resume after that. */
  async *stream(method: WireMethod, request: unknown, options?: CallOptions): AsyncGenerator<unknown> {
    const { signal, end } = this.#calls.begin(options?.signal);
    let messages: AsyncGenerator<unknown> | undefined;
    try {
      const first = await this.#firstAnswer(signal, (peer) => {
        messages = peer.stream(method, request, signal);
        return messages.next();
      });
      if (first.done || !messages) return;
      yield first.value;
      yield* messages;
    } finally {
      end();
      await messages?.return(undefined);
    }
  }

  close(): void {
    this.#calls.close(new TailraceError('CLOSED', 'The connection to the controller has been closed.'));
    for (const peer of this.#peers) peer.disconnect();
  }

  async #firstAnswer<T>(signal: AbortSignal, attempt: (peer: Peer) => Promise<T>): Promise<T> {
    const failures: unknown[] = [];
    for (const peer of this.#peers) {
      signal.throwIfAborted();
      try {
        return await attempt(peer);
      } catch (error) {
        if (signal.aborted || !hasCode(error, 'UNREACHABLE', 'NOT_ACTIVE_CONTROLLER', 'TIMEOUT')) throw error;
        this.#peers = [...this.#peers.filter((other) => other !== peer), peer];
        if (hasCode(error, 'TIMEOUT')) throw error;
        failures.push(error);
      }
    }
    const anyAnswered = failures.some((failure) => hasCode(failure, 'NOT_ACTIVE_CONTROLLER'));
    throw new TailraceError(
      anyAnswered ? 'NOT_ACTIVE_CONTROLLER' : 'UNREACHABLE',
      failures.map(messageOf).join(' '),
    );
  }
}
