import type { Partition } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { countLeader, countReplica, plannedIds } from '../placement/cluster-load.js';
import { idsOf, type Site, sitesOf } from '../placement/sites.js';
import { addedIds, canFinish, finished, moveTo } from './moves.js';

/** How many replicas automatic work lets one broker copy at a time. */
export const MAX_INCOMING = 8;

/** The changes to partitions that one decision has gathered so far, and the load that they lead to. */
export class Plan {
  readonly state: ClusterState;
  readonly sites: readonly Site[];
  readonly #sitesById: ReadonlyMap<number, Site>;
  /** By the record in the state. */
  readonly #changed = new Map<Partition, Partition>();
  readonly #incoming = new Map<number, number>();

  /** Begins by ending every move that can end. */
  constructor(state: ClusterState) {
    this.state = state;
    this.sites = sitesOf(state);
    this.#sitesById = new Map(this.sites.map((site) => [site.id, site]));
    for (const partition of state.load.moving) {
      if (canFinish(state, partition)) this.#changed.set(partition, finished(state, partition));
      else this.#countIncoming(partition, 1);
    }
  }

  get changes(): Partition[] {
    return [...this.#changed.values()];
  }

  current(stored: Partition): Partition {
    return this.#changed.get(stored) ?? stored;
  }

  /** Preferred leader first. A broker that is not in the metadata, as after a recovery without it, is left out. */
  membersOf(stored: Partition): Site[] {
    const members: Site[] = [];
    for (const id of plannedIds(this.current(stored))) {
      const site = this.#sitesById.get(id);
      if (site) members.push(site);
    }
    return members;
  }

  hasRoom(site: Site): boolean {
    return (this.#incoming.get(site.id) ?? 0) < MAX_INCOMING;
  }

  /** For a change that leaves the partition's brokers as they are. */
  set(stored: Partition, next: Partition): void {
    if (next !== stored) this.#changed.set(stored, next);
  }

  move(stored: Partition, target: readonly Site[]): void {
    this.#count(stored, -1);
    this.set(stored, moveTo(this.state, this.current(stored), target));
    this.#count(stored, 1);
  }

  #count(stored: Partition, step: 1 | -1): void {
    const members = this.membersOf(stored);
    const ids = idsOf(members);
    for (const member of members) countReplica(member, member.id, ids, step);
    if (members[0]) countLeader(members[0], ids[1], step);
    this.#countIncoming(this.current(stored), step);
  }

  #countIncoming(partition: Partition, step: 1 | -1): void {
    for (const id of addedIds(partition)) this.#incoming.set(id, (this.#incoming.get(id) ?? 0) + step);
  }
}

/** Puts the preferred leader first: the one from before, unless it has gone or a newcomer leads clearly less. */
export function withPreferredFirst(target: readonly Site[], before: readonly Site[]): Site[] {
  const [incumbent] = before;
  const rivals = target.filter((site) => !before.includes(site) || !incumbent || !target.includes(incumbent));
  let first = incumbent && target.includes(incumbent) ? incumbent : undefined;
  // The incumbent's count includes this partition.
  const leadersWithout = (site: Site) => site.leaders - Number(site === incumbent);
  for (const rival of rivals) if (!first || leadersWithout(rival) < leadersWithout(first)) first = rival;
  return [...target].sort((a, b) => Number(b === first) - Number(a === first));
}
