import { type OffsetsOutcome, type Router, tryOffsets, worthRetrying } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import type { DescribeTopicResponse, Partition, Topic } from '@tailrace/rpc';
import { descriptionOf, partitionOf, present, type TopicDescription } from './descriptions.js';

/** Long enough for news of a restart to reach every broker. */
const RETRY_FOR_MS = 500;
const LEADER_WAIT_MS = 5_000;

/** Asks each leader apart, so that one that is down or frozen costs only its own partitions their offsets. */
export async function withOffsets(
  router: Router,
  clock: Clock,
  response: DescribeTopicResponse,
): Promise<TopicDescription> {
  const topic = present(response.topic);
  const live = new Set(response.liveBrokerIds);
  const byLeader = new Map<number, Partition[]>();
  for (const partition of response.partitions) {
    const led = byLeader.get(partition.leader) ?? [];
    led.push(partition);
    byLeader.set(partition.leader, led);
  }

  const described = await Promise.all(
    Array.from(byLeader, async ([leader, partitions]) => {
      const answer = live.has(leader)
        ? await askLeader(router, clock, topic, leader, partitions)
        : new TailraceError(
            'UNAVAILABLE',
            leader < 0 ? 'The partition has no leader.' : `Broker ${leader} is down.`,
          );
      return partitions.map((partition, index) =>
        partitionOf(partition, live.has(leader), answer instanceof Error ? answer : present(answer[index])),
      );
    }),
  );
  return descriptionOf(
    response,
    described.flat().sort((a, b) => a.partition - b.partition),
  );
}

async function askLeader(
  router: Router,
  clock: Clock,
  topic: Topic,
  leader: number,
  partitions: readonly Partition[],
): Promise<OffsetsOutcome[] | TailraceError> {
  const lookups = partitions.map(({ partition }) => ({ topic: topic.name, partition }));
  const patience = new AbortController();
  const timer = clock.after(LEADER_WAIT_MS, () =>
    patience.abort(
      new TailraceError('TIMEOUT', `Broker ${leader} gave no offsets within ${LEADER_WAIT_MS} ms.`),
    ),
  );
  let outcomes: OffsetsOutcome[] | undefined;
  try {
    return await router.retry({ timeoutMs: RETRY_FOR_MS, signal: patience.signal }, async () => {
      outcomes = await tryOffsets(router, lookups, { refresh: true });
      const passing = outcomes.find(worthRetrying);
      if (passing) throw passing;
      return outcomes;
    });
  } catch (error) {
    if (!(error instanceof TailraceError) || error.code === 'CLOSED') throw error;
    return outcomes ?? error;
  } finally {
    timer.cancel();
  }
}
