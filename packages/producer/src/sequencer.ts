import { invariant } from '@tailrace/errors';
import { advanceSequence, makeTransactional, sealBatch } from '@tailrace/records';
import type { TransactionalProducer } from '@tailrace/rpc';

const MAX_EPOCH = 2 ** 15 - 1;
const SEQUENCE_RANGE = 2 ** 31;

/** The producer id that partitions take up when they need one. While there is none, connections ask for one. */
export interface ProducerIdSlot {
  current: number | undefined;
}

/** A running transaction, as the partitions see it. */
export interface TransactionScope {
  /** Nothing is sent until it has this. */
  readonly producer: TransactionalProducer | undefined;
  /** Whether a broker may have heard of it. */
  hasSent: boolean;
  /** It can no longer commit. */
  fail(cause: unknown): void;
}

/** Numbers one partition's batches, so that the broker can tell a retry from a new batch and notice a gap. */
export class Sequencer {
  readonly #slot: ProducerIdSlot;
  #producerId: number | undefined;
  #epoch = 0;
  #nextSequence = 0;
  /** That of the latest batch. */
  #transaction: TransactionScope | undefined;

  constructor(slot: ProducerIdSlot) {
    this.#slot = slot;
  }

  seal(batch: Buffer, recordCount: number): void {
    this.#producerId ??= this.#slot.current;
    invariant(this.#producerId !== undefined, 'batches are taken only while there is a producer id');
    sealBatch(batch, this.#producerId, this.#epoch, this.#nextSequence);
    this.#nextSequence = advanceSequence(this.#nextSequence, recordCount);
  }

  /** Each transaction has an epoch of its own, in which sequences start at 0. */
  sealIn(transaction: TransactionScope, batch: Buffer, recordCount: number): void {
    const { producer } = transaction;
    invariant(producer, 'batches are taken only once their transaction has an epoch');
    if (transaction !== this.#transaction) this.#nextSequence = 0;
    this.#transaction = transaction;
    transaction.hasSent = true;
    makeTransactional(batch);
    sealBatch(batch, producer.producerId, producer.epoch, this.#nextSequence);
    this.#nextSequence = advanceSequence(this.#nextSequence, recordCount);
  }

  hasSealedIn(transaction: TransactionScope): boolean {
    return this.#transaction === transaction;
  }

  /** Takes back the numbers of the latest batch, which no broker has or will get. */
  rewind(recordCount: number): void {
    this.#nextSequence = advanceSequence(this.#nextSequence, SEQUENCE_RANGE - recordCount);
  }

  /** Starts again at sequence 0, under an epoch or id that the partition has not seen. A transaction cannot. */
  restart(): void {
    if (this.#producerId === undefined) return;
    this.#nextSequence = 0;
    if (++this.#epoch <= MAX_EPOCH) return;
    if (this.#slot.current === this.#producerId) this.#slot.current = undefined;
    this.#producerId = undefined;
    this.#epoch = 0;
  }
}
