import { fromWireError, TailraceError } from '@tailrace/errors';
import { violation } from '@tailrace/protocol';
import { DataCalls, type OffsetsAnswer, type OffsetsQuery, type ReplicaProgress } from '@tailrace/rpc';
import { type RetryOptions, worthRetrying } from './retry.js';
import type { Router } from './router.js';
import { leaderOf, type RoutedTopic } from './routes.js';

export interface OffsetLookup {
  readonly topic: string;
  readonly partition: number;
  readonly timestamp?: number | undefined;
  /** Accepts an end offset of -1 from a new leader that cannot give one yet. */
  readonly startOnly?: boolean | undefined;
}

export interface PartitionOffsets {
  readonly topic: string;
  readonly topicId: string;
  readonly partition: number;
  readonly startOffset: number;
  /** The high watermark. */
  readonly endOffset: number;
  /** No transaction before this offset is undecided. */
  readonly stableOffset: number;
  /** Given a timestamp: the first record at or after it, or the end offset when there is none. */
  readonly offsetAtTime: number | undefined;
  /** Of the leader that answered. */
  readonly leaderEpoch: number;
  /** How far each replica has synced. One that has not answered this leader is left out. */
  readonly replicas: readonly ReplicaProgress[];
}

export type OffsetsOutcome = PartitionOffsets | TailraceError;

/** The offsets of each partition, in order. It follows leaders, and fails if any partition does. */
export async function lookUpOffsets(
  router: Router,
  lookups: readonly OffsetLookup[],
  options: RetryOptions,
): Promise<PartitionOffsets[]> {
  const found: PartitionOffsets[] = new Array(lookups.length);
  let missing = lookups.map((lookup, index) => ({ ...lookup, index }));
  await router.retry(options, async (failures) => {
    const outcomes = await tryOffsets(router, missing, { refresh: failures > 0 });
    missing = missing.filter(({ index }, at) => {
      const outcome = outcomes[at];
      if (!outcome || outcome instanceof TailraceError) return true;
      found[index] = outcome;
      return false;
    });
    const errors = outcomes.filter((outcome) => outcome instanceof TailraceError);
    if (errors.length > 0) throw errors.find((error) => !worthRetrying(error)) ?? errors[0];
  });
  return found;
}

/**
 * One attempt, with one request to each leader. It gives each partition's offsets or its error, in order, and itself
 * fails only when a topic cannot be looked up. With `refresh` it does not trust cached routes.
 */
export async function tryOffsets(
  router: Router,
  lookups: readonly OffsetLookup[],
  { refresh = false } = {},
): Promise<OffsetsOutcome[]> {
  const names = [...new Set(lookups.map(({ topic }) => topic))];
  const routed = await Promise.all(
    names.map((name) => (refresh ? router.refreshTopic(name) : router.topic(name))),
  );
  const topics = new Map(routed.map((topic) => [topic.name, topic]));

  const outcomes: OffsetsOutcome[] = new Array(lookups.length);
  const byLeader = new Map<string, Question[]>();
  for (const [index, { topic: name, partition, timestamp, startOnly }] of lookups.entries()) {
    const topic = topics.get(name) as RoutedTopic;
    try {
      const { leader, leaderEpoch } = leaderOf(topic, partition);
      const questions = byLeader.get(leader) ?? [];
      questions.push({ index, topic: name, topicId: topic.id, partition, leaderEpoch, timestamp, startOnly });
      byLeader.set(leader, questions);
    } catch (error) {
      outcomes[index] = asOutcome(error);
    }
  }

  await Promise.all(
    [...byLeader].map(async ([leader, questions]) => {
      try {
        const { partitions } = await router.callLeader(leader, questions, DataCalls.offsets, {
          partitions: questions,
        });
        for (const [at, question] of questions.entries())
          outcomes[question.index] = outcomeOf(question, partitions[at]);
      } catch (error) {
        for (const { index } of questions) outcomes[index] = asOutcome(error);
      }
    }),
  );
  return outcomes;
}

interface Question extends OffsetsQuery {
  readonly index: number;
  readonly topic: string;
}

function outcomeOf(
  { topic, topicId, partition, leaderEpoch }: Question,
  answer: OffsetsAnswer | undefined,
): OffsetsOutcome {
  if (!answer) return violation('it left out a partition whose offsets were asked for');
  const { failure, startOffset, endOffset, stableOffset = endOffset, offsetAtTime, replicas } = answer;
  return failure
    ? fromWireError(failure)
    : {
        topic,
        topicId,
        partition,
        startOffset,
        endOffset,
        stableOffset,
        offsetAtTime,
        leaderEpoch,
        replicas,
      };
}

function asOutcome(error: unknown): TailraceError {
  if (error instanceof TailraceError) return error;
  throw error;
}
