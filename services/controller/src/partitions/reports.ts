import {
  type Broker,
  hasLiveStandIn,
  type InSyncChange,
  isCandidate,
  type Partition,
  type ReplicaDamage,
  type ReportReplicasRequest,
} from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { Draft } from '../metadata/draft.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { Election } from './election.js';
import type { ReplicaEnds } from './replica-ends.js';
import { disqualified, hasReplica, withInSync } from './transitions.js';

/** Takes any number of reports as one change, and adds the ends in them to `ends`. Outdated runs are not heard. */
export function decideReports(
  state: ClusterState,
  reports: readonly ReportReplicasRequest[],
  ends: ReplicaEnds,
): Decision<void> {
  const draft = new Draft(state);
  const election = new Election(draft, ends);
  for (const report of reports) {
    const broker = report.run && state.brokers.get(report.run.brokerId);
    if (!broker || broker.epoch !== report.run?.brokerEpoch) continue;
    // Damage goes first, so that no end from the same report can get a damaged replica elected.
    for (const damage of report.damage) {
      draft.revise(damage, (partition) => election.settle(afterDamage(draft, partition, broker, damage)));
    }
    for (const change of report.inSyncChanges) {
      draft.revise(change, (partition) =>
        election.settle(afterInSyncChange(draft, partition, broker, change)),
      );
    }
    for (const end of report.ends) {
      draft.revise(end, (partition) => {
        ends.record(partition, broker, end);
        return election.settle(partition);
      });
    }
  }
  return { change: draft.change(), result: undefined };
}

function afterInSyncChange(
  draft: Draft,
  partition: Partition,
  from: Broker,
  change: InSyncChange,
): Partition {
  if (partition.leader !== from.id || partition.partitionEpoch !== change.partitionEpoch) return partition;
  const added = change.add
    .filter(({ brokerId, brokerEpoch }) => {
      const broker = draft.broker(brokerId);
      return broker?.live && broker.epoch === brokerEpoch && hasReplica(partition, brokerId);
    })
    .map(({ brokerId }) => brokerId);
  const stays = (id: number) => id === from.id || !change.remove.includes(id);
  return withInSync(partition, [...partition.inSync, ...added].filter(stays), added.filter(stays));
}

function afterDamage(draft: Draft, partition: Partition, from: Broker, damage: ReplicaDamage): Partition {
  if (partition.partitionEpoch !== damage.partitionEpoch || !isCandidate(partition, from.id))
    return partition;
  const isLive = (id: number) => draft.broker(id)?.live === true;
  return hasLiveStandIn(partition, from.id, isLive) ? disqualified(partition, from.id) : partition;
}
