import { TailraceError } from '@tailrace/errors';
import type { Acks } from '@tailrace/protocol';
import {
  BATCH_HEADER_BYTES,
  BatchField,
  readBatchHeader,
  TRANSACTIONAL_BIT,
  validateBatch,
} from '@tailrace/records';
import type { TransactionalProducer } from '@tailrace/rpc';
import type { Leader } from '../core/leader.js';
import type { Transactions } from './transactions.js';

/** A real request has one, or two just after an abort. Batches of any further epoch are told to try again. */
const MAX_EPOCHS_PER_REQUEST = 4;

export interface AdmissionTerms {
  readonly transactionalId: string | undefined;
  readonly acks: Acks | undefined;
  /** The producer has added its partitions itself. */
  readonly onlyChecks: boolean;
}

export interface Candidate {
  readonly leader: Leader;
  readonly batch: Buffer;
}

/** What the coordinator was asked about one epoch of the producer, and the serial or refusal that it gave. */
interface Question {
  readonly producer: TransactionalProducer;
  readonly leaders: Set<Leader>;
  answer?: number | TailraceError;
}

/**
 * Lets one produce request's transactional batches into a log only where a marker is sure to follow them. Otherwise a
 * late batch would open a transaction that nobody ends.
 */
export class Admission {
  /** Set while the coordinator is being asked. No batch of the request may be taken until then. */
  pending: Promise<void> | undefined;
  readonly #terms: AdmissionTerms;
  readonly #questions: Question[] = [];

  constructor(transactions: Transactions, terms: AdmissionTerms, candidates: Iterable<Candidate>) {
    this.#terms = terms;
    const { transactionalId, acks } = terms;
    if (!transactionalId || acks !== 'all') return;
    for (const candidate of candidates) this.#note(transactionalId, candidate);
    if (this.#questions.length > 0) this.pending = this.#askAll(transactions);
  }

  /** Throws unless the batch may be appended now. */
  check(leader: Leader, batch: Buffer): void {
    if (!isTransactional(batch)) return;
    const { transactionalId, acks } = this.#terms;
    if (!transactionalId || acks !== 'all') {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        "A transaction's batches are sent with its transactional id, and with acks set to all.",
      );
    }
    const { transactions, producers } = leader.log;
    const { producerId, producerEpoch } = readBatchHeader(batch);
    if (transactions.openOf(producerId)?.epoch === producerEpoch) return;

    const question = this.#questionOf(producerId, producerEpoch);
    const answer = question?.leaders.has(leader) ? question.answer : undefined;
    if (answer instanceof TailraceError) throw answer;
    if (answer !== undefined && !transactions.hasEnded(producerId, answer)) return;
    // These name the cause better, where they apply.
    producers.check(validateBatch(batch), true);
    throw answer === undefined
      ? new TailraceError('UNAVAILABLE', `The transaction has yet to be begun in ${leader.replica.name}.`)
      : new TailraceError('INVALID_TRANSACTION_STATE', 'The transaction ended before its batch arrived.');
  }

  #note(transactionalId: string, { leader, batch }: Candidate): void {
    if (!isTransactional(batch)) return;
    const { producerId, producerEpoch: epoch } = readBatchHeader(batch);
    if (!Number.isSafeInteger(producerId) || producerId < 0) return;
    if (leader.log.transactions.openOf(producerId)?.epoch === epoch) return;
    const question = this.#questionOf(producerId, epoch);
    if (question) question.leaders.add(leader);
    else if (this.#questions.length < MAX_EPOCHS_PER_REQUEST)
      this.#questions.push({ producer: { transactionalId, producerId, epoch }, leaders: new Set([leader]) });
  }

  #questionOf(producerId: number, epoch: number): Question | undefined {
    return this.#questions.find(
      ({ producer }) => producer.producerId === producerId && producer.epoch === epoch,
    );
  }

  async #askAll(transactions: Transactions): Promise<void> {
    const { onlyChecks } = this.#terms;
    const ask = async (question: Question) => {
      const { producer, leaders } = question;
      const partitions = Array.from(leaders, ({ state: { topicId, partition } }) => ({ topicId, partition }));
      try {
        question.answer = (
          await transactions.askToEnlist({ producer, partitions, groups: [], onlyChecks })
        ).serial;
      } catch (error) {
        if (!(error instanceof TailraceError)) throw error;
        question.answer = error;
      }
    };
    await Promise.all(this.#questions.map(ask));
    this.pending = undefined;
  }
}

function isTransactional(batch: Buffer): boolean {
  return (
    batch.length >= BATCH_HEADER_BYTES && (batch.readInt16BE(BatchField.attributes) & TRANSACTIONAL_BIT) !== 0
  );
}
