import { formatAddress } from '../address.js';
import { cannotListen, portInUse, unreachable } from '../failures.js';
import type { Address, Attach, Listener, Network, Socket } from '../network.js';
import type { EventLoop } from './event-loop.js';
import { Link } from './link.js';
import type { SeededRandom } from './random.js';
import type { Scheduler } from './scheduler.js';
import { SimulatedSocket, type SocketPlace } from './socket.js';

const LOOPBACK = new Set(['127.0.0.1', '::1', 'localhost']);
const EVERY_ADDRESS = new Set(['0.0.0.0', '::']);
const FIRST_FREE_PORT = 32768;
/** Linux gives up on a connection that gets no answer after about this long. */
const CONNECT_TIMEOUT_MS = 127_000;
/** How long keep-alive takes to notice that a peer has lost power. */
const KEEP_ALIVE_MS = 40_000;

interface Server {
  readonly loop: EventLoop;
  readonly attach: Attach;
  readonly loopbackOnly: boolean;
}

/** The network stack of one machine. */
export class Host {
  readonly name: string;
  /** Each open socket, with the host at its other end. */
  readonly sockets = new Map<SimulatedSocket, Host>();
  readonly #hosts: (name: string) => Host | undefined;
  readonly #scheduler: Scheduler;
  readonly #random: SeededRandom;
  readonly #servers = new Map<number, Server>();
  readonly #incoming = new Map<Host, Link>();
  #nextPort = FIRST_FREE_PORT;
  #on = true;

  constructor(
    name: string,
    hosts: (name: string) => Host | undefined,
    scheduler: Scheduler,
    random: SeededRandom,
  ) {
    this.name = name;
    this.#hosts = hosts;
    this.#scheduler = scheduler;
    this.#random = random;
  }

  linkFrom(source: Host): Link {
    const link = this.#incoming.get(source) ?? new Link(this.#scheduler, this.#random, () => this.#on);
    this.#incoming.set(source, link);
    return link;
  }

  powerOff(): void {
    this.#on = false;
    for (const socket of this.sockets.keys()) socket.vanish(KEEP_ALIVE_MS);
  }

  powerOn(): void {
    this.#on = true;
    for (const link of this.#incoming.values()) link.deliverHeld();
  }

  resetConnectionsWith(other: Host): void {
    for (const [socket, peer] of this.sockets) {
      if (peer === other) socket.reset();
    }
  }

  /** One process's access to the network. */
  networkFor(loop: EventLoop): Network {
    const nextTurn = () => new Promise<void>((resolve) => loop.defer(resolve));
    return {
      listen: async (address, attach) => {
        await nextTurn();
        return this.#listen(loop, address, attach);
      },
      connect: async (address, attach, signal) => {
        await nextTurn();
        signal?.throwIfAborted();
        return this.#connect(loop, address, attach, signal);
      },
    };
  }

  #listen(loop: EventLoop, address: Address, attach: Attach): Listener {
    const loopbackOnly = LOOPBACK.has(address.host);
    if (!loopbackOnly && !EVERY_ADDRESS.has(address.host) && address.host !== this.name) {
      throw cannotListen(address, new Error('listen EADDRNOTAVAIL'));
    }
    const port = address.port || this.#freePort();
    if (this.#servers.has(port)) throw portInUse(address);
    const server = { loop, attach, loopbackOnly };
    this.#servers.set(port, server);
    const close = () => {
      if (this.#servers.get(port) === server) this.#servers.delete(port);
    };
    loop.onKill(close);
    return { port, close };
  }

  #connect(
    loop: EventLoop,
    address: Address,
    attach: Attach,
    signal: AbortSignal | undefined,
  ): Promise<Socket> {
    const target = LOOPBACK.has(address.host) ? this : this.#hosts(address.host);
    if (!target) throw unreachable(address, new Error(`getaddrinfo ENOTFOUND ${address.host}`));
    const there = target.linkFrom(this).openLane();
    const back = this.linkFrom(target).openLane();

    return new Promise((resolve, reject) => {
      let waiting = true;
      let client: SimulatedSocket | undefined;
      const stopWaiting = () => {
        waiting = false;
        timeout.cancel();
        signal?.removeEventListener('abort', abort);
      };
      const giveUp = (reason: unknown) => {
        stopWaiting();
        client?.destroy();
        reject(reason);
      };
      const fail = (code: string) => giveUp(unreachable(address, new Error(`connect ${code}`)));
      const abort = () => loop.enter(() => waiting && giveUp(signal?.reason));
      const timeout = loop.after(CONNECT_TIMEOUT_MS, () => fail('ETIMEDOUT'));
      signal?.addEventListener('abort', abort);

      const onAnswer = () => {
        if (!waiting) return;
        if (!client || client.destroyed) return fail(client ? 'ECONNRESET' : 'ECONNREFUSED');
        stopWaiting();
        client.start(attach);
        resolve(client);
      };
      there(() => {
        if (!waiting || loop.killed) return;
        const server = target.#servers.get(address.port);
        if (server && (target === this || !server.loopbackOnly)) {
          const from = formatAddress({ host: this.name, port: this.#freePort() });
          const [near, far] = SimulatedSocket.pair(
            this.#place(loop, formatAddress(address), there),
            target.#place(server.loop, from, back),
          );
          client = near;
          this.sockets.set(near, target);
          target.sockets.set(far, this);
          server.loop.defer(() => far.destroyed || far.start(server.attach));
        }
        back(() => loop.defer(onAnswer));
      });
    });
  }

  #place(loop: EventLoop, remote: string, transmit: SocketPlace['transmit']): SocketPlace {
    const onGone = (socket: SimulatedSocket) => this.sockets.delete(socket);
    return { loop, remote, transmit, onGone, scheduler: this.#scheduler, random: this.#random };
  }

  #freePort(): number {
    let port: number;
    do port = FIRST_FREE_PORT + (this.#nextPort++ % FIRST_FREE_PORT);
    while (this.#servers.has(port));
    return port;
  }
}
