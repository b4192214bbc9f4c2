import { type PartitionId, PartitionMap } from '../partition-map.js';
import { fillQuotas, type Seat } from './quotas.js';
import { addTo, type Hand, type Pool, type SizedTopic, spread } from './spread.js';

export interface Subscriber {
  readonly id: string;
  /** Each once. */
  readonly topics: readonly SizedTopic[];
  /** No two subscribers hold the same partition. */
  readonly held: readonly PartitionId[];
}

export interface Target {
  /** By member id. */
  readonly partitionsOf: ReadonlyMap<string, readonly PartitionId[]>;
  readonly ownerOf: PartitionMap<string>;
}

/**
 * Gives each partition to one of its subscribers. In order of weight: members' counts are as even as they can be, as few
 * partitions as possible leave their holders, and each topic is spread over its subscribers.
 */
export function assign(subscribers: readonly Subscriber[]): Target {
  const seats = new Map(subscribers.map((subscriber): [Subscriber, Seat] => [subscriber, { load: 0 }]));
  const pools = poolsOf(seats);
  fillQuotas([...seats.values()], pools);

  const partitionsOf = new Map(subscribers.map(({ id }): [string, PartitionId[]] => [id, []]));
  const ownerOf = new PartitionMap<string>();
  for (const pool of pools) {
    spread(pool);
    for (const { memberId, partitions } of pool.quotas) {
      for (const at of [...partitions.values()].flat()) {
        partitionsOf.get(memberId)?.push(at);
        ownerOf.set(at, memberId);
      }
    }
  }
  return { partitionsOf, ownerOf };
}

/** Sorts topics into pools by who subscribes to them, and gives each member what it holds there. */
function poolsOf(seats: ReadonlyMap<Subscriber, Seat>): Pool[] {
  const subscribers = [...seats.keys()];
  const audiences = new Map<string, { topic: SizedTopic; indexes: number[] }>();
  for (const [index, { topics }] of subscribers.entries()) {
    for (const topic of topics) {
      const audience = audiences.get(topic.id);
      if (audience) audience.indexes.push(index);
      else audiences.set(topic.id, { topic, indexes: [index] });
    }
  }

  const pools = new Map<string, Pool>();
  const handsIn = new Map<Pool, Map<Subscriber, Hand>>();
  const places = new Map<string, { topic: SizedTopic; hands: Map<Subscriber, Hand> }>();
  for (const { topic, indexes } of audiences.values()) {
    const key = indexes.join();
    let pool = pools.get(key);
    if (!pool) {
      const members = indexes.map((index) => subscribers[index] as Subscriber);
      const hands = new Map(
        members.map((member) => [member, emptyHand(member.id, seats.get(member) as Seat)]),
      );
      pool = { size: 0, topics: [], quotas: [...hands.values()] };
      pools.set(key, pool);
      handsIn.set(pool, hands);
    }
    pool.size += topic.partitionCount;
    pool.topics.push(topic);
    places.set(topic.id, { topic, hands: handsIn.get(pool) as Map<Subscriber, Hand> });
  }

  for (const subscriber of subscribers) {
    for (const at of subscriber.held) {
      const place = places.get(at.topicId);
      const hand = place && at.partition < place.topic.partitionCount && place.hands.get(subscriber);
      if (hand) keep(hand, at);
    }
  }
  return [...pools.values()];
}

function emptyHand(memberId: string, seat: Seat): Hand {
  return { memberId, seat, heldCount: 0, count: 0, size: 0, partitions: new Map() };
}

function keep(hand: Hand, at: PartitionId): void {
  addTo(hand, at);
  hand.heldCount++;
  hand.count++;
  hand.seat.load++;
}
