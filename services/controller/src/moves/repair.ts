import type { Partition, Topic } from '@tailrace/rpc';
import { canTakeOver, hasReplica } from '../partitions/transitions.js';
import { plannedIds } from '../placement/cluster-load.js';
import { least, overlap, rackMates, type Site } from '../placement/sites.js';
import { withTopicMinimum } from './moves.js';
import { type Plan, withPreferredFirst } from './plan.js';

/**
 * Plans the moves that partitions need: off draining brokers, to their topic's replica count, and into racks of their
 * own. One whose best broker is busy waits for a later plan.
 */
export function planRepairs(plan: Plan): void {
  const open = plan.sites.filter((site) => site.live && !site.draining);
  for (const { topic, partitions } of plan.state.topics.values()) {
    for (const stored of partitions) {
      // A change of settings that was only partly stored can leave the minimum behind.
      plan.set(stored, withTopicMinimum(plan.current(stored), topic));
      repair(plan, stored, topic, open);
    }
  }
}

function repair(plan: Plan, stored: Partition, { replicaCount }: Topic, open: readonly Site[]): void {
  const partition = plan.current(stored);
  const members = plan.membersOf(stored);
  // Only an operator can say that a broker which is missing from the metadata will not come back.
  if (members.length < plannedIds(partition).length) return;

  let target: Site[] | undefined;
  if (members.length !== replicaCount || members.some((site) => site.draining)) {
    target = resized(partition, members, replicaCount, open);
  } else if (!partition.pinned) {
    target = spreadOverRacks(members, open);
  }
  if (!target || (target.length === members.length && target.every((site) => members.includes(site)))) return;
  if (target.every((site) => hasReplica(partition, site.id) || plan.hasRoom(site))) {
    plan.move(stored, withPreferredFirst(target, members));
  }
}

/** A draining broker stays only where no other can take its place. */
function resized(
  partition: Partition,
  members: readonly Site[],
  replicaCount: number,
  open: readonly Site[],
): Site[] {
  const target: Site[] = [];
  const fillFrom = (sites: readonly Site[]) => {
    while (target.length < replicaCount) {
      const best = least(
        sites.filter((site) => !target.includes(site)),
        (a, b) =>
          Number(canTakeOver(partition, b.id)) - Number(canTakeOver(partition, a.id)) ||
          rackMates(a, target) - rackMates(b, target) ||
          Number(b === members[0]) - Number(a === members[0]) ||
          a.replicas - b.replicas ||
          overlap(a, target) - overlap(b, target),
      );
      if (!best) return;
      target.push(best);
    }
  };
  fillFrom(members.filter((site) => !site.draining));
  fillFrom(open);
  fillFrom(members);
  return target;
}

/** Replicas come to share a rack when another rack was down as they were placed, or had no broker yet. */
function spreadOverRacks(members: readonly Site[], open: readonly Site[]): Site[] | undefined {
  const crowded = least(
    members,
    (a, b) => rackMates(b, members) - rackMates(a, members) || b.replicas - a.replicas,
  );
  if (!crowded || rackMates(crowded, members) === 0 || !members.every((site) => site.live)) return undefined;
  const rest = members.filter((site) => site !== crowded);
  const better = open.filter(
    (site) => !members.includes(site) && rackMates(site, rest) < rackMates(crowded, rest),
  );
  const best = least(better, (a, b) => rackMates(a, rest) - rackMates(b, rest) || a.replicas - b.replicas);
  return best && [...rest, best];
}
