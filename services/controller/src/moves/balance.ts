import type { Partition } from '@tailrace/rpc';
import { isMoving } from '../placement/cluster-load.js';
import { rackMates, type Site } from '../placement/sites.js';
import { type Plan, withPreferredFirst } from './plan.js';

/** Balancing starts when one broker has this much less than another, so that a small difference copies no data. */
const STARTING_SHORTFALL = 0.1;

/**
 * Plans moves from fuller brokers to emptier ones. Each narrows a gap of at least two, so they come to an end and
 * none is undone. A broker that is down neither gives nor takes. Once `underWay`, it goes on until no gap is left.
 */
export function planBalance(plan: Plan, underWay: boolean): void {
  const open = plan.sites.filter((site) => site.live && !site.draining);
  const mean = open.reduce((sum, site) => sum + site.replicas, 0) / open.length;
  const takers = () => {
    const most = Math.max(...open.map((site) => site.replicas));
    const wanted = most - Math.max(2, underWay ? 0 : most * STARTING_SHORTFALL);
    const light = open.filter((site) => site.replicas <= wanted).sort((a, b) => a.replicas - b.replicas);
    // While the emptiest is busy, a broker that is nearly full would take replicas only to pass them on.
    const isWaiting = light.some((site) => !plan.hasRoom(site));
    return light.filter((site) => plan.hasRoom(site) && !(isWaiting && site.replicas + 1 > mean));
  };

  let light = takers();
  const preferences: Preference[] = [
    { giverAbove: Math.ceil(mean), topicGap: 2 },
    { giverAbove: Math.ceil(mean), topicGap: 1 },
    { giverAbove: Math.floor(mean), topicGap: 1 },
    // Racks can hold some brokers below the mean, and those can still be evened out among themselves.
    { giverAbove: 0, topicGap: 1 },
  ];
  for (const preference of preferences) {
    for (const { partitions } of plan.state.topics.values()) {
      if (light.length === 0) return;
      const shares = sharesOf(plan, partitions);
      for (const stored of partitions) {
        if (light.length === 0) return;
        if (tryMove(plan, stored, light, shares, preference)) light = takers();
      }
    }
  }
}

/** Which moves a pass may make. The best leave no giver to be filled again, and even out a topic too. */
interface Preference {
  readonly giverAbove: number;
  /** How many more of the topic's replicas the giver must have than the taker. */
  readonly topicGap: number;
}

/** How many of one topic's replicas each broker has. */
type Shares = Map<Site, number>;

function sharesOf(plan: Plan, partitions: readonly Partition[]): Shares {
  const shares: Shares = new Map();
  for (const stored of partitions) {
    for (const site of plan.membersOf(stored)) shares.set(site, (shares.get(site) ?? 0) + 1);
  }
  return shares;
}

function tryMove(
  plan: Plan,
  stored: Partition,
  takers: readonly Site[],
  shares: Shares,
  { giverAbove, topicGap }: Preference,
): boolean {
  const partition = plan.current(stored);
  if (partition.pinned || isMoving(partition)) return false;
  const members = plan.membersOf(stored);
  if (members.length < partition.replicas.length || members.some((site) => !site.live || site.draining)) {
    return false;
  }

  const share = (site: Site) => shares.get(site) ?? 0;
  const givers = members.filter((site) => site.replicas > giverAbove).sort((a, b) => b.replicas - a.replicas);
  for (const taker of takers) {
    if (members.includes(taker)) continue;
    for (const giver of givers) {
      if (giver.replicas - taker.replicas < 2 || share(giver) - share(taker) < topicGap) continue;
      const rest = members.filter((site) => site !== giver);
      if (rackMates(taker, rest) > rackMates(giver, rest)) continue;
      plan.move(stored, withPreferredFirst([...rest, taker], members));
      shares.set(giver, share(giver) - 1).set(taker, share(taker) + 1);
      return true;
    }
  }
  return false;
}
