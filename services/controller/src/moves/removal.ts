import { TailraceError } from '@tailrace/errors';
import {
  hasLiveStandIn,
  isCandidate,
  type Partition,
  type RemoveBrokerRequest,
  RemoveBrokerResponse,
} from '@tailrace/rpc';
import { sampleOf } from '../admin/descriptions.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { namesOf } from '../partitions/names.js';
import { hasReplica, revised, withoutReplica, withSoleLeader } from '../partitions/transitions.js';
import { isMoving, plannedIds, replicaIds } from '../placement/cluster-load.js';
import { least, type Site, sitesOf, takeShard } from '../placement/sites.js';
import { topicOf, withTopicMinimum } from './moves.js';

/** Takes the broker out of every partition and out of the metadata. Automatic work then restores the replica counts. */
export function decideRemoval(
  state: ClusterState,
  { brokerId, acceptDataLoss }: RemoveBrokerRequest,
): Decision<RemoveBrokerResponse> {
  const broker = state.brokers.get(brokerId);
  const held = state.partitions().filter((partition) => hasReplica(partition, brokerId));
  if (!broker && held.length === 0) return { result: RemoveBrokerResponse.create({ lost: {} }) };
  if (broker?.live && held.length > 0) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `Broker ${brokerId} is live and holds replicas (${held.length}). Drain it first.`,
    );
  }

  const atRisk = new Set(held.filter((partition) => dependsOn(partition, brokerId)));
  const lost = sampleOf(state, [...atRisk]);
  if (lost.count > 0 && !acceptDataLoss) {
    throw new TailraceError(
      'WOULD_LOSE_DATA',
      `Broker ${brokerId} is the last that is known to hold every committed record of ${namesOf(state, [...atRisk])}. ` +
        'Start it again, or pass --accept-data-loss to go on without those records.',
    );
  }

  const open = sitesOf(state).filter((site) => site.id !== brokerId && !site.draining);
  const partitions = held.map((partition) => {
    const rest = without(partition, brokerId);
    return withTopicMinimum(atRisk.has(partition) ? revived(rest, open) : rest, topicOf(state, partition));
  });
  const short = partitions.filter((each) => plannedIds(each).length < topicOf(state, each).replicaCount);
  const replacedCount = short.filter((each) => open.some(({ id }) => !plannedIds(each).includes(id))).length;
  return {
    change: { partitions, removedBrokerIds: [brokerId] },
    result: { removed: true, replacedCount, shrunkCount: short.length - replacedCount, lost },
  };
}

function dependsOn(partition: Partition, brokerId: number): boolean {
  const isCovered = hasLiveStandIn(partition, brokerId, () => true);
  return !isCovered && (isCandidate(partition, brokerId) || partition.replicas.length === 1);
}

/** A move that is left with no origin or no target ends where it is. */
function without(partition: Partition, brokerId: number): Partition {
  const rest = withoutReplica(partition, brokerId);
  const origin = partition.origin.filter((id) => id !== brokerId);
  return revised(rest, isMoving(rest) && origin.length > 0 ? { origin } : { origin: [], target: [] });
}

/** Goes on from the best that is left: the longest of several logs, the only one, or a new and empty one. */
function revived(lost: Partition, open: readonly Site[]): Partition {
  // The log may now end below what had been deleted, and new records must not be taken for those.
  const partition = { ...lost, deletedBelow: 0 };
  const survivors = replicaIds(partition);
  if (survivors.length > 1) return revised({ ...partition, eligible: survivors, unsure: survivors });
  if (survivors[0] !== undefined) return withSoleLeader(partition, survivors[0]);

  const site = least(open, (a, b) => Number(b.live) - Number(a.live) || a.replicas - b.replicas);
  if (!site) {
    throw new TailraceError(
      'NOT_ENOUGH_BROKERS',
      'No broker is left to take the partitions. Start one first.',
    );
  }
  site.replicas++;
  return withSoleLeader(revised(partition, { replicas: [takeShard(site)] }), site.id);
}
