import { setMaxListeners } from 'node:events';
import type { ClientOptions, ClientPlatform } from '@tailrace/connection';
import { Consumer, type ConsumerRecord } from '@tailrace/consumer';
import { messageOf, TailraceError } from '@tailrace/errors';
import { deferred, sleep } from '@tailrace/platform';
import { Violation } from './violation.js';

export interface DriverOptions {
  /** Called for each client, and first for the workload's own timers and choices. */
  readonly platform: (client: string) => ClientPlatform;
  readonly brokers: readonly string[];
  readonly clientOptions?: Pick<ClientOptions, 'requestTimeoutMs' | 'metadataRefreshMs'>;
  /** Whether the faults explain an error that is not retriable. By default none is explained. */
  readonly explains?: (error: TailraceError) => boolean;
}

export const RETRY_PAUSE_MS = 50;

/** What every workload needs: clients, time, dice, patience with faults, and a verdict. */
export class Driver {
  readonly #options: DriverOptions;
  readonly #platform: ClientPlatform;
  readonly #failure = deferred<never>();
  readonly #closing = new AbortController();

  constructor(options: DriverOptions) {
    this.#options = options;
    this.#platform = options.platform('workload');
    this.#failure.promise.catch(() => {});
    setMaxListeners(0, this.closing);
  }

  /** Rejects with the first failure of watched work, and never resolves. */
  get failure(): Promise<never> {
    return this.#failure.promise;
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  readonly fail = (error: unknown): void => {
    if (!this.closing.aborted) this.#failure.reject(error);
  };

  close(): void {
    this.#closing.abort();
  }

  client(name: string): ClientOptions & { readonly platform: ClientPlatform } {
    const { brokers, platform, clientOptions } = this.#options;
    return { ...clientOptions, brokers, platform: platform(name) };
  }

  watch(work: Promise<unknown>): void {
    work.catch(this.fail);
  }

  /** Waits for the work that follows the healing. `obstacle` says what it is waiting for. */
  async within<T>(timeoutMs: number, obstacle: () => string, work: Promise<T>): Promise<T> {
    const timer = this.#platform.clock.after(timeoutMs, () =>
      this.fail(new Violation('no progress', `${timeoutMs} ms after healing, ${obstacle()}.`)),
    );
    try {
      return await Promise.race([this.failure, work]);
    } finally {
      timer.cancel();
    }
  }

  /** Repeats the work until it ends without an error, or its client has been closed. */
  async persist(who: string, work: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (error instanceof TailraceError && error.code === 'CLOSED') return;
        this.tolerate(error, who);
        await this.sleep(RETRY_PAUSE_MS);
      }
    }
  }

  /** Reads a whole topic in one go, with a new consumer for each try. */
  async readAll(topic: string): Promise<ConsumerRecord[]> {
    let records: ConsumerRecord[] = [];
    await this.persist(`a reader of ${topic}`, async () => {
      const consumer = new Consumer({ ...this.client(`${topic}-reader`), topics: [topic] });
      records = [];
      try {
        for await (const batch of consumer.batches({ untilEnd: true })) records.push(...batch);
      } finally {
        await consumer.close();
      }
    });
    return records;
  }

  /**
   * Reads the topics until they hold all that is awaited. A new client may first ask a deposed leader that has not
   * heard of its successor, and be told an old end.
   */
  async readUntil(
    topics: readonly string[],
    isWhole: (records: readonly ConsumerRecord[]) => boolean,
  ): Promise<ConsumerRecord[]> {
    for (;;) {
      const records = (await Promise.all(topics.map((topic) => this.readAll(topic)))).flat();
      if (isWhole(records)) return records;
      await this.sleep(RETRY_PAUSE_MS);
    }
  }

  /** Throws unless the faults explain the error. */
  tolerate(error: unknown, who: string): void {
    if (error instanceof Violation) throw error;
    if (error instanceof TailraceError && (error.retriable || this.#options.explains?.(error))) return;
    const code = error instanceof TailraceError ? error.code : 'an error';
    throw new Violation('unexpected error', `${who} got ${code}: ${messageOf(error)}`, { cause: error });
  }

  async until(condition: () => boolean): Promise<void> {
    while (!condition()) await this.sleep(RETRY_PAUSE_MS);
  }

  async sleep(delayMs: number): Promise<void> {
    await sleep(this.#platform.clock, delayMs);
    this.closing.throwIfAborted();
  }

  rest(averageMs: number): Promise<void> {
    return this.sleep(2 * averageMs * this.#platform.random.fraction());
  }

  below(end: number): number {
    return Math.floor(this.#platform.random.fraction() * end);
  }

  chance(probability: number): boolean {
    return this.#platform.random.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
