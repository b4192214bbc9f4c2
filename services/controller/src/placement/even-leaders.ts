import { least } from './sites.js';

export interface Leadership {
  /** The brokers that could lead the partition. */
  readonly choices: readonly number[];
  leader: number;
}

interface Leader {
  readonly id: number;
  weight: number;
  /** By the broker that could take them over. Those that this one no longer leads are dropped as they are met. */
  readonly offers: Map<number, Leadership[]>;
}

interface HandOver {
  readonly from: Leader;
  readonly to: Leader;
  readonly leadership: Leadership;
  readonly previous: HandOver | undefined;
}

/**
 * Changes leaders until their counts are as even as the choices allow. A busy broker may share no partition with an
 * idle one, so leaderships pass along chains of brokers. What cannot be divided evenly goes to the brokers that lead
 * least `elsewhere`.
 */
export function evenLeaders(
  leaderships: readonly Leadership[],
  elsewhere: ReadonlyMap<number, number> = new Map(),
): void {
  const unit = Math.max(0, ...elsewhere.values()) + 1;
  const leaders = new Map<number, Leader>();
  const leaderOf = (id: number): Leader => {
    const leader = leaders.get(id) ?? { id, weight: elsewhere.get(id) ?? 0, offers: new Map() };
    leaders.set(id, leader);
    return leader;
  };
  const give = (leadership: Leadership, to: Leader) => {
    leadership.leader = to.id;
    to.weight += unit;
    for (const id of leadership.choices) {
      const offers = to.offers.get(id) ?? [];
      offers.push(leadership);
      to.offers.set(leaderOf(id).id, offers);
    }
  };
  for (const leadership of leaderships) give(leadership, leaderOf(leadership.leader));

  // Once the heaviest can pass nothing on, no hand-over between lighter ones can change that.
  const open = new Set(leaders.values());
  for (;;) {
    const heaviest = least(open, (a, b) => b.weight - a.weight);
    if (!heaviest) return;
    let step = findChain(heaviest, heaviest.weight - unit, leaderOf);
    if (!step) open.delete(heaviest);
    for (; step; step = step.previous) {
      step.from.weight -= unit;
      give(step.leadership, step.to);
    }
  }
}

/** The last step of a shortest chain from `start` to a broker that weighs less than `belowWeight`. */
function findChain(
  start: Leader,
  belowWeight: number,
  leaderOf: (id: number) => Leader,
): HandOver | undefined {
  const reached = new Map<Leader, HandOver | undefined>([[start, undefined]]);
  for (const [from, previous] of reached) {
    for (const [id, offers] of from.offers) {
      while (offers.length > 0 && offers.at(-1)?.leader !== from.id) offers.pop();
      const leadership = offers.at(-1);
      const to = leaderOf(id);
      if (!leadership || reached.has(to)) continue;
      const step = { from, to, leadership, previous };
      if (to.weight < belowWeight) return step;
      reached.set(to, step);
    }
  }
  return undefined;
}
