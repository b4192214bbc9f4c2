import type { Partition, Topic } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { keyOf } from '../partitions/names.js';
import { Newest, type Witness } from './witnesses.js';

export interface SurvivingTopic {
  readonly topic: Topic;
  /** In partition order. Undefined where neither a witness nor the store has a record. */
  readonly partitions: readonly (Partition | undefined)[];
}

/**
 * The newest record of each topic and partition that still existed when the store was lost. A topic that is left out
 * gets no tombstone, so a wrong guess destroys nothing: brokers set its folders aside.
 */
export function survivingTopics(
  state: ClusterState,
  witnesses: ReadonlyMap<number, Witness>,
): SurvivingTopic[] {
  const topics = new Newest<Topic>();
  const records = new Newest<Partition>();
  for (const witness of witnesses.values()) {
    for (const [id, { topic, version }] of witness.topics)
      topics.consider(id, topic, witness.isAhead, version);
    for (const [key, each] of witness.partitions)
      records.consider(key, each, witness.isAhead, each.partitionEpoch);
  }
  // The store's records may be newer than those of a broker that had long been down.
  for (const { topic, partitions } of state.topics.values()) {
    topics.consider(topic.id, topic, false, -1);
    for (const each of partitions) records.consider(keyOf(each), each, false, each.partitionEpoch);
  }

  // Of two topics with one name, the older was deleted.
  const byName = new Newest<SurvivingTopic>();
  for (const { value: topic, isAhead, rank } of topics.entries()) {
    if (state.tombstones.has(topic.id)) continue;
    const partitions: (Partition | undefined)[] = [];
    for (;;) {
      const record = records.get(keyOf({ topicId: topic.id, partition: partitions.length }));
      if (!record && partitions.length >= topic.partitionCount) break;
      partitions.push(record);
    }
    const survivor = { topic: { ...topic, partitionCount: partitions.length }, partitions };
    if (!wasDeleted(survivor, witnesses)) byName.consider(topic.name, survivor, isAhead, rank);
  }
  return Array.from(byName.entries(), (entry) => entry.value);
}

/** A broker that should hold the topic does not, and has seen more than every broker that does. */
function wasDeleted({ topic, partitions }: SurvivingTopic, witnesses: ReadonlyMap<number, Witness>): boolean {
  const holders = [...witnesses.values()].filter((witness) => witness.topics.has(topic.id));
  const replicaIds = new Set(
    partitions.flatMap((each) => each?.replicas.map(({ brokerId }) => brokerId) ?? []),
  );
  const expected = [...replicaIds].map((id) => witnesses.get(id));
  // It may instead have moved to a broker that is missing, so a missing one keeps it.
  if (expected.includes(undefined)) return false;
  // One that a move was taking it away from may have seen that move finish.
  const staying = partitions.flatMap((each) =>
    each?.target.length ? each.target : (each?.replicas.map(({ brokerId }) => brokerId) ?? []),
  );
  return [...new Set(staying)]
    .map((id) => witnesses.get(id))
    .some((witness) => witness && holders.every((holder) => hasSeenMore(witness, holder)));
}

function hasSeenMore(a: Witness, b: Witness): boolean {
  return a.isAhead && (!b.isAhead || (a.broker.seen?.version ?? 0) > (b.broker.seen?.version ?? 0));
}
