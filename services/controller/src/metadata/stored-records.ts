import { unknownFormat } from '@tailrace/errors';
import type { Broker, Partition } from '@tailrace/rpc';
import { accessEntries, loadAccess } from '../access/access-records.js';
import type { Operation } from '../store/metadata-store.js';
import { damaged } from '../store/store-errors.js';
import type { Change, ClusterRecord, Registration, Tombstone, TopicRecord } from './change.js';
import { ClusterState } from './cluster-state.js';
import { withNewTerm } from './history.js';

// Keys:  cluster   brokers/<id>   topics/<id>   partitions/<topic id>/<number>   tombstones/<topic id>
//        registrations/<broker id>   users/<digest>   acls/<digest>   quotas/<digest>   decoy-secret
// Each value is the JSON of [format version, record].
export const FORMAT_VERSION = 1;

const PARTITIONS_BETWEEN_PAUSES = 5_000;

const CLUSTER_KEY = 'cluster';
const topicKey = (topicId: string) => `topics/${topicId}`;
const partitionKey = (topicId: string, partition: number) => `partitions/${topicId}/${partition}`;

function put(key: string, record: object): Operation {
  return { key, value: JSON.stringify([FORMAT_VERSION, record]) };
}

/**
 * A crash may leave any prefix of these, and the order makes every prefix a sound state:
 *
 * - The cluster record is last, so a backup made in the middle of a change does not claim to hold its version. A crash
 *   ends the term, so no term gives out a version twice.
 * - A new topic exists from its topic record on, which follows all its partitions.
 * - A broker's new run exists only after its partitions have taken account of it.
 * - Each partition's record is sound whichever of the others are stored.
 * - A topic is deleted from its tombstone on. The removals after that only free space.
 */
export function operationsOf(cluster: ClusterRecord, change: Change): Operation[] {
  const { brokers = [], topics = [], partitions = [], deletedTopics = [], tombstones = [] } = change;
  return [
    ...partitions.map((partition) => put(partitionKey(partition.topicId, partition.partition), partition)),
    ...topics.map((record) => put(topicKey(record.topic.id), record)),
    ...(change.registrations ?? []).map((each) => put(`registrations/${each.brokerId}`, each)),
    ...brokers.map((broker) => put(`brokers/${broker.id}`, broker)),
    ...(change.removedBrokerIds ?? []).flatMap((id) => [
      { key: `brokers/${id}` },
      { key: `registrations/${id}` },
    ]),
    ...tombstones.map((tombstone) => {
      const key = `tombstones/${tombstone.topicId}`;
      return tombstone.holders.length > 0 ? put(key, tombstone) : { key };
    }),
    ...deletedTopics.flatMap(({ id, partitionCount }) => [
      { key: topicKey(id) },
      ...Array.from({ length: partitionCount }, (_, partition) => ({ key: partitionKey(id, partition) })),
    ]),
    ...(change.access ? accessEntries(change.access) : []).map(({ key, record }) =>
      record ? put(key, record) : { key },
    ),
    put(CLUSTER_KEY, cluster),
  ];
}

export interface LoadedState {
  readonly state: ClusterState;
  /** To be written before any change: they clear what an interrupted one left behind, and record the new term. */
  readonly repairs: readonly Operation[];
}

/**
 * Uses up `entries`. A new cluster takes the id of its first term. It calls `pause` now and then, so that a large
 * cluster does not hold up lease renewals.
 */
export async function loadState(
  entries: Map<string, string>,
  termId: string,
  pause: () => Promise<void>,
): Promise<LoadedState> {
  if (entries.size === 0) {
    const cluster = withNewTerm({ id: termId, version: 0, lastBrokerEpoch: 0, terms: [] }, termId);
    return { state: new ClusterState(cluster), repairs: operationsOf(cluster, {}) };
  }

  const take = <T>(key: string): T => {
    const record = decode(key, entries.get(key));
    entries.delete(key);
    return record as T;
  };
  const keysUnder = (prefix: string) => [...entries.keys()].filter((key) => key.startsWith(prefix));

  const stored = take<ClusterRecord>(CLUSTER_KEY);
  const brokers = keysUnder('brokers/').map(take<Broker>);
  const registrations = keysUnder('registrations/').map(take<Registration>);
  const lastBrokerEpoch = Math.max(stored.lastBrokerEpoch, ...brokers.map((broker) => broker.epoch));
  const cluster = withNewTerm({ ...stored, lastBrokerEpoch }, termId);
  const tombstones = keysUnder('tombstones/').map(take<Tombstone>);
  const deletedKeys = new Set(tombstones.map(({ topicId }) => topicKey(topicId)));
  const access = loadAccess(<T>(prefix: string) => keysUnder(prefix).map(take<T>));
  const state = new ClusterState(cluster, { brokers, registrations, tombstones, access });
  let partitionCount = 0;
  for (const key of keysUnder('topics/')) {
    if (deletedKeys.has(key)) continue;
    const record = take<TopicRecord>(key);
    const partitions: Partition[] = [];
    for (let number = 0; number < record.topic.partitionCount; number++) {
      partitions.push(take(partitionKey(record.topic.id, number)));
      if (++partitionCount % PARTITIONS_BETWEEN_PAUSES === 0) await pause();
    }
    state.apply(cluster, { topics: [record], partitions });
  }
  const leftovers = [...keysUnder('topics/'), ...keysUnder('partitions/')].map((key) => ({ key }));
  return { state, repairs: [...leftovers, ...operationsOf(cluster, {})] };
}

function decode(key: string, value: string | undefined): unknown {
  const what = `the record ${JSON.stringify(key)}`;
  if (value === undefined) throw damaged(what, 'is missing');
  let version: unknown;
  let record: unknown;
  try {
    [version, record] = JSON.parse(value);
  } catch {
    throw damaged(what, 'cannot be read');
  }
  if (typeof version !== 'number' || !record) throw damaged(what, 'cannot be read');
  if (version !== FORMAT_VERSION)
    throw unknownFormat(`In the cluster's metadata, ${what}`, version, FORMAT_VERSION);
  return record;
}
