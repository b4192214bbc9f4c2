import { kafkaErrorName, type RequestOf, type ResponseInput } from '@tailrace/kafka-protocol';
import type { Timer } from '@tailrace/platform';
import type { Acks } from '@tailrace/protocol';
import { BATCH_HEADER_BYTES, readBatchHeader } from '@tailrace/records';
import { isInternalTopic } from '@tailrace/rpc';
import { Intake, type IntakeStep } from '../../core/intake.js';
import type { Appended, Leader } from '../../core/leader.js';
import type { Settle } from '../../core/waiters.js';
import { Admission, type AdmissionTerms, type Candidate } from '../../transactions/admission.js';
import { failure, isFailure, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { findLeader, LeaderHints, PARTITION_ERRORS, type TopicRef } from './leaders.js';
import {
  admissionErrors,
  admitBatch,
  explainRefusal,
  FIRST_ENLISTING_VERSION,
  requireNoOffset,
} from './produced-batch.js';
import { keyOfPartition, type RefusedBatches } from './refused-batches.js';

type Response = ResponseInput<'Produce'>;
type Context = Pick<RequestContext, 'core' | 'guard' | 'listener' | 'version'>;

const FIRST_TOPIC_ID_VERSION = 13;
const NO_BATCH = Buffer.alloc(0);
const ACKS = new Map<number, Acks>([
  [-1, 'all'],
  [0, 'none'],
  [1, 'leader'],
]);

const BAD_ACKS = failure('INVALID_REQUIRED_ACKS', 'acks must be all (-1), 0 or 1.');
const INTERNAL_TOPIC = failure('INVALID_TOPIC_EXCEPTION', 'Only brokers write to an internal topic.');
const TRANSACTION_REFUSED = failure(
  'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  'The user lacks the right write on the transactional id.',
);
const TIMED_OUT = failure(
  'REQUEST_TIMED_OUT',
  'The followers did not take the batch in time. It may still commit.',
);

type Outcome = { readonly baseOffset: number; readonly logStartOffset: number } | KafkaFailure;

interface Entry {
  readonly topic: TopicRef;
  readonly index: number;
  /** Let go once it has been taken, since it is a view of the whole request. */
  batch: Buffer;
  outcome: Outcome | undefined;
}

/** One produce request, from its batches' way into the logs to its response. */
export class Production {
  readonly #context: Context;
  readonly #refused: RefusedBatches;
  readonly #timeoutMs: number;
  readonly #terms: AdmissionTerms;
  readonly #admission: Admission;
  readonly #intake: Intake<Entry, Entry>;
  /** Each settles an entry that waits for followers. */
  readonly #replicating = new Set<(outcome: KafkaFailure) => void>();
  #timer: Timer | undefined;

  constructor(
    request: RequestOf<'Produce'>,
    context: Context,
    refused: RefusedBatches,
    onDone: (response: Response) => void,
  ) {
    this.#context = context;
    this.#refused = refused;
    this.#timeoutMs = request.timeoutMs;
    const topics = request.topicData.map(({ name, topicId, partitionData }) => {
      const topic = { name, id: context.version >= FIRST_TOPIC_ID_VERSION ? topicId : undefined };
      const entries = partitionData.map(
        ({ index, records }): Entry => ({ topic, index, batch: records ?? NO_BATCH, outcome: undefined }),
      );
      return { name, topicId, entries };
    });
    const entries = topics.flatMap((topic) => topic.entries);
    this.#terms = {
      transactionalId: request.transactionalId ?? undefined,
      acks: ACKS.get(request.acks),
      onlyChecks: context.version < FIRST_ENLISTING_VERSION,
    };
    this.#admission = new Admission(context.core.transactions, this.#terms, this.#candidates(entries));
    this.#intake = new Intake(
      entries,
      this.#take,
      () => {
        this.#timer?.cancel();
        const hints = new LeaderHints(context.core, context.listener);
        const responses = topics.map(({ name, topicId, entries }) => ({
          name,
          topicId,
          partitionResponses: entries.map((entry) => {
            const { topic, index } = entry;
            const outcome = entry.outcome as Outcome;
            if (!isFailure(outcome)) return { index, ...outcome };
            context.core.tallies.noteError(kafkaErrorName(outcome.errorCode) as string);
            return { index, baseOffset: -1, ...outcome, ...hints.after(outcome, topic, index) };
          }),
        }));
        onDone({ responses, nodeEndpoints: hints.nodeEndpoints });
      },
      this.#admission,
    );
  }

  get pending(): Promise<void> | undefined {
    return this.#intake.pending;
  }

  /** As `Intake.advance`. */
  advance(hasTime: () => boolean): boolean {
    if (!this.#intake.advance(hasTime)) return false;
    // As in Kafka, the timeout bounds the wait for followers, and not for this broker's own disk.
    if (this.#replicating.size > 0) {
      this.#timer = this.#context.core.clock.after(Math.max(0, this.#timeoutMs), () => {
        for (const settle of this.#replicating) settle(TIMED_OUT);
      });
    }
    return true;
  }

  *#candidates(entries: readonly Entry[]): Generator<Candidate> {
    for (const { topic, index, batch } of entries) {
      const leader = this.#leaderFor(topic, index);
      if (!isFailure(leader)) yield { leader, batch };
    }
  }

  #leaderFor(topic: TopicRef, index: number): Leader | KafkaFailure {
    const { transactionalId } = this.#terms;
    if (transactionalId && !this.#context.guard.may('transact', transactionalId)) return TRANSACTION_REFUSED;
    const leader = findLeader(this.#context, 'produce', topic, index);
    return !isFailure(leader) && isInternalTopic(leader.log.name.topic) ? INTERNAL_TOPIC : leader;
  }

  readonly #take: IntakeStep<Entry, Entry> = (entry, onSettled) => {
    const { topic, index, batch } = entry;
    if (this.#context.core.store.mustWait(batch.length)) return undefined;
    entry.batch = NO_BATCH;
    const settle = (outcome: Outcome) => {
      entry.outcome = outcome;
      onSettled();
    };
    const partition = keyOfPartition(topic, index);
    const header = batch.length < BATCH_HEADER_BYTES ? undefined : readBatchHeader(batch);
    const resumes = header !== undefined && !this.#refused.isBehindOne(partition, header);
    const refusal = this.#append(entry, batch, resumes, settle);
    if (!refusal) this.#refused.noteTaken(partition);
    else {
      if (header) this.#refused.noteRefused(partition, header);
      settle(refusal);
    }
    return entry;
  };

  #append(
    { topic, index }: Entry,
    batch: Buffer,
    resumes: boolean,
    settle: (outcome: Outcome) => void,
  ): KafkaFailure | undefined {
    const { version } = this.#context;
    const { acks } = this.#terms;
    if (!acks) return BAD_ACKS;
    const leader = this.#leaderFor(topic, index);
    if (isFailure(leader)) return leader;
    const refusal = admitBatch(batch, version, this.#terms) ?? this.#refusalOfTransaction(leader, batch);
    if (refusal) return refusal;
    try {
      requireNoOffset(batch);
      this.#awaitAcks(leader, leader.append(batch, acks, resumes), acks, settle);
      return undefined;
    } catch (error) {
      return explainRefusal(error, batch, leader.log.startOffset);
    }
  }

  #refusalOfTransaction(leader: Leader, batch: Buffer): KafkaFailure | undefined {
    try {
      this.#admission.check(leader, batch);
      return undefined;
    } catch (error) {
      return kafkaFailure(error, admissionErrors(this.#context.version));
    }
  }

  #awaitAcks(
    leader: Leader,
    { baseOffset, endOffset }: Appended,
    acks: Acks,
    settle: (outcome: Outcome) => void,
  ): void {
    let isSettled = false;
    const settleOnce = (outcome: Outcome) => {
      if (isSettled) return;
      isSettled = true;
      this.#replicating.delete(settleOnce);
      settle(outcome);
    };
    if (acks === 'all' && leader.followers.length > 0) this.#replicating.add(settleOnce);
    const onAcknowledged: Settle = (error) =>
      settleOnce(
        error
          ? kafkaFailure(error, PARTITION_ERRORS)
          : { baseOffset, logStartOffset: leader.log.startOffset },
      );
    leader.whenAcknowledged({ endOffset, settle: onAcknowledged }, acks);
  }
}

/** About what a request's response holds in memory, in partitions and characters of topic names. */
export function weightOf({ topicData }: RequestOf<'Produce'>): number {
  return topicData.reduce((sum, { name, partitionData }) => sum + 1 + name.length + partitionData.length, 0);
}

export function firstFailure({ responses }: Response): string | undefined {
  const results = responses.flatMap(({ partitionResponses }) => partitionResponses);
  return results.find(({ errorMessage }) => errorMessage)?.errorMessage ?? undefined;
}
