import { KafkaError, type RequestOf } from '@tailrace/kafka-protocol';
import type { Leader } from '../../core/leader.js';
import type { TopicRef } from './leaders.js';
import { type Bookmark, PartitionFetch } from './partition-fetch.js';

const FIRST_TOPIC_ID_VERSION = 13;
const NO_SESSION = 0;
const OPENING_EPOCH = 0;
const CLOSING_EPOCH = -1;
const MAX_INT32 = 2 ** 31 - 1;
/** Partitions, and characters of topic names. A client that wants more names them all in every request. */
const MAX_SESSION_SIZE = 500_000;

export interface FetchedTopic {
  readonly ref: TopicRef;
  readonly partitions: Map<number, PartitionFetch>;
}

/**
 * What one connection fetches. In a session, requests and responses name only the partitions that have changed. It ends
 * with its connection, so sessions need no cache and no eviction: a client that reconnects opens another.
 */
export class FetchSession {
  /** Zero while each request stands alone. */
  id = NO_SESSION;
  /** Whether the response may leave out partitions that have no news. */
  isIncremental = false;
  /** By name or by id, as the requests give them. */
  topics = new Map<string, FetchedTopic>();
  /** They outlast a partition's place in the session, which clients give up while they hold records of it. */
  readonly #bookmarks = new WeakMap<Leader, Bookmark>();
  #lastId = NO_SESSION;
  #nextEpoch = OPENING_EPOCH;
  #usesIds = false;

  /** Takes up a request, or gives the code that refuses it. */
  update(request: RequestOf<'Fetch'>, version: number): number {
    const { sessionId, sessionEpoch } = request;
    const usesIds = version >= FIRST_TOPIC_ID_VERSION;
    this.isIncremental = sessionEpoch !== OPENING_EPOCH && sessionEpoch !== CLOSING_EPOCH;
    const before = this.topics;
    if (this.isIncremental) {
      if (sessionId === NO_SESSION || sessionId !== this.id) return KafkaError.FETCH_SESSION_ID_NOT_FOUND;
      if (sessionEpoch !== this.#nextEpoch) return KafkaError.INVALID_FETCH_SESSION_EPOCH;
      if (usesIds !== this.#usesIds) return KafkaError.FETCH_SESSION_TOPIC_ID_ERROR;
    } else {
      this.topics = new Map();
      this.#usesIds = usesIds;
      this.#lastId = following(this.#lastId);
      this.id = sessionEpoch === OPENING_EPOCH ? this.#lastId : NO_SESSION;
    }
    this.#nextEpoch = following(sessionEpoch);
    this.#add(request, before);
    if (this.isIncremental) this.#forget(request);

    let size = 0;
    for (const [key, { partitions }] of this.topics) {
      if (partitions.size === 0) this.topics.delete(key);
      else size += key.length + partitions.size;
    }
    if (size === 0 || size > MAX_SESSION_SIZE) this.id = NO_SESSION;
    return KafkaError.NONE;
  }

  /** A partition that was fetched `before` keeps what is known of its leader. */
  #add({ topics }: RequestOf<'Fetch'>, before: ReadonlyMap<string, FetchedTopic>): void {
    for (const { topic: name, topicId, partitions } of topics) {
      const id = this.#usesIds ? topicId : undefined;
      const topic = this.topics.get(id ?? name) ?? { ref: { name, id }, partitions: new Map() };
      this.topics.set(id ?? name, topic);
      const earlier = before.get(id ?? name);
      const known = earlier?.ref.id === id ? earlier?.partitions : undefined;
      for (const wanted of partitions) {
        const partition =
          known?.get(wanted.partition) ?? new PartitionFetch(topic.ref, wanted, this.#bookmarks);
        partition.wanted = wanted;
        topic.partitions.set(wanted.partition, partition);
      }
    }
  }

  #forget({ forgottenTopicsData }: RequestOf<'Fetch'>): void {
    for (const { topic, topicId, partitions } of forgottenTopicsData) {
      const known = this.topics.get(this.#usesIds ? topicId : topic);
      for (const index of partitions) known?.partitions.delete(index);
    }
  }
}

function following(number: number): number {
  return number === MAX_INT32 ? 1 : number + 1;
}
