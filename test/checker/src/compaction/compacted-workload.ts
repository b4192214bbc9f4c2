import { Producer, SendError } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { Driver, type DriverOptions } from '../driver.js';
import { encodePayload } from '../payload.js';
import { KeyHistory, WRITE_HEADER } from './key-history.js';

export interface CompactedWorkloadOptions extends DriverOptions {
  /** It must be compacted, have one partition and tiny segments, and have no other writer. */
  readonly topic: string;
}

const PAUSE_MS = 150;
const BURST_RECORDS = 6;
const MAX_PENDING_RECORDS = 30;
const MAX_VALUE_BYTES = 150;
const HOT_KEYS = 5;
const READ_INTERVAL_MS = 500;

/** Random writes and deletes on a compacted topic. It starts when it is made. */
export class CompactedWorkload {
  readonly history = new KeyHistory();
  readonly #topic: string;
  readonly #driver: Driver;
  readonly #producer: Producer;
  /** Each is written once and deleted once, so no later write hides its loss or its return. */
  readonly #coldKeys: string[] = [];
  #coldKeyCount = 0;
  #pendingCount = 0;
  #isWriting = true;

  constructor(options: CompactedWorkloadOptions) {
    this.#topic = options.topic;
    this.#driver = new Driver(options);
    this.#producer = new Producer({
      ...this.#driver.client('compacted-producer'),
      compression: this.#driver.pick(COMPRESSIONS),
      deliveryTimeoutMs: this.#driver.pick([3000, 60_000]),
    });
    this.#driver.watch(this.#write());
  }

  /** Rejects with the first `Violation`, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  /**
   * Call it once the faults have healed. Within the time, compaction must have removed something, and every read of the
   * topic until then must match the history. Resolves with the end offset, and closes.
   */
  async finish(timeoutMs: number): Promise<number> {
    this.#isWriting = false;
    let step = `${this.#topic} takes no records`;
    const settle = async () => {
      await this.#driver.until(() => this.#pendingCount === 0);
      for (;;) {
        const offset = await this.#send('last', false);
        if (offset !== undefined) {
          step = `${this.#topic} cannot be read to its end`;
          const records = await this.#driver.readUntil(
            [this.#topic],
            (read) => (read.at(-1)?.offset ?? -1) >= offset,
          );
          this.history.check(this.#topic, records);
          if (records.length <= offset) return offset + 1;
          step = `${this.#topic} has not been compacted`;
        }
        await this.#driver.sleep(READ_INTERVAL_MS);
      }
    };
    try {
      return await this.#driver.within(timeoutMs, () => step, settle());
    } finally {
      this.#driver.close();
      await this.#producer.close({ signal: this.#driver.closing }).catch(() => {});
    }
  }

  async #write(): Promise<void> {
    const driver = this.#driver;
    while (this.#isWriting) {
      const count = Math.min(1 + driver.below(BURST_RECORDS), MAX_PENDING_RECORDS - this.#pendingCount);
      for (let left = count; left > 0; left--) driver.watch(this.#sendAny());
      await driver.rest(PAUSE_MS);
    }
  }

  #sendAny(): Promise<unknown> {
    const driver = this.#driver;
    if (driver.chance(0.6)) return this.#send(`hot-${driver.below(HOT_KEYS)}`, driver.chance(0.3));
    const [doomed] = driver.chance(0.45) ? this.#coldKeys.splice(driver.below(this.#coldKeys.length), 1) : [];
    if (doomed) return this.#send(doomed, true);
    const key = `cold-${this.#coldKeyCount++}`;
    this.#coldKeys.push(key);
    return this.#send(key, false);
  }

  /** Resolves with the record's offset, or with undefined if it failed in a way that the faults explain. */
  async #send(key: string, isDelete: boolean): Promise<number | undefined> {
    const id = this.history.sending(key, isDelete);
    const value = isDelete ? null : encodePayload(id, this.#driver.below(MAX_VALUE_BYTES));
    const headers = [{ key: WRITE_HEADER, value: String(id) }];
    this.#pendingCount++;
    try {
      const { offset } = await this.#producer.send({ topic: this.#topic, key, value, headers });
      this.history.settled(id, offset);
      return offset;
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      this.#driver.tolerate(error, `the producer of ${this.#topic}`);
      if (!error.mayHaveBeenWritten) this.history.settled(id, 'not written');
      return undefined;
    } finally {
      this.#pendingCount--;
    }
  }
}
