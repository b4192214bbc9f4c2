import { TailraceError } from '@tailrace/errors';
import {
  type AbandonShardRequest,
  type Broker,
  candidatesOf,
  isCandidate,
  type Partition,
  type RegisterRequest,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { Draft } from '../metadata/draft.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { settleAll } from '../partitions/election.js';
import { namesOf } from '../partitions/names.js';
import type { ReplicaEnds } from '../partitions/replica-ends.js';
import { disqualified, revised, withLeader, withUnsure } from '../partitions/transitions.js';

/** Of a broker that was missing when the cluster was recovered. */
export const UNKNOWN_DIRECTORY = '';

export interface RegistrationContext {
  readonly ends: ReplicaEnds;
  readonly isFollowing: (broker: Broker) => boolean;
}

/** Starts a run of the broker, and settles what its replicas are still good for. */
export function decideRegistration(
  state: ClusterState,
  request: RegisterRequest,
  { ends, isFollowing }: RegistrationContext,
): Decision<Broker> {
  const { brokerId: id, directoryId, rack, shards, runId, previousEpoch } = request;
  const known = state.brokers.get(id);
  const last = known && state.registrationOf(known);
  if (known && last?.runId === runId) {
    if (previousEpoch === last.previousEpoch) return { result: known };
    if (previousEpoch < last.previousEpoch) throw superseded(known);
  } else if (known?.live && isFollowing(known)) {
    throw new TailraceError(
      'UNAVAILABLE',
      `Another process is running as broker ${id}. Stop that one, or give this broker an unused id.`,
    );
  }

  const epoch = state.cluster.lastBrokerEpoch + 1;
  const draining = known?.draining ?? false;
  const broker = { id, epoch, directoryId, rack, shards, live: true, stopped: false, draining };
  const draft = new Draft(state);
  draft.setBroker(broker);
  if (known && isSameDirectory(known, request)) resumeReplicas(state, draft, known, request);
  else restartReplicas(state, draft, request);
  settleAll(draft, ends);
  const registrations = [{ brokerId: id, epoch, runId, previousEpoch }];
  return { change: { ...draft.change(), registrations }, result: broker };
}

/** Also ends the broker's last run, so that no late request can put its replicas back in sync. */
export function decideAbandonment(
  state: ClusterState,
  request: AbandonShardRequest,
  ends: ReplicaEnds,
): Decision<void> {
  const { brokerId, shard, previousEpoch } = request;
  const known = state.brokers.get(brokerId);
  // The registration of another directory disqualifies every replica.
  if (!known || !isSameDirectory(known, request)) return { result: undefined };
  // Either the request is a late copy, or the broker never stored its epoch: it died first, or missed a recovery.
  const isBehind = previousEpoch < epochOnDisk(state, known) && known.directoryId !== UNKNOWN_DIRECTORY;
  const last = state.registrationOf(known);
  const hasRunSince = last?.runId !== undefined && previousEpoch < last.previousEpoch;
  if (isBehind && (known.live || hasRunSince)) throw superseded(known);

  const isLost = (partition: Partition) =>
    shardOf(partition, brokerId) === shard && isCandidate(partition, brokerId);
  const sole = state.partitions().filter((each) => isLost(each) && candidatesOf(each).length === 1);
  if (sole.length > 0) {
    throw new TailraceError(
      'CORRUPT_DATA',
      `Shard ${shard} of broker ${brokerId} cannot start empty: it has the only complete copy of ` +
        `${namesOf(state, sole)}. Restore its files, or run \`tailrace log repair\` on them. ${howToGiveUp(brokerId)}`,
    );
  }
  const draft = new Draft(state);
  if (!known.stopped && !isBehind) draft.setBroker({ ...known, live: false, stopped: true });
  draft.reviseAll((partition) => (isLost(partition) ? disqualified(partition, brokerId) : partition));
  settleAll(draft, ends);
  return { change: draft.change(), result: undefined };
}

/** The epoch that the broker's data directory has, if it is up to date. */
export function epochOnDisk(state: ClusterState, broker: Broker): number {
  const registration = state.registrationOf(broker);
  return registration && registration.runId === undefined ? registration.previousEpoch : broker.epoch;
}

function isSameDirectory(known: Broker, claim: Pick<RegisterRequest, 'clusterId' | 'directoryId'>): boolean {
  return known.directoryId === UNKNOWN_DIRECTORY
    ? claim.clusterId !== ''
    : known.directoryId === claim.directoryId;
}

function resumeReplicas(state: ClusterState, draft: Draft, known: Broker, request: RegisterRequest): void {
  const { id } = known;
  const mayBeOldCopy = request.previousEpoch < epochOnDisk(state, known);
  const tornShards = new Set(request.tornShards);
  draft.reviseAll((partition) => {
    const shard = shardOf(partition, id);
    if (shard === undefined) return partition;
    if (shard >= request.shards.length) {
      const shardCount = Math.max(known.shards.length, shard + 1);
      throw new TailraceError(
        'WRONG_DATA_DIRECTORY',
        `Broker ${id} holds replicas on shard ${shard}, and cannot come back with ${request.shards.length} shards. ` +
          `Start it with ${shardCount} shards.`,
      );
    }
    if ((mayBeOldCopy || tornShards.has(shard)) && isCandidate(partition, id))
      return withUnsure(partition, id);
    return partition.leader === id ? withLeader(partition, id) : partition;
  });
}

function restartReplicas(state: ClusterState, draft: Draft, request: RegisterRequest): void {
  const { brokerId: id, shards } = request;
  const sole = state.partitions().filter((each) => isCandidate(each, id) && candidatesOf(each).length === 1);
  if (sole.length > 0) {
    throw new TailraceError(
      'WRONG_DATA_DIRECTORY',
      `Broker ${id} has the only complete copy of ${namesOf(state, sole)}, and this is not the data directory that ` +
        `holds it. Start it with its own data directory, or give this broker an unused id. ${howToGiveUp(id)}`,
    );
  }
  draft.reviseAll((partition) => {
    if (shardOf(partition, id) === undefined) return partition;
    const replicas = partition.replicas.map((replica) =>
      replica.brokerId === id ? { ...replica, shard: replica.shard % shards.length } : replica,
    );
    return revised(disqualified(partition, id), { replicas });
  });
}

function shardOf({ replicas }: Partition, brokerId: number): number | undefined {
  return replicas.find((replica) => replica.brokerId === brokerId)?.shard;
}

function howToGiveUp(brokerId: number): string {
  return (
    `If the data is gone for good, run \`tailrace cluster remove ${brokerId} --accept-data-loss\`, and ` +
    '`tailrace cluster elect` for each partition that is left without a leader.'
  );
}

function superseded({ id, epoch }: Broker): TailraceError {
  return new TailraceError(
    'STALE_BROKER_EPOCH',
    `A later run of broker ${id} has registered, with epoch ${epoch}.`,
  );
}
