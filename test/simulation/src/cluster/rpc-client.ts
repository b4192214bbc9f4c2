import { fromWireError, hasCode, TailraceError } from '@tailrace/errors';
import { type Address, type Platform, sleep } from '@tailrace/platform';
import {
  type CallOptions,
  encodeMessage,
  type MethodDefinition,
  type Service,
  type ServiceDefinition,
} from '@tailrace/rpc';
import type { World } from '../world.js';
import { Channel, Kind } from './channel.js';

// As the gRPC client has them.
const CONNECT_TIMEOUT_MS = 1000;
const SILENCE_TIMEOUT_MS = 4000;
const HEARTBEAT_TIMEOUT_MS = 1500;

const NO_ANSWER = new TailraceError('UNREACHABLE', 'The controller does not answer.');

export interface ClientPlace {
  readonly world: World;
  readonly process: Platform;
  readonly addresses: readonly Address[];
  /** A process that outlives the caller, and sends late copies of its requests. Without one no call is tampered with. */
  readonly echo?: Platform;
}

interface Request {
  readonly name: string;
  readonly method: MethodDefinition;
  readonly bytes: Buffer;
  readonly signal: AbortSignal | undefined;
}

/** The other end of `serve`. Like the gRPC client, it moves on from a controller that is unreachable or on standby. */
export function connect<D extends ServiceDefinition>(definition: D, place: ClientPlace): Service<D> {
  const client = new Client(place);
  const entries = Object.entries(definition.methods).map(([name, method]) => [
    name,
    (message: unknown, options?: CallOptions) => {
      const bytes = Buffer.concat([Buffer.from(`${name}\0`), encodeMessage(method.requestType, message)]);
      const request = { name, method, bytes, signal: options?.signal };
      return method.responseStream ? client.stream(request) : client.unary(request);
    },
  ]);
  return Object.fromEntries(entries);
}

class Client {
  readonly #place: ClientPlace;
  #addresses: readonly Address[];

  constructor(place: ClientPlace) {
    this.#place = place;
    this.#addresses = place.addresses;
  }

  async unary(request: Request): Promise<unknown> {
    const { world, echo } = this.#place;
    const mishap = echo && world.flakes() && world.pick(['repeated', 'repeated', 'late', 'reply lost']);
    if (echo && (mishap === 'repeated' || mishap === 'late')) this.#repeatLater(request, echo);
    if (mishap === 'late') throw NO_ANSWER;
    for await (const reply of this.stream(request)) {
      if (mishap !== 'reply lost') return reply;
    }
    throw NO_ANSWER;
  }

  async *stream(request: Request): AsyncGenerator<unknown> {
    const { world, process, echo } = this.#place;
    let failure: unknown;
    for (const address of this.#addresses) {
      let answered = false;
      try {
        for await (const message of exchange(process, address, request)) {
          answered = true;
          if (echo && world.flakes()) await sleep(process.clock, world.pick([10, 100, 700]), request.signal);
          yield message;
        }
        return;
      } catch (error) {
        request.signal?.throwIfAborted();
        if (!hasCode(error, 'UNREACHABLE', 'NOT_ACTIVE_CONTROLLER')) throw error;
        this.#addresses = [...this.#addresses.filter((other) => other !== address), address];
        if (answered) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  #repeatLater(request: Request, echo: Platform): void {
    const { world, addresses } = this.#place;
    const delayMs = world.pick([5, 200, 2000, 8000]) * world.random.fraction();
    echo.clock.after(delayMs, () => {
      if (request.name !== 'heartbeat')
        world.note(`a ${request.name} call from ${delayMs.toFixed(1)} ms ago arrives`);
      new Client({ world, process: echo, addresses })
        .unary({ ...request, signal: undefined })
        .catch(() => {});
    });
  }
}

async function* exchange(
  { clock, network }: Platform,
  address: Address,
  { name, method, bytes, signal }: Request,
): AsyncGenerator<unknown> {
  signal?.throwIfAborted();
  const connecting = new AbortController();
  let channel: Channel | undefined;
  const giveUp = () => (channel ? channel.close() : connecting.abort(NO_ANSWER));
  let deadline = clock.after(CONNECT_TIMEOUT_MS, giveUp);
  signal?.addEventListener('abort', giveUp);
  try {
    await network.connect(
      address,
      (socket) => {
        channel = new Channel(socket);
        return channel;
      },
      connecting.signal,
    );
    channel?.send(Kind.request, bytes);
    for (;;) {
      deadline.cancel();
      deadline = clock.after(name === 'heartbeat' ? HEARTBEAT_TIMEOUT_MS : SILENCE_TIMEOUT_MS, giveUp);
      const packet = await channel?.next();
      deadline.cancel();
      signal?.throwIfAborted();
      if (!packet) throw NO_ANSWER;
      if (packet.kind === Kind.end) return;
      if (packet.kind === Kind.error) throw fromWireError(JSON.parse(packet.body.toString()));
      if (packet.kind === Kind.message) yield method.responseType.decode(packet.body);
    }
  } finally {
    deadline.cancel();
    signal?.removeEventListener('abort', giveUp);
    channel?.close();
  }
}
