import type { ClientPlatform } from '@tailrace/connection';
import { deferred, type Socket, type Timer } from '@tailrace/platform';

/** Lets one client freeze or die at a chosen instant, as its process could, while the rest of the process goes on. */
export class Life {
  readonly platform: ClientPlatform;
  readonly #host: ClientPlatform;
  readonly #death = deferred();
  readonly #timers = new Set<Timer>();
  readonly #sockets = new Set<Socket>();
  /** What has come due during a freeze. */
  #held: (() => void)[] | undefined;
  #isOver = false;

  constructor(host: ClientPlatform) {
    this.#host = host;
    const { clock, random, network } = host;
    this.platform = {
      random,
      clock: {
        now: () => clock.now(),
        monotonic: () => clock.monotonic(),
        after: (delayMs, callback, options) => this.#after(delayMs, callback, options),
        defer: (callback) => clock.defer(() => this.#enter(callback)),
      },
      network: { ...network, connect: this.#connect },
    };
  }

  /** A dead client's calls never settle, so race them with this. */
  get death(): Promise<void> {
    return this.#death.promise;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  kill(): void {
    this.#isOver = true;
    for (const timer of this.#timers) timer.cancel();
    for (const socket of this.#sockets) socket.destroy();
    this.#death.resolve();
  }

  freeze(durationMs: number): void {
    if (this.#held || this.#isOver) return;
    const held: (() => void)[] = [];
    this.#held = held;
    for (const socket of this.#sockets) socket.pause();
    const thaw = this.#host.clock.after(durationMs, () => {
      this.#timers.delete(thaw);
      this.#held = undefined;
      for (const socket of this.#sockets) socket.resume();
      for (const callback of held) this.#enter(callback);
    });
    this.#timers.add(thaw);
  }

  #enter(callback: () => void): void {
    if (this.#isOver) return;
    if (this.#held) this.#held.push(callback);
    else callback();
  }

  #after(delayMs: number, callback: () => void, options: { background?: boolean } | undefined): Timer {
    if (this.#isOver) return { cancel() {} };
    const fire = () => this.#timers.delete(timer) && callback();
    const timer = this.#host.clock.after(delayMs, () => this.#enter(fire), options);
    this.#timers.add(timer);
    return {
      cancel: () => {
        this.#timers.delete(timer);
        timer.cancel();
      },
    };
  }

  readonly #connect: ClientPlatform['network']['connect'] = (address, attach, signal) =>
    new Promise((resolve, reject) => {
      if (this.#isOver) return;
      const watch: typeof attach = (socket) => {
        const receiver = attach(socket);
        this.#sockets.add(socket);
        return {
          space: () => receiver.space(),
          received: (count) => receiver.received(count),
          closed: (error) => {
            this.#sockets.delete(socket);
            this.#enter(() => receiver.closed(error));
          },
        };
      };
      this.#host.network.connect(address, watch, signal).then(
        (socket) => (this.#isOver ? socket.destroy() : this.#enter(() => resolve(socket))),
        (error) => this.#enter(() => reject(error)),
      );
    });
}
