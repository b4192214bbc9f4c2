import { append } from '../../core/maps.js';
import { type PartitionId, PartitionMap } from '../partition-map.js';
import { fillQuotas, type Seat } from './quotas.js';
import { addTo, type Hand, NO_PARTITIONS, type Pool, type SizedTopic, spread } from './spread.js';

export interface Subscriber {
  readonly id: string;
  /** Each once, and one object for each topic. Sharing the array between subscribers saves work. */
  readonly topics: readonly SizedTopic[];
  /** No two subscribers hold the same partition. */
  readonly held: readonly PartitionId[];
}

export interface Target {
  /** By member id. A member that gets nothing is left out. */
  readonly partitionsOf: ReadonlyMap<string, readonly PartitionId[]>;
  readonly ownerOf: PartitionMap<string>;
}

/**
 * Gives each partition to one of its subscribers. In order of weight: members' counts are as even as they can be, as few
 * partitions as possible leave their holders, and each topic is spread over its subscribers.
 */
export function assign(subscribers: readonly Subscriber[]): Target {
  const seats = new Map(subscribers.map((subscriber): [Subscriber, Seat] => [subscriber, { load: 0 }]));
  const pools = poolsOf(audiencesOf(subscribers), seats);
  fillQuotas([...seats.values()], pools);

  const partitionsOf = new Map<string, PartitionId[]>();
  const ownerOf = new PartitionMap<string>();
  for (const pool of pools) {
    const hands = pool.quotas.filter(({ size, count }) => size + count > 0);
    spread(pool.topics, hands);
    for (const { memberId, partitions } of hands) {
      for (const at of [...partitions.values()].flat()) {
        append(partitionsOf, memberId, at);
        ownerOf.set(at, memberId);
      }
    }
  }
  return { partitionsOf, ownerOf };
}

interface Audience {
  readonly subscribers: readonly Subscriber[];
  readonly topics: SizedTopic[];
}

/** Sorts topics by who subscribes to them. */
function audiencesOf(subscribers: readonly Subscriber[]): Audience[] {
  const byList = new Map<readonly SizedTopic[], Subscriber[]>();
  for (const subscriber of subscribers) append(byList, subscriber.topics, subscriber);
  const lists = [...byList];
  const listsWith = new Map<SizedTopic, number[]>();
  for (const [index, [topics]] of lists.entries())
    for (const topic of topics) append(listsWith, topic, index);

  const audiences = new Map<string, Audience>();
  for (const [topic, indexes] of listsWith) {
    const key = indexes.join();
    const audience = audiences.get(key);
    if (audience) audience.topics.push(topic);
    else
      audiences.set(key, {
        topics: [topic],
        subscribers: indexes.flatMap((index) => lists[index]?.[1] ?? []),
      });
  }
  return [...audiences.values()];
}

/** Gives each member what it holds and may keep. */
function poolsOf(audiences: readonly Audience[], seats: ReadonlyMap<Subscriber, Seat>): Pool[] {
  const pools: Pool[] = [];
  const heldOf = new Map<string, [Subscriber, PartitionId][]>();
  for (const subscriber of seats.keys())
    for (const at of subscriber.held) append(heldOf, at.topicId, [subscriber, at]);
  for (const { subscribers, topics } of audiences) {
    const hands = subscribers.map((each) => emptyHand(each.id, seats.get(each) as Seat));
    for (const { id, partitionCount } of topics) {
      for (const [holder, at] of heldOf.get(id) ?? []) {
        const hand = hands[subscribers.indexOf(holder)];
        if (hand && at.partition < partitionCount) keep(hand, at);
      }
    }
    const size = topics.reduce((sum, { partitionCount }) => sum + partitionCount, 0);
    pools.push({ size, topics, quotas: hands });
  }
  return pools;
}

function emptyHand(memberId: string, seat: Seat): Hand {
  return { memberId, seat, heldCount: 0, count: 0, size: 0, partitions: NO_PARTITIONS };
}

function keep(hand: Hand, at: PartitionId): void {
  addTo(hand, at);
  hand.heldCount++;
  hand.count++;
  hand.seat.load++;
}
