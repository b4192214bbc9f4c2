import { TailraceError } from '@tailrace/errors';
import {
  type ElectLeaderRequest,
  type ElectLeaderResponse,
  isCandidate,
  NO_LEADER,
  type Partition,
  type ReplicaStanding,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { greatestEnd, type ReplicaEnds } from '../partitions/replica-ends.js';
import { hasReplica, withForcedLeader, withoutLeader } from '../partitions/transitions.js';
import { existingPartition } from '../topics/look-up.js';

/** Replicas report their ends only while there is no leader. The one that is not live stays eligible. */
export function decideVacancy(state: ClusterState, request: ElectLeaderRequest): Decision<void> {
  const partition = existingPartition(state, request);
  if (request.brokerId !== undefined && !hasReplica(partition, request.brokerId)) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `Broker ${request.brokerId} has no replica of ${nameOf(request)}. Choose from ` +
        `${partition.replicas.map((replica) => replica.brokerId).join(', ')}.`,
    );
  }
  const isLive = (brokerId: number) => state.brokers.get(brokerId)?.live;
  const hasDeadLeader = partition.leader !== NO_LEADER && !isLive(partition.leader);
  const vacate = hasDeadLeader && partition.replicas.some(({ brokerId }) => isLive(brokerId));
  return { change: vacate ? { partitions: [withoutLeader(partition)] } : undefined, result: undefined };
}

export function standingsOf(state: ClusterState, partition: Partition, ends: ReplicaEnds): ReplicaStanding[] {
  return partition.replicas.map(({ brokerId }) => {
    const broker = state.brokers.get(brokerId);
    const end = ends.of(partition, broker);
    return {
      brokerId,
      live: broker?.live ?? false,
      eligible: isCandidate(partition, brokerId),
      unsure: partition.unsure.includes(brokerId),
      lastEpoch: end?.lastEpoch,
      endOffset: end?.endOffset,
    };
  });
}

export function isAwaited({ live, endOffset }: ReplicaStanding): boolean {
  return live && endOffset === undefined;
}

export function decideForcedElection(
  state: ClusterState,
  request: ElectLeaderRequest,
  ends: ReplicaEnds,
): Decision<ElectLeaderResponse> {
  const partition = existingPartition(state, request);
  const replicas = standingsOf(state, partition, ends);
  // A live replica that is sure and eligible is elected without being asked for.
  const needsNoForce = replicas.some(({ live, eligible, unsure }) => live && eligible && !unsure);
  if (!request.acceptDataLoss || needsNoForce) return { result: { replicas, elected: false, partition } };

  const choices = replicas.filter(
    ({ live, brokerId }) => live && brokerId === (request.brokerId ?? brokerId),
  );
  const silent = choices.find(isAwaited);
  if (silent) {
    throw new TailraceError(
      'UNAVAILABLE',
      `Broker ${silent.brokerId} has not reported where its replica of ${nameOf(request)} ends. Try again, or name ` +
        'another broker.',
    );
  }
  const best = greatestEnd(
    choices.flatMap(({ brokerId }) => ends.of(partition, state.brokers.get(brokerId)) ?? []),
  );
  if (!best) {
    const problem =
      request.brokerId === undefined ? 'none of its replicas is' : `broker ${request.brokerId} is not`;
    throw new TailraceError('NOT_ENOUGH_BROKERS', `${nameOf(request)} cannot get a leader: ${problem} live.`);
  }
  const led = withForcedLeader(partition, best.brokerId, best.endOffset);
  return { change: { partitions: [led] }, result: { replicas, elected: true, partition: led } };
}

function nameOf({ topic, partition }: ElectLeaderRequest): string {
  return `${topic}/${partition}`;
}
