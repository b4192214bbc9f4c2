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
      if (!live.has(leader))
        return partitions.map((each) => partitionOf(each, false, whyOffline(each, live)));
      const answer = await askLeader(router, clock, topic, leader, partitions);
      return partitions.map((partition, index) =>
        partitionOf(partition, true, answer instanceof Error ? answer : present(answer[index])),
      );
    }),
  );
  return descriptionOf(
    response,
    described.flat().sort((a, b) => a.partition - b.partition),
  );
}

function whyOffline({ inSync, eligible }: Partition, live: ReadonlySet<number>): TailraceError {
  const reasons = [...inSync, ...eligible].filter((id) => !live.has(id)).map((id) => `Broker ${id} is down.`);
  return new TailraceError('UNAVAILABLE', reasons.join(' ') || 'The partition has no leader.');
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
