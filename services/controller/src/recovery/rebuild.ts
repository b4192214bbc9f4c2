import { TailraceError } from '@tailrace/errors';
import {
  Broker,
  candidatesOf,
  minInSyncOf,
  Partition,
  RecoverClusterResponse,
  type Topic,
} from '@tailrace/rpc';
import { epochOnDisk, UNKNOWN_DIRECTORY } from '../brokers/registration.js';
import type { Registration } from '../metadata/change.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import { currentTermId, withNewTerm } from '../metadata/history.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { keyOf, someOf } from '../partitions/names.js';
import { disqualified, withoutLeader } from '../partitions/transitions.js';
import type { Offer } from './offers.js';
import { survivingAccess } from './surviving-access.js';
import { type SurvivingTopic, survivingTopics } from './surviving-topics.js';
import { clusterIdOf, type Witness, witnessesOf } from './witnesses.js';

// Past anything that a missing broker may have seen. Broker epochs must stay below 2^21, as producer ids derive from them.
const BROKER_EPOCH_MARGIN = 10_000;
const PARTITION_EPOCH_MARGIN = 100_000;
const VERSION_MARGIN = 1_000_000_000;

type Witnesses = ReadonlyMap<number, Witness>;

/** The store stays marked as behind until the change's last record, so an interrupted recovery can be run again. */
export function decideRecovery(
  state: ClusterState,
  offers: readonly Offer[],
  acceptDataLoss: boolean,
  authenticates = false,
): Decision<RecoverClusterResponse> {
  if (!state.cluster.behind) return { result: RecoverClusterResponse.create() };
  const id = clusterIdOf(state, offers);
  const witnesses = witnessesOf(state, offers, id);
  if (witnesses.size === 0) {
    throw new TailraceError(
      'NOT_ENOUGH_BROKERS',
      'No broker has reported what it holds. Start the brokers first.',
    );
  }
  const topics = survivingTopics(state, witnesses);
  const missingBrokerIds = missingBrokers(state, topics, witnesses);
  if (!acceptDataLoss) checkNothingIsMissing(topics, missingBrokerIds);
  const access = survivingAccess(state, [...witnesses.values()], acceptDataLoss || !authenticates);

  const partitions = topics.flatMap(({ topic, partitions }) =>
    partitions.map((record, number) =>
      raised(record ? withoutAbsentees(record, witnesses) : emptyPartition(topic, number, witnesses)),
    ),
  );
  const { brokers, registrations } = rebuildBrokers(state, witnesses, missingBrokerIds);
  const seen = Array.from(witnesses.values(), ({ broker }) => broker.seen?.version ?? 0);
  const version = Math.max(state.cluster.version, ...seen) + VERSION_MARGIN;
  const lastBrokerEpoch = Math.max(...brokers.map((broker) => broker.epoch));
  const keptIds = new Set(topics.map(({ topic }) => topic.id));
  return {
    change: {
      // With no earlier terms listed, every version that a broker has seen counts as part of the history.
      cluster: withNewTerm({ id, version, lastBrokerEpoch, terms: [] }, currentTermId(state.cluster)),
      brokers,
      registrations,
      access,
      topics: topics.map(({ topic }) => ({ topic, requestId: state.requestIdOf(topic.id) })),
      partitions,
      deletedTopics: Array.from(state.topics.values(), (view) => view.topic).filter(
        ({ id }) => !keptIds.has(id),
      ),
    },
    result: {
      recovered: true,
      brokerIds: [...witnesses.keys()],
      topicCount: topics.length,
      partitionCount: partitions.length,
      missingBrokerIds,
    },
  };
}

/** A live broker in a restored store counts too: it may hold topics that were created after the snapshot. */
function missingBrokers(
  state: ClusterState,
  topics: readonly SurvivingTopic[],
  witnesses: Witnesses,
): number[] {
  const ids = new Set(state.liveBrokers().map((broker) => broker.id));
  for (const record of topics.flatMap((topic) => topic.partitions)) {
    for (const { brokerId } of record?.replicas ?? []) ids.add(brokerId);
  }
  return [...ids].filter((id) => !witnesses.has(id)).sort((a, b) => a - b);
}

function checkNothingIsMissing(topics: readonly SurvivingTopic[], brokerIds: readonly number[]): void {
  const unheld = topics.flatMap(({ topic, partitions }) =>
    partitions.flatMap((record, number) => (record ? [] : [`${topic.name}/${number}`])),
  );
  if (brokerIds.length + unheld.length === 0) return;
  throw new TailraceError(
    'WOULD_LOSE_DATA',
    (brokerIds.length > 0
      ? `These brokers may hold newer records and have not reported: ${someOf(brokerIds)}. `
      : '') +
      (unheld.length > 0 ? `No broker that has reported holds ${someOf(unheld)}. ` : '') +
      'Start every broker and try again, or pass --accept-data-loss to go on without what is missing.',
  );
}

/** A witness without the replica has lost it. A missing leader is only relieved, and stays eligible. */
function withoutAbsentees(record: Partition, witnesses: Witnesses): Partition {
  const key = keyOf(record);
  const lacking = candidatesOf(record).filter((id) => witnesses.get(id)?.partitions.has(key) === false);
  // If all lack it, it was created too late for any to hear of it, or is gone for good. Either way it starts empty.
  const isHeld =
    lacking.length < candidatesOf(record).length ||
    [...witnesses.values()].some((each) => each.partitions.has(key));
  const rest = isHeld ? lacking.reduce(disqualified, record) : record;
  return witnesses.has(rest.leader) ? rest : withoutLeader(rest);
}

/** Repair then gives it the rest of its replicas. */
function emptyPartition(topic: Topic, partition: number, witnesses: Witnesses): Partition {
  const brokerId = [...witnesses.keys()][partition % witnesses.size] as number;
  return Partition.create({
    topicId: topic.id,
    partition,
    replicas: [{ brokerId, shard: 0 }],
    leader: brokerId,
    inSync: [brokerId],
    minInSync: minInSyncOf(topic.config, topic.replicaCount),
  });
}

function raised(partition: Partition): Partition {
  return {
    ...partition,
    leaderEpoch: partition.leaderEpoch + PARTITION_EPOCH_MARGIN,
    partitionEpoch: partition.partitionEpoch + PARTITION_EPOCH_MARGIN,
  };
}

/** No process has the epochs given here, so each broker registers again. */
function rebuildBrokers(state: ClusterState, witnesses: Witnesses, missingIds: readonly number[]) {
  const offered = Array.from(witnesses.values(), ({ broker }) => broker.previousEpoch);
  let epoch = Math.max(state.cluster.lastBrokerEpoch, ...offered) + BROKER_EPOCH_MARGIN;
  const brokers: Broker[] = [];
  const registrations: Registration[] = [];
  for (const id of new Set([...witnesses.keys(), ...missingIds, ...state.brokers.keys()])) {
    const known = state.brokers.get(id) ?? Broker.create({ id, directoryId: UNKNOWN_DIRECTORY });
    const offer = witnesses.get(id)?.broker;
    const { directoryId, rack, shards } = offer ?? known;
    brokers.push({ ...known, directoryId, rack, shards, epoch: ++epoch, live: false, stopped: false });
    // Without this, a missing broker's replicas are unsure when it returns.
    if (!offer) continue;
    const expected = directoryId === known.directoryId ? epochOnDisk(state, known) : 0;
    registrations.push({ brokerId: id, epoch, previousEpoch: Math.max(offer.previousEpoch, expected) });
  }
  return { brokers, registrations };
}
