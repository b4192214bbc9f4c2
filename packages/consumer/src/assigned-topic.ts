import { type RoutedTopic, type Router, routeOf } from '@tailrace/connection';
import { invariant, TailraceError } from '@tailrace/errors';
import type { EpochRange } from '@tailrace/rpc';
import type { PartitionOffset } from './errors.js';
import type { TopicChoice } from './options.js';

export const UNPLACED = -1;

/** The consumer's place in one partition. */
export class Cursor implements PartitionOffset {
  readonly assigned: AssignedTopic;
  readonly topic: string;
  readonly partition: number;
  /** The next record to hand to the application, or `UNPLACED` until `from` or a seek has been looked up. */
  offset = UNPLACED;
  /** Of the record before `offset`. A leader whose log says otherwise has lost records. */
  lastEpoch: EpochRange | undefined;

  constructor(assigned: AssignedTopic, partition: number) {
    this.assigned = assigned;
    this.topic = assigned.name;
    this.partition = partition;
  }

  get isPaused(): boolean {
    return this.assigned.isPaused(this.partition);
  }

  /** Moves to an offset that the leader of this epoch has vouched for. */
  jump(offset: number, leaderEpoch: number): void {
    this.offset = offset;
    this.lastEpoch = { min: 0, max: leaderEpoch };
  }
}

/** A topic that the consumer reads. It has cursors once it has been looked up, and can be paused before that. */
export class AssignedTopic {
  readonly name: string;
  /** What the chosen partitions imply. */
  readonly minPartitionCount: number;
  readonly #cursors = new Map<number, Cursor>();
  readonly #isWhole: boolean;
  #routes: RoutedTopic | undefined;
  #isPaused = false;
  /** The partitions for which `#isPaused` does not hold. */
  readonly #pauseExceptions = new Set<number>();

  constructor({ topic, partitions = [] }: TopicChoice) {
    this.name = topic;
    this.minPartitionCount = partitions.reduce((count, partition) => Math.max(count, partition + 1), 1);
    this.#isWhole = partitions.length === 0;
    for (const partition of partitions) this.#cursors.set(partition, new Cursor(this, partition));
  }

  get isKnown(): boolean {
    return this.#routes !== undefined;
  }

  get routes(): RoutedTopic {
    invariant(this.#routes, 'a topic is looked up before it is read');
    return this.#routes;
  }

  /** Fails for a topic that has been made anew, since offsets in the old one mean nothing there. */
  updateRoutes(routes: RoutedTopic): void {
    if (!this.#routes) {
      for (const partition of this.#cursors.keys()) routeOf(routes, partition);
    } else if (routes.id !== this.#routes.id) {
      throw new TailraceError(
        'UNKNOWN_TOPIC',
        `Topic ${this.name} was deleted and created again while it was being read. Use a new Consumer for the new topic.`,
      );
    }
    for (
      let partition = this.#cursors.size;
      this.#isWhole && partition < routes.partitions.length;
      partition++
    ) {
      const cursor = new Cursor(this, partition);
      // All that a partition added since the first look-up holds is newer than whatever `from` meant.
      if (this.#routes) cursor.offset = 0;
      this.#cursors.set(partition, cursor);
    }
    this.#routes = routes;
  }

  /** Takes up what the router has learned. */
  catchUp(router: Router): void {
    this.updateRoutes(router.cachedTopic(this.name) ?? this.routes);
  }

  /** The cursor of one partition, or of all. */
  cursors(partition?: number): Cursor[] {
    if (partition === undefined) return [...this.#cursors.values()];
    const cursor = this.#cursors.get(partition);
    if (cursor) return [cursor];
    if (this.#cursors.size === 0) return [];
    if (this.#routes) routeOf(this.#routes, partition);
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `This consumer does not read ${this.name}/${partition}. Add the partition to its topics option.`,
    );
  }

  isPaused(partition: number): boolean {
    return this.#isPaused !== this.#pauseExceptions.has(partition);
  }

  setPaused(partition: number | undefined, isPaused: boolean): void {
    if (partition === undefined) {
      this.#isPaused = isPaused;
      this.#pauseExceptions.clear();
    } else if (isPaused === this.#isPaused) {
      this.#pauseExceptions.delete(partition);
    } else {
      this.#pauseExceptions.add(partition);
    }
  }
}
