import type { Partition, Replica } from '@tailrace/rpc';
import { countLeader, countReplica, plannedIds } from './cluster-load.js';
import { evenLeaders, type Leadership } from './even-leaders.js';
import { idsOf, least, overlap, rackMates, type Site, takeShard } from './sites.js';

/** A site, with its share of the topic that is being placed. */
interface Candidate extends Site {
  topicReplicas: number;
  readonly topicShards: number[];
}

interface Placed extends Leadership {
  readonly members: readonly Candidate[];
}

export interface PlacementRequest {
  readonly partitionCount: number;
  readonly replicaCount: number;
  /** The partitions that the topic has already. */
  readonly existing: readonly Partition[];
}

/**
 * The replicas of each new partition, preferred leader first, which is a live broker. There are at least as many sites
 * as replicas, and one is live.
 */
export function placePartitions(sites: readonly Site[], request: PlacementRequest): Replica[][] {
  const { partitionCount, replicaCount, existing } = request;
  const candidates = new Map(sites.map((site) => [site.id, candidateOf(site, existing)]));
  const liveCount = sites.filter((site) => site.live).length;

  // Each set of brokers takes turns to lead, so that a pair is not always led from the same side.
  const turns = new Map<string, number>();
  const placed = Array.from({ length: partitionCount }, (_, index): Placed => {
    // Only the last, partial round over the brokers can leave the cluster uneven, and the one before sets it up.
    const isEnding = (partitionCount - index - 1) * replicaCount < 2 * liveCount;
    const members = chooseMembers(candidates, replicaCount, isEnding);
    const choices = idsOf(members.filter((member) => member.live)).sort((a, b) => a - b);
    const set = choices.join();
    const turn = turns.get(set) ?? index;
    turns.set(set, turn + 1);
    return { members, choices, leader: choices[turn % choices.length] as number };
  });
  evenLeaders(placed, new Map(sites.map((site) => [site.id, site.leaders])));

  // Leaders work hardest, so they are dealt round the shards before any follower is.
  return placed
    .map(({ members, leader: leaderId }) => {
      const leader = candidates.get(leaderId) as Candidate;
      return { first: takeShard(leader, leader.topicShards), followers: lineUp(leader, members) };
    })
    .map(({ first, followers }) => [first, ...followers.map((site) => takeShard(site, site.topicShards))]);
}

function candidateOf(site: Site, existing: readonly Partition[]): Candidate {
  const topicShards = site.shards.map(() => 0);
  let topicReplicas = 0;
  for (const partition of existing) {
    const replica = partition.replicas.find(({ brokerId }) => brokerId === site.id);
    if (!replica || !plannedIds(partition).includes(site.id)) continue;
    topicReplicas++;
    topicShards[replica.shard] = (topicShards[replica.shard] ?? 0) + 1;
  }
  return { ...site, topicReplicas, topicShards };
}

function chooseMembers(
  candidates: ReadonlyMap<number, Candidate>,
  replicaCount: number,
  isEnding: boolean,
): Candidate[] {
  const members: Candidate[] = [];
  const compare = (a: Candidate, b: Candidate) =>
    Number(members.includes(a)) - Number(members.includes(b)) ||
    Number(b.live) - Number(a.live) ||
    rackMates(a, members) - rackMates(b, members) ||
    a.topicReplicas - b.topicReplicas ||
    (isEnding ? a.replicas - b.replicas : 0) ||
    overlap(a, members) - overlap(b, members) ||
    a.leaders - b.leaders;
  while (members.length < replicaCount) members.push(least(candidates.values(), compare) as Candidate);

  const ids = idsOf(members);
  for (const member of members) {
    member.topicReplicas++;
    countReplica(member, member.id, ids, 1);
  }
  return members;
}

/** Counts the leadership, and lets the followers take turns to be next in line, so that a failover is shared out. */
function lineUp(leader: Candidate, members: readonly Candidate[]): Candidate[] {
  const turnsOf = (site: Site) => leader.heirs.get(site.id) ?? 0;
  const followers = members.filter((member) => member !== leader).sort((a, b) => turnsOf(a) - turnsOf(b));
  countLeader(leader, followers[0]?.id, 1);
  return followers;
}
