import {
  failureFields,
  leaderOf,
  RetryTimer,
  type Router,
  routeOf,
  worthRetrying,
} from '@tailrace/connection';
import { Queue } from '@tailrace/platform';
import type { Delivery } from '@tailrace/protocol';
import { type Cursor, UNPLACED } from './assigned-topic.js';
import type { DeliveryReader } from './delivery-reader.js';
import { PartitionError } from './errors.js';
import { EVENTS } from './events.js';
import { FramePool } from './frame-pool.js';
import type { ConsumerSettings } from './options.js';
import type { Placer } from './placer.js';
import { Shelf } from './shelf.js';
import { Subscription } from './subscription.js';

/** An idle stream gets no sign of health, so one that its shard has not refused for this long counts as healthy. */
const HEALTHY_AFTER_MS = 1000;

/** One partition's flow of batches from one shard. A seek, a fault or a change of leader replaces it. */
export interface Stream {
  readonly id: number;
  readonly cursor: Cursor;
  readonly subscription: Subscription;
  readonly leaderEpoch: number;
  acceptedAtMs: number;
  /** Where its next delivery must start; undefined before the first. */
  nextOffset: number | undefined;
  /** A hold makes a stream wind down. Once it has run dry, only what it left on the shelf is still read. */
  flow: 'open' | 'winding-down' | 'dry';
}

export interface Arrival {
  readonly stream: Stream;
  readonly delivery: Delivery;
  /** Set once reading has begun. */
  reader?: DeliveryReader;
  /** Its credit has been given back. */
  isShelved?: boolean;
}

/** A step that waits its turn behind earlier arrivals. It throws when the read must fail. */
type Step = () => void;

/**
 * Keeps a stream going for each wanted cursor, and queues what they deliver in the order that it came.
 *
 * Faults go through the same queue. By the time one is handled, everything delivered before it has been read, so a
 * stream always restarts from its cursor, and reconnecting never adds to the memory that credit allows.
 */
export class Streams {
  readonly #router: Router;
  readonly #placer: Placer;
  readonly #settings: ConsumerSettings;
  readonly #onQueued: () => void;
  /** For a cursor whose wait is over. It may have been placed at its end, and then needs no stream. */
  readonly #restart: (cursor: Cursor) => void;
  readonly #queue = new Queue<Arrival | Step>();
  readonly #shelf: Shelf;
  readonly #frames: FramePool;
  readonly #subscriptions = new Map<string, Subscription>();
  readonly #byId = new Map<number, Stream>();
  readonly #byCursor = new Map<Cursor, Stream>();
  readonly #troubles = new Map<Cursor, { readonly sinceMs: number; failures: number }>();
  readonly #toRetry = new Set<Cursor>();
  readonly #retryTimer: RetryTimer;
  /** Cursors that wait for something else before they get a stream. */
  readonly #suspended = new Map<Cursor, Promise<void>>();
  #lastStreamId = 0;

  constructor(
    router: Router,
    placer: Placer,
    settings: ConsumerSettings,
    onQueued: () => void,
    restart: (cursor: Cursor) => void,
  ) {
    this.#placer = placer;
    this.#shelf = new Shelf(settings.limits.maxBytes);
    this.#frames = new FramePool(2 * settings.limits.maxBytes);
    this.#retryTimer = new RetryTimer(settings.platform, () => this.#retry());
    this.#router = router;
    this.#settings = settings;
    this.#onQueued = onQueued;
    this.#restart = restart;
  }

  /** Starts a stream from the cursor's offset, unless it has one or is waiting for something. */
  start(cursor: Cursor): void {
    const existing = this.#byCursor.get(cursor);
    if (existing) {
      if (this.#shelf.reopen(existing) || existing.flow !== 'dry') return;
      this.#forget(existing);
    }
    if (cursor.isHeld || this.#toRetry.has(cursor) || this.#suspended.has(cursor)) return;
    if (cursor.offset === UNPLACED) {
      this.startAfter(cursor, this.#placer.tryPlace(cursor));
      return;
    }
    const { routes } = cursor.assigned;
    try {
      const { leader, leaderEpoch } = leaderOf(routes, cursor.partition);
      const subscription = this.#subscriptions.get(leader) ?? this.#subscribe(leader);
      const id = ++this.#lastStreamId;
      const stream: Stream = {
        id,
        cursor,
        subscription,
        leaderEpoch,
        acceptedAtMs: Infinity,
        nextOffset: undefined,
        flow: 'open',
      };
      this.#byId.set(id, stream);
      this.#byCursor.set(cursor, stream);
      const { partition, offset, lastEpoch } = cursor;
      const uncommitted = this.#settings.readsUncommitted || undefined;
      subscription.add({
        streamId: id,
        topicId: routes.id,
        partition,
        leaderEpoch,
        offset,
        lastEpoch,
        uncommitted,
      });
    } catch (error) {
      this.#retryLater(cursor, error, this.#nowMs);
    }
  }

  /** For a cursor with no stream. If `work` fails, that counts as a failure to start. */
  startAfter(cursor: Cursor, work: Promise<void>): void {
    this.#suspended.set(cursor, work);
    const inTurn = (step: Step) =>
      this.enqueue(() => {
        if (this.#suspended.get(cursor) !== work) return;
        this.#suspended.delete(cursor);
        step();
      });
    work.then(
      () => inTurn(() => this.#restart(cursor)),
      (error) => inTurn(() => this.#retryLater(cursor, error, this.#nowMs)),
    );
  }

  /** Moves the streams whose leader's term is over, without waiting for that leader to say so. */
  followLeaders(): void {
    for (const { cursor, leaderEpoch } of [...this.#byId.values()]) {
      if (routeOf(cursor.assigned.routes, cursor.partition).leaderEpoch <= leaderEpoch) continue;
      this.stop(cursor);
      if (!cursor.isPaused) this.start(cursor);
    }
    const inUse = new Set(Array.from(this.#byId.values(), ({ subscription }) => subscription));
    for (const [address, subscription] of this.#subscriptions) {
      if (inUse.has(subscription)) continue;
      subscription.close();
      this.#subscriptions.delete(address);
    }
  }

  /** What the cursor's stream has delivered, or still does, is dropped. */
  stop(cursor: Cursor): void {
    this.#toRetry.delete(cursor);
    this.#suspended.delete(cursor);
    this.#troubles.delete(cursor);
    const stream = this.#byCursor.get(cursor);
    if (!stream) return;
    this.#forget(stream);
    if (stream.flow === 'open') stream.subscription.remove(stream.id);
  }

  isCurrent(stream: Stream): boolean {
    return this.#byId.has(stream.id);
  }

  /** The oldest arrival, which the caller must `release` or `shelve`. Throws a fault that cannot be ridden out. */
  take(): Arrival | undefined {
    const shelved = this.#shelf.next();
    if (shelved) return shelved;
    for (let item = this.#queue.shift(); item; item = this.#queue.shift()) {
      if (typeof item === 'function') item();
      else if (item.stream.flow === 'dry') this.release(item);
      else if (this.#shelf.has(item.stream)) this.shelve(item);
      else return item;
    }
    return undefined;
  }

  enqueue(item: Arrival | Step): void {
    this.#queue.push(item);
    this.#onQueued();
  }

  release(arrival: Arrival): void {
    if (arrival.reader?.hasSharedMemory) this.#frames.keep(arrival.delivery.batches);
    if (arrival.isShelved) this.#shelf.remove(arrival);
    else arrival.stream.subscription.release(arrival.delivery);
  }

  /** Keeps a held cursor's arrival for later, and frees its credit for other streams. */
  shelve(arrival: Arrival): void {
    if (arrival.isShelved) return;
    const { stream } = arrival;
    this.#frames.keep(arrival.delivery.batches);
    this.release(arrival);
    if (stream.flow === 'open') stream.subscription.remove(stream.id);
    stream.flow = this.#shelf.add(arrival) ? 'winding-down' : 'dry';
  }

  close(): void {
    this.#retryTimer.close();
    for (const subscription of this.#subscriptions.values()) subscription.close();
    this.#queue.drain();
    this.#shelf.clear();
  }

  get #nowMs(): number {
    return this.#settings.platform.clock.monotonic();
  }

  #subscribe(address: string): Subscription {
    const subscription: Subscription = new Subscription(this.#router, address, this.#settings, this.#frames, {
      onDelivery: (delivery) => this.#receive(subscription, delivery),
      onAccepted: (accepted) => {
        const nowMs = this.#nowMs;
        for (const { streamId } of accepted) {
          const stream = this.#byId.get(streamId);
          if (stream) stream.acceptedAtMs = nowMs;
        }
      },
      onRemoved: (streamIds) => {
        for (const id of streamIds) {
          const stream = this.#byId.get(id);
          if (stream) this.enqueue(() => this.#runDry(stream));
        }
      },
      onFailure: (error) => {
        const atMs = this.#nowMs;
        this.enqueue(() => {
          if (this.#subscriptions.get(address) === subscription) this.#subscriptions.delete(address);
          for (const stream of this.#byId.values()) {
            if (stream.subscription === subscription) this.#fail(stream, error, atMs);
          }
        });
      },
    });
    this.#subscriptions.set(address, subscription);
    return subscription;
  }

  #receive(subscription: Subscription, delivery: Delivery): void {
    const stream = this.#byId.get(delivery.streamId);
    const { error } = delivery;
    if (!stream) {
      subscription.release(delivery);
    } else if (error?.retriable || stream.cursor.assigned.excuses(error)) {
      const atMs = this.#nowMs;
      this.enqueue(() => this.#fail(stream, error, atMs));
    } else {
      this.enqueue({ stream, delivery });
    }
  }

  #runDry(stream: Stream): void {
    if (!this.isCurrent(stream)) return;
    stream.flow = 'dry';
    if (!stream.cursor.isPaused) this.start(stream.cursor);
  }

  #forget(stream: Stream): void {
    this.#byId.delete(stream.id);
    this.#byCursor.delete(stream.cursor);
    this.#shelf.drop(stream);
  }

  #fail(stream: Stream, error: unknown, atMs: number): void {
    if (!this.isCurrent(stream)) return;
    this.#forget(stream);
    const wasHealthy = stream.nextOffset !== undefined || atMs - stream.acceptedAtMs >= HEALTHY_AFTER_MS;
    if (wasHealthy) this.#troubles.delete(stream.cursor);
    this.#retryLater(stream.cursor, error, atMs);
  }

  #retryLater(cursor: Cursor, error: unknown, atMs: number): void {
    if (cursor.isPaused || cursor.isHeld) {
      this.stop(cursor);
      return;
    }
    const { retryTimeoutMs, diagnostics } = this.#settings;
    const trouble = this.#troubles.get(cursor) ?? { sinceMs: atMs, failures: 0 };
    this.#troubles.set(cursor, trouble);
    if (!worthRetrying(error) && !cursor.assigned.excuses(error)) throw error;
    if (atMs - trouble.sinceMs >= retryTimeoutMs) {
      const reason = `Gave up after ${retryTimeoutMs} ms (retryTimeoutMs). ${error.message}`;
      throw new PartitionError(error.code, cursor, reason, { cause: error });
    }
    const { topic, partition } = cursor;
    if (trouble.failures === 0)
      diagnostics.report(EVENTS.requestRetry, () => ({
        request: 'read',
        topic,
        partition,
        ...failureFields(error),
      }));
    this.#toRetry.add(cursor);
    this.#retryTimer.request(++trouble.failures);
  }

  /** One timer and one metadata request serve every cursor that is waiting. */
  async #retry(): Promise<void> {
    const topics = [...new Set([...this.#toRetry].map(({ assigned }) => assigned))];
    const refreshes = await Promise.allSettled(topics.map(({ name }) => this.#router.refreshTopic(name)));
    this.enqueue(() => {
      // With no broker to ask, the routes already known are the best there are.
      for (const [index, refresh] of refreshes.entries()) {
        if (refresh.status === 'fulfilled' || worthRetrying(refresh.reason)) continue;
        if (!topics[index]?.excuses(refresh.reason)) throw refresh.reason;
      }
      const cursors = [...this.#toRetry];
      this.#toRetry.clear();
      for (const cursor of cursors) {
        cursor.assigned.catchUp(this.#router);
        this.start(cursor);
      }
    });
  }
}
