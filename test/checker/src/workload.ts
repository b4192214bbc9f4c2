import { clientSettings, lookUpOffsets, Router } from '@tailrace/connection';
import { Consumer } from '@tailrace/consumer';
import {
  type Compression,
  Producer,
  type ProducerOptions,
  type Receipt,
  SendError,
} from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { Driver, type DriverOptions, RETRY_PAUSE_MS } from './driver.js';
import { PartitionHistory, type Trail } from './partition-history.js';
import { encodePayload, keyOf } from './payload.js';
import { Reader } from './reader.js';

export interface WorkloadOptions extends DriverOptions {
  /** It must exist, be empty, and have no other writer. */
  readonly topic: string;
  readonly partitions: number;
  /** Each producer sends up to `burstRecords` at once, then rests for about `pauseMs`. */
  readonly burstRecords: number;
  readonly pauseMs: number;
  /** Default: 200. */
  readonly maxValueBytes?: number;
  /** A producer with this many unanswered records waits. Default: 5,000. */
  readonly maxPendingRecords?: number;
  /** How often the end offsets are asked for. */
  readonly observeIntervalMs: number;
  readonly producerOptions?: Pick<ProducerOptions, 'deliveryTimeoutMs' | 'batchBytes' | 'maxInFlight'>;
  /** What it throws fails the workload. */
  readonly onAcknowledged?: (receipt: Receipt, value: Buffer) => void;
}

export interface WorkloadCounts {
  acknowledged: number;
  notWritten: number;
  mayHaveBeenWritten: number;
  /** By all the live consumers together. */
  consumed: number;
}

const PRODUCERS = 3;
const CONSUMERS = 2;
/** Producers wait while this many acknowledged records of one partition are unread, which bounds the history. */
const MAX_UNREAD_RECORDS = 100_000;

/** Producers, consumers and an observer of end offsets on one topic, checked as they go. It starts when it is made. */
export class Workload {
  readonly counts: WorkloadCounts = { acknowledged: 0, notWritten: 0, mayHaveBeenWritten: 0, consumed: 0 };
  readonly #options: WorkloadOptions;
  readonly #driver: Driver;
  readonly #histories: PartitionHistory[] = [];
  readonly #producers: Producer[];
  readonly #readers: Reader[];
  readonly #observer: Router;
  /** Where the final read starts in each partition whose first records may have been deleted. */
  readonly #released = new Map<number, Trail>();
  #isProducing = true;
  #pendingCount = 0;

  constructor(options: WorkloadOptions) {
    this.#options = options;
    this.#driver = new Driver(options);
    this.growTo(options.partitions);
    const firstCodec = this.#driver.below(COMPRESSIONS.length);
    this.#producers = Array.from({ length: PRODUCERS }, (_, index) => {
      const compression = COMPRESSIONS[(firstCodec + index) % COMPRESSIONS.length] as Compression;
      const client = this.#driver.client(`producer-${index}`);
      return new Producer({ ...client, ...options.producerOptions, acks: 'all', compression });
    });
    this.#readers = Array.from({ length: CONSUMERS }, (_, index) => this.#reader(`consumer-${index}`));
    this.#observer = new Router(clientSettings(this.#driver.client('observer')));

    for (const index of this.#producers.keys()) this.#driver.watch(this.#produce(index));
    for (const reader of this.#readers) this.#driver.watch(this.#consume(reader));
    this.#driver.watch(this.#observe());
  }

  /** Rejects with the first `Violation`, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  /** Takes in partitions that have been added to the topic. */
  growTo(partitions: number): void {
    for (let partition = this.#histories.length; partition < partitions; partition++) {
      this.#histories.push(new PartitionHistory(`${this.#options.topic}/${partition}`));
    }
  }

  /** An offset that every consumer has reached. The records below it may be deleted from now on. */
  release(partition: number): number {
    const slowest = this.#readers
      .map((reader) => reader.trail(partition))
      .reduce((one, other) => (one.offset <= other.offset ? one : other));
    this.#released.set(partition, slowest);
    return slowest.offset;
  }

  /**
   * Call it once the faults have healed. Within the time, every producer must get a record into every partition and
   * every consumer must read them. Then it reads the whole log afresh, checks it against the history, and closes.
   * Resolves with each partition's end offset, or rejects with a `Violation`.
   */
  async finish(timeoutMs: number): Promise<number[]> {
    this.#isProducing = false;
    let step = 'records that were sent earlier are still unanswered';
    const settle = async () => {
      await this.#driver.until(() => this.#pendingCount === 0);
      step = 'a partition takes no records';
      const ends = await Promise.all(this.#histories.map((_, partition) => this.#writeLast(partition)));
      step = 'a consumer has not caught up';
      await this.#driver.until(() =>
        this.#readers.every((reader) =>
          ends.every((end, partition) => reader.trail(partition).offset >= end),
        ),
      );
      await Promise.all(this.#readers.map(({ consumer }) => consumer.close()));
      this.#observer.close();
      step = 'a new consumer cannot read as far as records were acknowledged';
      return this.#readFinalLog(ends);
    };
    try {
      return await this.#driver.within(timeoutMs, () => step, settle());
    } finally {
      await this.#close();
    }
  }

  async #close(): Promise<void> {
    this.#driver.close();
    this.#observer.close();
    await Promise.allSettled([
      ...this.#producers.map((producer) => producer.close({ signal: this.#driver.closing })),
      ...this.#readers.map(({ consumer }) => consumer.close()),
    ]);
  }

  async #produce(producer: number): Promise<void> {
    const { burstRecords, pauseMs, maxPendingRecords = 5000 } = this.#options;
    let pending = 0;
    const settled = () => pending--;
    while (this.#isProducing) {
      const first = this.#driver.below(this.#histories.length);
      const spread = 1 + this.#driver.below(this.#histories.length);
      const count = Math.min(1 + this.#driver.below(burstRecords), maxPendingRecords - pending);
      for (let index = 0; index < count; index++) {
        const partition = (first + (index % spread)) % this.#histories.length;
        if (this.#historyOf(partition).unreadCount >= MAX_UNREAD_RECORDS) continue;
        pending++;
        this.#driver.watch(this.#send(producer, partition).then(settled));
      }
      await this.#driver.rest(pauseMs);
    }
  }

  /** Resolves with the record's offset, or with undefined if it failed in a way that the faults explain. */
  async #send(producer: number, partition: number): Promise<number | undefined> {
    const { topic, maxValueBytes = 200, onAcknowledged } = this.#options;
    const history = this.#historyOf(partition);
    const id = history.sending(producer);
    const key = keyOf(topic, partition);
    const value = encodePayload(id, this.#driver.below(maxValueBytes + 1));
    this.#pendingCount++;
    try {
      const receipt = await (this.#producers[producer] as Producer).send({ topic, partition, key, value });
      history.acknowledged(id, receipt.offset);
      this.counts.acknowledged++;
      onAcknowledged?.(receipt, value);
      return receipt.offset;
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      this.#driver.tolerate(error, 'a producer');
      history.failed(id, error.mayHaveBeenWritten);
      this.counts[error.mayHaveBeenWritten ? 'mayHaveBeenWritten' : 'notWritten']++;
      return undefined;
    } finally {
      this.#pendingCount--;
    }
  }

  /** Resolves with an offset that is past one more record from every producer. */
  async #writeLast(partition: number): Promise<number> {
    const offsets = this.#producers.map(async (_, producer) => {
      for (;;) {
        const offset = await this.#send(producer, partition);
        if (offset !== undefined) return offset;
        await this.#driver.sleep(RETRY_PAUSE_MS);
      }
    });
    return Math.max(...(await Promise.all(offsets))) + 1;
  }

  #consume(reader: Reader): Promise<void> {
    return this.#driver.persist('a consumer', async () => {
      for await (const records of reader.consumer.batches()) {
        reader.take(records);
        this.counts.consumed += records.length;
      }
    });
  }

  async #observe(): Promise<void> {
    const { topic, observeIntervalMs } = this.#options;
    while (!this.#observer.closing.aborted) {
      const lookups = this.#histories.map((_, partition) => ({ topic, partition }));
      await this.#driver.persist('the observer', async () => {
        const found = await lookUpOffsets(this.#observer, lookups, { timeoutMs: 1000 });
        for (const { partition, endOffset } of found) this.#historyOf(partition).reportedEnd(endOffset);
      });
      await this.#driver.sleep(observeIntervalMs);
    }
  }

  async #readFinalLog(ends: readonly number[]): Promise<number[]> {
    const witnesses = [...this.#readers];
    const reader = this.#reader('final-reader', this.#released);
    this.#readers.push(reader);
    await this.#driver.persist('the final reader', async () => {
      for (const partition of this.#released.keys()) {
        await reader.consumer.seek(
          { topic: this.#options.topic, partition },
          { offset: reader.trail(partition).offset },
        );
      }
      // A new client may first ask a deposed leader that has not heard of its successor, and be told an old end.
      do {
        for await (const records of reader.consumer.batches({ untilEnd: true }))
          reader.take(records, witnesses);
        await this.#driver.sleep(RETRY_PAUSE_MS);
      } while (ends.some((end, partition) => reader.trail(partition).offset < end));
    });
    return this.#histories.map((history, partition) => {
      history.finish(reader.trail(partition));
      return reader.trail(partition).offset;
    });
  }

  #historyOf(partition: number): PartitionHistory {
    this.growTo(partition + 1);
    return this.#histories[partition] as PartitionHistory;
  }

  #reader(name: string, starts?: ReadonlyMap<number, Trail>): Reader {
    const consumer = new Consumer({ ...this.#driver.client(name), topics: [this.#options.topic] });
    return new Reader(consumer, (partition) => this.#historyOf(partition), starts);
  }
}
