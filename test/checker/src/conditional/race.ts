import { Producer, SendError } from '@tailrace/producer';
import { Driver, type DriverOptions, RETRY_PAUSE_MS } from '../driver.js';
import { decodePayload, encodePayload } from '../payload.js';
import { withStragglers } from '../stragglers.js';
import { type RaceCounts, RaceHistory, type Result } from './race-history.js';

export interface RaceOptions extends DriverOptions {
  /** It must have one partition, be empty, and have no other writer. */
  readonly topic: string;
  readonly writers: number;
}

const PAUSE_PER_WRITER_MS = 20;
const MISHAP_SHARE = 0.05;

/** Writers that all try to append at the same offset, round after round. It starts when it is made. */
export class Race {
  readonly #topic: string;
  readonly #driver: Driver;
  readonly #history = new RaceHistory();
  readonly #writers: Producer[];
  readonly #busy = new Set<Producer>();
  #isRacing = true;

  constructor(options: RaceOptions) {
    this.#topic = options.topic;
    const driver = new Driver(options);
    this.#driver = driver;
    this.#writers = Array.from({ length: options.writers }, (_, index) => {
      const client = driver.client(`racer-${index}`);
      const onRequest = () => (this.#isRacing ? MISHAP_SHARE : 0);
      return new Producer({
        ...client,
        // A refusal is certain only because its request arrives once: a copy could find the end that it expects.
        platform: withStragglers(client.platform, {
          courier: client.platform,
          onRequest,
          onlyAbandoned: true,
        }),
        // One that gives up soon does not fill again an offset that a deposed leader has lost.
        deliveryTimeoutMs: driver.pick([1000, 1000, 60_000]),
      });
    });
    driver.watch(this.#race());
  }

  /** Rejects with the first `Violation`, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  /** Call it once the faults have healed. Within the time, every writer must be able to win. Then it closes. */
  async finish(timeoutMs: number): Promise<RaceCounts> {
    const driver = this.#driver;
    this.#isRacing = false;
    const settle = async () => {
      await driver.until(() => this.#busy.size === 0);
      for (const writer of this.#writers) {
        while ((await this.#bid(writer, this.#history.knownEnd)) !== 'won')
          await driver.sleep(RETRY_PAUSE_MS);
      }
      const records = await driver.readUntil([this.#topic], ({ length }) => length >= this.#history.knownEnd);
      return this.#history.finish(records.map(({ value }) => decodePayload(value) ?? -1));
    };
    try {
      const obstacle = () => `${this.#topic} cannot be written or read at ${this.#history.knownEnd}`;
      return await driver.within(timeoutMs, obstacle, settle());
    } finally {
      driver.close();
      await Promise.allSettled(this.#writers.map((writer) => writer.close({ signal: driver.closing })));
    }
  }

  async #race(): Promise<void> {
    const driver = this.#driver;
    while (this.#isRacing) {
      for (const writer of this.#writers.filter((each) => !this.#busy.has(each) && driver.chance(0.9))) {
        const error = driver.chance(0.2) ? driver.pick([-2, -1, 1, 2]) : 0;
        driver.watch(this.#bid(writer, Math.max(0, this.#history.knownEnd + error)));
      }
      await driver.rest(PAUSE_PER_WRITER_MS * this.#writers.length);
    }
  }

  async #bid(writer: Producer, expectedOffset: number): Promise<Result['type']> {
    const recordCount = this.#driver.pick([1, 1, 2, 3]);
    const id = this.#history.sending(expectedOffset, recordCount);
    const [topic, value, place] = [this.#topic, encodePayload(id, 0), { partition: 0, expectedOffset }];
    let result: Result;
    this.#busy.add(writer);
    try {
      const [receipt] =
        recordCount === 1
          ? [await writer.send({ topic, value, ...place })]
          : await writer.sendMany(topic, Array(recordCount).fill({ value }), place);
      result = { type: 'won', offset: receipt?.offset as number };
    } catch (error) {
      result = this.#resultOf(error);
    }
    this.#busy.delete(writer);
    this.#history.settled(id, result);
    return result.type;
  }

  #resultOf(error: unknown): Result {
    if (!(error instanceof SendError)) throw error;
    if (error.code !== 'OFFSET_CONFLICT') this.#driver.tolerate(error, `a writer of ${this.#topic}`);
    if (error.mayHaveBeenWritten) return { type: 'unknown' };
    return error.endOffset === undefined
      ? { type: 'failed' }
      : { type: 'refused', endOffset: error.endOffset };
  }
}
