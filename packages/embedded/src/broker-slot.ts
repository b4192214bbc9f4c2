import type { RunningBroker } from '@tailrace/broker';
import { hasCode } from '@tailrace/errors';
import { parseAddress, type Random } from '@tailrace/platform';

/** Below the range that the system hands out by itself, so that a stopped broker's ports stay free. */
const FREE_PORTS = { first: 20_000, count: 12_000 };
const FREE_PORT_ATTEMPTS = 20;

/** One broker's place in the cluster, which outlasts its runs. Starts and stops take effect in call order. */
export class BrokerSlot {
  address = '';
  #port: number;
  #running: RunningBroker | undefined;
  #lastChange: Promise<unknown> = Promise.resolve();
  readonly #launch: (port: number) => Promise<RunningBroker>;
  readonly #random: Random;

  /** Port 0 picks free ports at the first start. */
  constructor(port: number, random: Random, launch: (port: number) => Promise<RunningBroker>) {
    this.#port = port;
    this.#random = random;
    this.#launch = launch;
  }

  start(): Promise<void> {
    return this.#change(async () => {
      this.#running ??= await (this.#port === 0 ? this.#launchOnFreePorts() : this.#launch(this.#port));
      this.address = this.#running.addresses[0] ?? '';
      this.#port = parseAddress(this.address).port;
    });
  }

  stop(): Promise<void> {
    return this.#change(async () => {
      const running = this.#running;
      this.#running = undefined;
      await running?.close();
    });
  }

  #change(change: () => Promise<void>): Promise<void> {
    const result = this.#lastChange.then(change);
    this.#lastChange = result.catch(() => {});
    return result;
  }

  /** A restart needs the shards' ports to be consecutive, which the system's choice for port 0 is not. */
  async #launchOnFreePorts(): Promise<RunningBroker> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#launch(FREE_PORTS.first + Math.floor(this.#random.fraction() * FREE_PORTS.count));
      } catch (error) {
        if (!hasCode(error, 'PORT_IN_USE') || attempt === FREE_PORT_ATTEMPTS) throw error;
      }
    }
  }
}
