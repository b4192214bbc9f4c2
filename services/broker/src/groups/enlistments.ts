import { TailraceError } from '@tailrace/errors';
import { isSerialAfter, type Marker, NO_SERIAL } from '@tailrace/records';
import {
  quote,
  type TransactionalProducer,
  type TransactionEnlistRequest,
  type TransactionEnlistResponse,
} from '@tailrace/rpc';
import { setOrDelete } from '../core/maps.js';
import type { Store } from './offsets.js';
import { pendingStore } from './transactions.js';

/** Reaches the transaction's coordinator wherever it is, for a bounded time. */
export type AskToEnlist = (request: TransactionEnlistRequest) => Promise<TransactionEnlistResponse>;

/** A group's part in a producer's open transaction. */
export interface Enlistment {
  readonly group: string;
  readonly producer: TransactionalProducer;
  /** The producer has enlisted the group for itself. */
  readonly onlyChecks: boolean;
}

interface Question {
  /** The latest that has arrived since it was asked. */
  endedSerial: number | undefined;
}

/**
 * One coordinator's questions to those of transactions. A marker can overtake an answer, and an offset that became
 * pending after its marker would stay so for ever.
 */
export class Enlistments {
  readonly #askToEnlist: AskToEnlist;
  /** By `keyOf`. */
  readonly #unanswered = new Map<string, Set<Question>>();

  constructor(askToEnlist: AskToEnlist) {
    this.#askToEnlist = askToEnlist;
  }

  /** The store that `write` is given is good only until it returns. */
  async enlist<Reply>(
    { group, producer, onlyChecks }: Enlistment,
    write: (store: Store) => Promise<Reply>,
  ): Promise<Reply> {
    const key = keyOf(group, producer.producerId);
    const question: Question = { endedSerial: undefined };
    const questions = this.#unanswered.get(key) ?? new Set();
    this.#unanswered.set(key, questions.add(question));
    try {
      const { serial } = await this.#askToEnlist({ producer, partitions: [], groups: [group], onlyChecks });
      if (isOpen(question, serial)) return write(pendingStore(producer.producerId, serial));
      throw new TailraceError(
        'TRANSACTION_ENDING',
        `The transaction of ${quote(producer.transactionalId)} ended before these offsets were written.`,
      );
    } finally {
      questions.delete(question);
      setOrDelete(this.#unanswered, key, questions.size > 0 ? questions : undefined);
    }
  }

  noteMarker(group: string, { producerId, serial }: Marker): void {
    if (serial === NO_SERIAL) return;
    for (const question of this.#unanswered.get(keyOf(group, producerId)) ?? [])
      if (isOpen(question, serial)) question.endedSerial = serial;
  }
}

function isOpen({ endedSerial }: Question, serial: number): boolean {
  return endedSerial === undefined || isSerialAfter(serial, endedSerial);
}

function keyOf(group: string, producerId: number): string {
  return `${producerId} ${group}`;
}
