import { type RoutedTopic, type Router, routeOf } from '@tailrace/connection';
import { hasCode, invariant, TailraceError } from '@tailrace/errors';
import type { EpochRange, Position } from '@tailrace/rpc';
import { type PartitionOffset, PartitionRevokedError } from './errors.js';
import type { SeekTarget, TopicChoice } from './options.js';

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
  /** Where it starts, if not where the consumer's `from` says. */
  from: SeekTarget | undefined;
  /** Its reader wants no records for now. What arrives meanwhile is kept. */
  isHeld = false;
  /** The group does not let it be read: `onAssign` has yet to end, or the partition is on its way out. */
  isWithheld = false;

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

  moveTo({ offset, lastEpoch }: Position): void {
    this.offset = offset;
    this.lastEpoch = lastEpoch;
  }

  /** The offset, with what is known of the record before it. Epochs never fall along a log. */
  positionAt(offset: number): Position {
    const { lastEpoch } = this;
    if (offset === this.offset) return { offset, lastEpoch };
    return {
      offset,
      lastEpoch: lastEpoch && offset < this.offset ? { min: 0, max: lastEpoch.max } : undefined,
    };
  }
}

/** Without a group the application chooses partitions. A group grants those of topics that are named or matched. */
type Source = 'chosen' | 'named' | 'matched';

/** A topic that the consumer reads. It has cursors once it has been looked up, and can be paused before that. */
export class AssignedTopic {
  readonly name: string;
  /** What the chosen partitions imply. */
  readonly minPartitionCount: number;
  readonly source: Source;
  readonly #cursors = new Map<number, Cursor>();
  readonly #isWhole: boolean;
  #routes: RoutedTopic | undefined;
  #isPaused = false;
  /** The partitions for which `#isPaused` does not hold. */
  readonly #pauseExceptions = new Set<number>();

  constructor({ topic, partitions = [] }: TopicChoice, source: Source) {
    this.source = source;
    this.name = topic;
    this.minPartitionCount = partitions.reduce((count, partition) => Math.max(count, partition + 1), 1);
    this.#isWhole = source === 'chosen' && partitions.length === 0;
    for (const partition of partitions) this.#cursors.set(partition, new Cursor(this, partition));
  }

  get isKnown(): boolean {
    return this.#routes !== undefined;
  }

  get routes(): RoutedTopic {
    invariant(this.#routes, 'a topic is looked up before it is read');
    return this.#routes;
  }

  /** A topic that has been made anew is refused while the old one has cursors, whose offsets mean nothing there. */
  updateRoutes(routes: RoutedTopic): void {
    if (!this.#routes) {
      for (const partition of this.#cursors.keys()) routeOf(routes, partition);
    } else if (routes.id !== this.#routes.id && this.#cursors.size > 0) {
      // The group is about to take them away.
      if (this.source === 'matched') return;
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
    const routes = router.cachedTopic(this.name);
    if (routes) this.updateRoutes(routes);
    // A group takes a deleted topic's partitions away, so no stream would be left to fail.
    else if (this.source === 'named' && this.isKnown)
      throw new TailraceError('UNKNOWN_TOPIC', `Topic ${this.name} has been deleted.`);
  }

  /** Whether the error only says that a topic which a pattern happened to match is gone, or is no longer ours to read. */
  excuses(error: unknown): error is TailraceError {
    return this.source === 'matched' && hasCode(error, 'UNKNOWN_TOPIC', 'NOT_AUTHORIZED');
  }

  grant(partition: number): Cursor {
    const cursor = new Cursor(this, partition);
    cursor.isWithheld = true;
    this.#cursors.set(partition, cursor);
    return cursor;
  }

  revoke({ partition }: Cursor): void {
    this.#cursors.delete(partition);
  }

  find(partition: number): Cursor | undefined {
    return this.#cursors.get(partition);
  }

  /** The cursor of one partition, or of all. */
  cursors(partition?: number): Cursor[] {
    if (partition === undefined) return [...this.#cursors.values()];
    const cursor = this.#cursors.get(partition);
    if (cursor) return [cursor];
    if (this.source !== 'chosen') throw new PartitionRevokedError({ topic: this.name, partition });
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

  /** Gives the cursors that it affects now. A group's member may pause a partition before it holds it. */
  setPaused(partition: number | undefined, isPaused: boolean): Cursor[] {
    const isAbsent = this.source !== 'chosen' && partition !== undefined && !this.#cursors.has(partition);
    const cursors = isAbsent ? [] : this.cursors(partition);
    if (partition === undefined) {
      this.#isPaused = isPaused;
      this.#pauseExceptions.clear();
    } else if (isPaused === this.#isPaused) {
      this.#pauseExceptions.delete(partition);
    } else {
      this.#pauseExceptions.add(partition);
    }
    return cursors;
  }
}
