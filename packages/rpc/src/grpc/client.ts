import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { formatAddress, parseAddress } from '@tailrace/platform';
import { CallScope } from '../call-scope.js';
import { ControlServiceDefinition } from '../generated/tailrace/v1/control.js';
import type { CallOptions, Service, ServiceDefinition } from '../service.js';
import { Peer, type PeerTerms } from './peer.js';
import { type WireMethod, wireMethod } from './wire-method.js';

export interface ConnectOptions extends Pick<PeerTerms, 'tls' | 'login'> {
  /** The deadline of a unary call at one address: 60 s by default. Streams have none. */
  readonly timeoutMs?: number;
  /** How long an address may take to accept a connection: 2 s by default. */
  readonly connectTimeoutMs?: number;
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
  { timeoutMs = 60_000, connectTimeoutMs = 2_000, tls, login }: ConnectOptions = {},
): ServiceClient<D> {
  const peers = new Failover(addresses, { connectTimeoutMs, tls, login });
  const client: Record<string, unknown> = { close: () => peers.close() };
  for (const [name, method] of Object.entries(definition.methods)) {
    const wire = wireMethod(definition, method);
    client[name] = (request: unknown, options?: CallOptions) =>
      method.responseStream
        ? peers.stream(wire, request, options)
        : peers.unary(wire, request, timeoutMs, options);
  }
  return client as ServiceClient<D>;
}

/**
 * A broker's link to the controllers. A controller that takes over waits 3 s for each broker, so no attempt on a silent
 * one may use up that time.
 */
export function connectControl(
  addresses: readonly string[],
  tls?: PeerTerms['tls'],
): ServiceClient<typeof ControlServiceDefinition> {
  return connectService(ControlServiceDefinition, addresses, { connectTimeoutMs: 1_000, tls });
}

class Failover {
  /** In the order in which to try them. */
  #peers: readonly Peer[];
  readonly #calls = new CallScope();

  constructor(addresses: readonly string[], terms: PeerTerms) {
    if (addresses.length === 0)
      throw new TailraceError('INVALID_ARGUMENT', 'Give at least one controller address.');
    this.#peers = addresses.map((address) => new Peer(formatAddress(parseAddress(address)), terms));
  }

  async unary(
    method: WireMethod,
    request: unknown,
    timeoutMs: number,
    options?: CallOptions,
  ): Promise<unknown> {
    const { signal, end } = this.#calls.begin(options?.signal);
    const call = { ...options, method, request, signal };
    try {
      return await this.#firstAnswer(signal, (peer) => peer.unary(call, timeoutMs));
    } finally {
      end();
    }
  }

  /** Moves to another address only before the first message: the caller knows how to resume after that. */
  async *stream(method: WireMethod, request: unknown, options?: CallOptions): AsyncGenerator<unknown> {
    const { signal, end } = this.#calls.begin(options?.signal);
    const call = { ...options, method, request, signal };
    try {
      const { peer, messages, first } = await this.#firstAnswer(signal, async (peer) => {
        const messages = peer.stream(call);
        return { peer, messages, first: await messages.next() };
      });
      try {
        if (first.done) return;
        yield first.value;
        yield* messages;
      } catch (error) {
        if (hasCode(error, 'UNREACHABLE')) this.#tryLast(peer);
        throw error;
      } finally {
        await messages.return(undefined);
      }
    } finally {
      end();
    }
  }

  close(): void {
    this.#calls.close(new TailraceError('CLOSED', 'The connection to the controller has been closed.'));
    for (const peer of this.#peers) peer.disconnect();
  }

  #tryLast(peer: Peer): void {
    this.#peers = [...this.#peers.filter((other) => other !== peer), peer];
  }

  async #firstAnswer<T>(signal: AbortSignal, attempt: (peer: Peer) => Promise<T>): Promise<T> {
    const failures: unknown[] = [];
    for (const peer of this.#peers) {
      signal.throwIfAborted();
      try {
        return await attempt(peer);
      } catch (error) {
        if (!hasCode(error, 'UNREACHABLE', 'NOT_ACTIVE_CONTROLLER', 'TIMEOUT')) throw error;
        // A caller's own deadline counts too, when it aborts with TIMEOUT.
        this.#tryLast(peer);
        if (signal.aborted || hasCode(error, 'TIMEOUT')) throw error;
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
