import { hasCode, TailraceError } from '@tailrace/errors';
import { Producer, type ProducerOptions } from '@tailrace/producer';
import type { Driver } from '../driver.js';
import { Violation } from '../violation.js';
import { BALANCES, type BankEvent, type Entry, LEDGER, type Outcome } from './events.js';

export type Report = (event: BankEvent) => void;
export type Posting = Omit<Entry, 'transfer' | 'index'>;
/** Sends the entries, and throws `ChangeOfMind` to abort. */
export type Script = (entries: readonly Entry[], send: (entry: Entry) => Promise<void>) => Promise<unknown>;

export class ChangeOfMind extends Error {}

/** One producer's time with a transactional id. It reports all it does. */
export class Shift {
  readonly producer: Producer;
  readonly #name: string;
  readonly #driver: Driver;
  readonly #report: Report;
  #transferCount = 0;
  #hasWritten = false;

  constructor(
    name: string,
    options: ProducerOptions & { transactionalId: string },
    driver: Driver,
    report: Report,
  ) {
    this.#name = name;
    this.#driver = driver;
    this.#report = report;
    report({ type: 'opened', producer: name, transactionalId: options.transactionalId });
    this.producer = new Producer(options);
  }

  async transfer(
    postings: readonly Posting[],
    script: Script,
  ): Promise<{ transfer: string; outcome: Outcome }> {
    const transfer = `${this.#name}#${++this.#transferCount}`;
    const entries = postings.map((posting, index) => ({ transfer, index, ...posting }));
    this.#report({ type: 'begun', producer: this.#name, transfer, entries });
    const outcome = await this.producer
      .transaction(async (tx) => {
        await script(entries, async (entry) => {
          const { topic, partition, account } = entry;
          await tx.send({ topic, partition, key: account, value: JSON.stringify(entry) });
          if (!this.#hasWritten) this.#report({ type: 'written', producer: this.#name });
          this.#hasWritten = true;
        });
        this.#report({ type: 'committing', transfer });
      })
      .then(
        () => 'committed' as const,
        (error) => this.#outcomeOf(error),
      );
    this.#report({ type: 'ended', transfer, outcome });
    return { transfer, outcome };
  }

  #outcomeOf(error: unknown): Outcome {
    if (error instanceof ChangeOfMind) return 'aborted';
    if (hasCode(error, 'COMMIT_UNKNOWN')) return 'unknown';
    if (hasCode(error, 'PRODUCER_FENCED')) return 'fenced';
    if (!(error instanceof TailraceError))
      throw new Violation('unexpected error', this.#name, { cause: error });
    if (!hasCode(error, 'TRANSACTION_ABORTED')) this.#driver.tolerate(error, this.#name);
    return 'failed';
  }
}

/** Moves the amount from the first account to each of the others. */
export function payment([payer, ...payees]: readonly number[], amount: number): Posting[] {
  const posting = (account: number, change: number) => ({
    topic: LEDGER.topic,
    partition: account % LEDGER.partitions,
    account: String(account),
    amount: change,
  });
  return [
    posting(payer as number, -amount * payees.length),
    ...payees.map((payee) => posting(payee, amount)),
  ];
}

/** Sets what is lent under a name, and what is owed, in different partitions. */
export function loan(name: string, amount: number): Posting[] {
  return [
    { topic: BALANCES.topic, partition: 0, account: `${name} lent`, amount },
    { topic: BALANCES.topic, partition: 1, account: `${name} owed`, amount: -amount },
  ];
}
