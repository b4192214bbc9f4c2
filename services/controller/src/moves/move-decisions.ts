import { TailraceError } from '@tailrace/errors';
import type {
  CancelReassignmentResponse,
  DrainBrokerRequest,
  Partition,
  PartitionName,
  ReassignRequest,
} from '@tailrace/rpc';
import type { Change } from '../metadata/change.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { hasReplica, revised } from '../partitions/transitions.js';
import { isMoving, replicaIds } from '../placement/cluster-load.js';
import { evenLeaders } from '../placement/even-leaders.js';
import { least, type Site, sitesOf } from '../placement/sites.js';
import { existingPartition } from '../topics/look-up.js';
import { planBalance } from './balance.js';
import { addedIds, moveTo, topicOf } from './moves.js';
import { Plan } from './plan.js';
import { planRepairs } from './repair.js';

/**
 * Ends the moves that can end and starts those that are due, in one change, so that work with more to come is never
 * seen with no move under way.
 */
export function decideMoves(state: ClusterState, { balanceFully = false } = {}): Change | undefined {
  const plan = new Plan(state);
  planRepairs(plan);
  planBalance(plan, balanceFully || state.load.moving.size > 0);
  const partitions = plan.changes;
  return partitions.length > 0 ? { partitions } : undefined;
}

export function decideReassignment(state: ClusterState, request: ReassignRequest): Decision<Partition> {
  const { brokerIds } = request;
  const partition = existingPartition(state, request);
  const { name, replicaCount } = topicOf(state, partition);
  if (brokerIds.length !== replicaCount || new Set(brokerIds).size !== replicaCount) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `The replica count of "${name}" is ${replicaCount}, so give that many different brokers, or alter the topic first.`,
    );
  }
  const target = sitesNamed(state, brokerIds);
  for (const { id, draining, live } of target) {
    if (draining) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `Broker ${id} is draining. Choose another, or undo the drain.`,
      );
    }
    if (!live && !hasReplica(partition, id)) {
      throw new TailraceError('INVALID_ARGUMENT', `Broker ${id} is not live. Choose another, or start it.`);
    }
  }
  const moved = pinnedTo(state, partition, target);
  return { change: { partitions: [moved] }, result: moved };
}

export function decideCancellation(
  state: ClusterState,
  request: PartitionName,
): Decision<CancelReassignmentResponse> {
  const partition = existingPartition(state, request);
  const { origin, target } = partition;
  if (addedIds(partition).length === 0 && origin.length === target.length) {
    return { result: { partition, cancelled: false } };
  }

  // Automatic work would start either of these again at once.
  const sites = sitesNamed(state, origin);
  const draining = sites.find((site) => site.draining);
  const label = `${request.topic}/${request.partition}`;
  if (draining) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${label} cannot stay on broker ${draining.id}, which is draining. Undo the drain first.`,
    );
  }
  const { replicaCount } = topicOf(state, partition);
  if (origin.length !== replicaCount) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${label} is moving to reach its topic's replica count of ${replicaCount}. Alter that, or reassign the partition.`,
    );
  }
  const moved = pinnedTo(state, partition, sites);
  return { change: { partitions: [moved] }, result: { partition: moved, cancelled: true } };
}

/** Hands every partition back to automatic balancing, and evens out preferred leaders. The result is how many changed. */
export function decideRebalance(state: ClusterState): Decision<number> {
  const leaderships = state.partitions().map((partition) => {
    const ids = isMoving(partition) ? partition.target.slice(0, 1) : replicaIds(partition);
    const choices = ids.filter((id) => !state.brokers.get(id)?.draining);
    return { partition, choices, preferred: ids[0], leader: ids[0] as number };
  });
  evenLeaders(leaderships);

  const partitions = leaderships
    .filter(({ partition, preferred, leader }) => partition.pinned || leader !== preferred)
    .map(({ partition, preferred, leader }) => {
      const replicas = [...partition.replicas];
      if (leader !== preferred) {
        replicas.sort((a, b) => Number(b.brokerId === leader) - Number(a.brokerId === leader));
      }
      return revised(partition, { replicas, pinned: false });
    });
  return {
    change: partitions.length > 0 ? { partitions } : undefined,
    result: leaderships.filter(({ preferred, leader }) => leader !== preferred).length,
  };
}

export function decideDrain(state: ClusterState, { brokerId, undo }: DrainBrokerRequest): Decision<void> {
  const broker = state.brokers.get(brokerId);
  if (!broker) throw unknownBroker(state, brokerId);
  if (broker.draining === !undo) return { result: undefined };

  const left = [...state.brokers.values()].filter(({ id, draining }) => id !== brokerId && !draining).length;
  const widest = least(state.topics.values(), (a, b) => b.topic.replicaCount - a.topic.replicaCount)?.topic;
  if (!undo && widest && widest.replicaCount > left) {
    throw new TailraceError(
      'NOT_ENOUGH_BROKERS',
      `Broker ${brokerId} cannot be drained: "${widest.name}" has a replica count of ${widest.replicaCount}, and the ` +
        `number of brokers left would be ${left}. Add a broker, or lower the topic's replica count.`,
    );
  }
  return { change: { brokers: [{ ...broker, draining: !undo }] }, result: undefined };
}

function pinnedTo(state: ClusterState, partition: Partition, target: readonly Site[]): Partition {
  return revised(moveTo(state, partition, target), { pinned: true });
}

function sitesNamed(state: ClusterState, brokerIds: readonly number[]): Site[] {
  const sites = sitesOf(state);
  return brokerIds.map((id) => {
    const site = sites.find((each) => each.id === id);
    if (!site) throw unknownBroker(state, id);
    return site;
  });
}

function unknownBroker(state: ClusterState, brokerId: number): TailraceError {
  const known = [...state.brokers.keys()].sort((a, b) => a - b).join(', ') || 'none';
  return new TailraceError('UNKNOWN_BROKER', `There is no broker ${brokerId}. The brokers are: ${known}.`);
}
