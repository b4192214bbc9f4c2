import { append } from '../../core/maps.js';
import { type PartitionId, PartitionMap } from '../partition-map.js';
import type { CountedPool, Quota } from './quotas.js';

/** How many of a giver's topics are compared for one move. It bounds the work when there are thousands. */
const MAX_TOPICS_COMPARED = 64;

export interface SizedTopic {
  readonly id: string;
  readonly partitionCount: number;
}

/** Shared by hands until they get a partition, which in a large group most never do. */
export const NO_PARTITIONS = new Map<string, PartitionId[]>();

/** The partitions that one member has in a pool. */
export interface Hand extends Quota {
  readonly memberId: string;
  /** By topic id. None is empty. */
  partitions: Map<string, PartitionId[]>;
  size: number;
  heldCount: number;
}

export interface Pool extends CountedPool {
  readonly topics: readonly SizedTopic[];
  readonly quotas: readonly Hand[];
}

/** Brings each hand to its count, choosing the partitions so that no member gathers one topic. */
export function spread(topics: readonly SizedTopic[], hands: readonly Hand[]): void {
  const takers = new Takers(hands.filter(({ size, count }) => size < count));
  const held = PartitionMap.of(hands.flatMap(({ partitions }) => [...partitions.values()].flat()));
  for (const { id: topicId, partitionCount } of topics) {
    for (let partition = 0; partition < partitionCount; partition++) {
      const at = { topicId, partition };
      if (!held.get(at)) takers.give(takers.withFewestOf(topicId), at);
    }
  }
  for (const giver of hands) {
    while (giver.size > giver.count) takers.give(takers.next, takeFor(takers.next, giver));
  }
}

export function addTo(hand: Hand, at: PartitionId): void {
  if (hand.partitions === NO_PARTITIONS) hand.partitions = new Map();
  append(hand.partitions, at.topicId, at);
  hand.size++;
}

function countOf({ partitions }: Hand, topicId: string): number {
  return partitions.get(topicId)?.length ?? 0;
}

/** Takes a partition of the topic in which the giver is furthest ahead of the taker. */
function takeFor(taker: Hand, giver: Hand): PartitionId {
  let best: PartitionId[] = [];
  let bestLead = -Infinity;
  let comparedCount = 0;
  for (const [topicId, partitions] of giver.partitions) {
    const lead = partitions.length - countOf(taker, topicId);
    if (lead > bestLead) [best, bestLead] = [partitions, lead];
    if (++comparedCount === MAX_TOPICS_COMPARED) break;
  }
  const at = best.pop() as PartitionId;
  giver.size--;
  // To the back, so that other topics come to be compared.
  giver.partitions.delete(at.topicId);
  if (best.length > 0) giver.partitions.set(at.topicId, best);
  return at;
}

/** The hands that are short of their counts, in turn. */
class Takers {
  readonly #hands: Set<Hand>;

  constructor(hands: readonly Hand[]) {
    // Those that need the most come first, and so get the odd partitions of the first topics.
    this.#hands = new Set(hands.toSorted((a, b) => b.count - b.size - (a.count - a.size)));
  }

  get next(): Hand {
    return this.#hands.values().next().value as Hand;
  }

  withFewestOf(topicId: string): Hand {
    let best = this.next;
    let fewest = Infinity;
    for (const hand of this.#hands) {
      const count = countOf(hand, topicId);
      if (count < fewest) [best, fewest] = [hand, count];
      if (fewest === 0) break;
    }
    return best;
  }

  give(hand: Hand, at: PartitionId): void {
    addTo(hand, at);
    this.#hands.delete(hand);
    if (hand.size < hand.count) this.#hands.add(hand);
  }
}
