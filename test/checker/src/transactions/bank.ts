import { clientSettings, Router } from '@tailrace/connection';
import { Consumer, type ConsumerRecord } from '@tailrace/consumer';
import { hasCode } from '@tailrace/errors';
import { DataCalls, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { callCoordinator } from '../call-partition.js';
import { Driver, type DriverOptions, RETRY_PAUSE_MS } from '../driver.js';
import { BankHistory, type Pass, type TransferCounts } from './bank-history.js';
import { Clerk } from './clerk.js';
import { ACCOUNTS, BALANCES, type BankEvent, LEDGER, type Sighting, STATEMENTS } from './events.js';
import { findHanging } from './hanging.js';
import { loan, payment, Shift } from './shift.js';

export interface BankOptions extends DriverOptions {
  /** Brings in the events that tellers have reported and that have not yet reached `record`. */
  readonly catchUp?: () => void;
}

export const BANK_TOPICS = [LEDGER, BALANCES, STATEMENTS];

const TOPIC_NAMES = BANK_TOPICS.map(({ topic }) => topic);
const BROWSE_INTERVAL_MS = 700;
/** A browser starts at most this many of the follower's records back. */
const BROWSE_DEPTH_RECORDS = 100;
const OPERATOR_INTERVAL_MS = 2500;
const POLL_INTERVAL_MS = 500;

/**
 * All that surrounds tellers and clerks: a reader that follows every partition, others that start in the middle, an
 * operator who aborts transactions, and the final audit. It starts when it is made.
 */
export class Bank {
  readonly #options: BankOptions;
  readonly #driver: Driver;
  readonly #history = new BankHistory();
  readonly #router: Router;
  readonly #follower: Consumer;
  readonly #followed: Pass[];
  #newestId: string | undefined;
  #isAuditing = false;

  constructor(options: BankOptions) {
    this.#options = options;
    const driver = new Driver(options);
    this.#driver = driver;
    this.#router = new Router(clientSettings(driver.client('bank-operator')));
    this.#followed = BANK_TOPICS.flatMap(({ topic, partitions }) =>
      Array.from({ length: partitions }, (_, partition) => this.#history.startPass(topic, partition, 0)),
    );
    this.#follower = new Consumer({
      ...driver.client('bank-follower'),
      topics: TOPIC_NAMES,
    });
    driver.watch(
      driver.persist('the follower of the bank', () => this.#read(this.#follower, this.#followed, false)),
    );
    driver.watch(this.#browse());
    driver.watch(this.#operate());
  }

  /** Rejects with the first `Violation`, and never resolves. */
  get failure(): Promise<never> {
    return this.#driver.failure;
  }

  /** Takes every event of every teller, in the order in which they happened. */
  readonly record = (event: BankEvent): void => {
    try {
      this.#history.apply(event);
      if (event.type === 'opened') this.#newestId = event.transactionalId;
    } catch (error) {
      this.#driver.fail(error);
    }
  };

  /**
   * Call it once the faults have healed and all tellers and clerks are dead. Within the time, a last transfer must reach
   * the statements through a new clerk, who gets no partition with pending offsets, and no transaction may be left.
   * Then it checks all that the topics hold. Rejects with a `Violation`, and closes.
   */
  async finish(timeoutMs: number): Promise<TransferCounts> {
    const driver = this.#driver;
    this.#isAuditing = true;
    this.#options.catchUp?.();
    const clerk = new Clerk({ ...this.#options, name: 'last-clerk', mishapShare: 0, accidentShare: 0 });
    driver.watch(clerk.failure);
    let obstacle: string | undefined = 'no transfer commits';
    const audit = async () => {
      const last = await this.#lastTransfer();
      while (obstacle) {
        await driver.sleep(POLL_INTERVAL_MS);
        await driver.persist('the auditor', async () => {
          obstacle = (await findHanging(this.#router, BANK_TOPICS)) ?? this.#unread(last);
        });
      }
      obstacle = 'the bank cannot be read';
      const records = await driver.readUntil(
        TOPIC_NAMES,
        (read) => holdings(read.map(sightingOf), last) >= LAST_TRANSFER_RECORDS,
      );
      return this.#history.finish(records.map(sightingOf));
    };
    try {
      return await driver.within(timeoutMs, () => String(obstacle), audit());
    } finally {
      driver.close();
      clerk.kill();
      this.#router.close();
      await this.#follower.close();
    }
  }

  async #read(consumer: Consumer, passes: readonly Pass[], untilEnd: boolean): Promise<void> {
    for await (const records of consumer.batches({ untilEnd })) {
      this.#options.catchUp?.();
      for (const record of records) {
        const pass = passes.find(
          ({ topic, partition }) => topic === record.topic && partition === record.partition,
        );
        this.#history.read(pass as Pass, sightingOf(record));
      }
    }
  }

  /** A reader that starts inside a transaction, or takes little at a time, must still be told of its abort. */
  async #browse(): Promise<void> {
    const driver = this.#driver;
    while (!this.#isAuditing) {
      await driver.rest(BROWSE_INTERVAL_MS);
      const { topic, partition, seen } = driver.pick(this.#followed);
      const known = seen.at(-1 - driver.below(Math.min(seen.length, BROWSE_DEPTH_RECORDS)));
      const offset = Math.max(0, (known?.offset ?? 0) - driver.below(8));
      const consumer = new Consumer({
        ...driver.client('bank-browser'),
        topics: [{ topic, partitions: [partition] }],
        from: { offset },
        maxPartitionBytes: driver.pick([1024, 2 ** 20]),
      });
      try {
        await this.#read(consumer, [this.#history.startPass(topic, partition, offset)], true);
      } catch (error) {
        // A deposed leader may not have got as far.
        if (!hasCode(error, 'OFFSET_OUT_OF_RANGE')) driver.tolerate(error, 'a browser of the bank');
      } finally {
        await consumer.close();
      }
    }
  }

  async #operate(): Promise<void> {
    for (;;) {
      await this.#driver.rest(OPERATOR_INTERVAL_MS);
      const transactionalId = this.#newestId;
      if (this.#isAuditing) return;
      if (!transactionalId) continue;
      try {
        await callCoordinator(this.#router, TRANSACTIONS_TOPIC, transactionalId, DataCalls.transactionAbort, {
          transactionalId,
        });
      } catch (error) {
        if (!hasCode(error, 'UNKNOWN_TRANSACTION', 'UNKNOWN_TOPIC'))
          this.#driver.tolerate(error, 'the operator');
      }
    }
  }

  /** It has an entry for every partition. Resolves with its name. */
  async #lastTransfer(): Promise<string> {
    const driver = this.#driver;
    const options = { ...driver.client('auditor'), transactionalId: 'auditor' };
    const shift = new Shift('auditor', options, driver, this.record);
    const postings = [...payment(ACCOUNTS, 1), ...loan('auditor', 1)];
    try {
      for (;;) {
        const { transfer, outcome } = await shift.transfer(postings, (entries, send) =>
          Promise.all(entries.map(send)),
        );
        if (outcome === 'committed') return transfer;
        await driver.sleep(RETRY_PAUSE_MS);
      }
    } finally {
      await shift.producer.close();
    }
  }

  #unread(transfer: string): string | undefined {
    const count = holdings(
      this.#followed.flatMap(({ seen }) => seen),
      transfer,
    );
    return count < LAST_TRANSFER_RECORDS ? `only ${count} records of ${transfer} have been read` : undefined;
  }
}

/** Each account's entry and statement, and the two sides of a loan. */
const LAST_TRANSFER_RECORDS = 2 * ACCOUNTS.length + 2;

function holdings(sightings: readonly Sighting[], transfer: string): number {
  return sightings.filter(({ entry }) => entry.transfer === transfer).length;
}

function sightingOf({ topic, partition, offset, value }: ConsumerRecord): Sighting {
  return { topic, partition, offset, entry: JSON.parse(String(value)) };
}
