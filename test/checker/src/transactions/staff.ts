import type { ClientOptions, ClientPlatform } from '@tailrace/connection';
import { Driver, type DriverOptions } from '../driver.js';
import { Life } from '../life.js';
import { withStragglers } from '../stragglers.js';

export interface StaffOptions extends DriverOptions {
  /** No other process may ever have had it. */
  readonly name: string;
  /** The share of its requests that are late, repeated or unanswered. */
  readonly mishapShare: number;
}

/** One who works for the bank through a line of clients, each of which may be killed. */
export abstract class Staff<Options extends StaffOptions> {
  protected readonly options: Options;
  protected readonly driver: Driver;
  readonly #host: ClientPlatform;
  readonly #lives = new Set<Life>();

  constructor(options: Options) {
    this.options = options;
    this.#host = options.platform(options.name);
    this.driver = new Driver({ ...options, platform: () => this.#host });
  }

  /** Rejects with an error that the faults do not explain, and never resolves. */
  get failure(): Promise<never> {
    return this.driver.failure;
  }

  /** Leaves its transactions as they are. */
  kill(): void {
    this.driver.close();
    for (const life of this.#lives) life.kill();
  }

  /** `onRequest` is called as each request of a transaction leaves. */
  protected newClient(onRequest: (frameType: number) => void): { life: Life; client: ClientOptions } {
    this.driver.closing.throwIfAborted();
    const life = new Life(this.#host);
    this.#lives.add(life);
    void life.death.then(() => this.#lives.delete(life));
    const platform = withStragglers(life.platform, {
      courier: this.#host,
      onRequest: (frameType) => {
        onRequest(frameType);
        return life.isOver ? 0 : this.options.mishapShare;
      },
    });
    return { life, client: { ...this.driver.client(this.options.name), platform } };
  }
}
