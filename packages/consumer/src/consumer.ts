import { checkOptions, checkValue, is, Router } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, followSignals } from '@tailrace/platform';
import type { PartitionRecord } from '@tailrace/records';
import type { Cursor } from './assigned-topic.js';
import { Assignment } from './assignment.js';
import type { PartitionOffset } from './errors.js';
import {
  BATCHES_RULES,
  type BatchesOptions,
  CALL_RULES,
  type ConsumerCallOptions,
  type ConsumerOptions,
  type ConsumerSettings,
  consumerSettings,
  type PartitionSelector,
  SEEK_TARGET_RULE,
  type SeekTarget,
  type TopicPartition,
} from './options.js';
import { Reading } from './reading.js';

/** Its buffers stay valid for as long as they are held. */
export type ConsumerRecord = PartitionRecord;

/** Reads topics, in order within each partition. It connects on first use. */
export class Consumer implements AsyncDisposable {
  readonly #settings: ConsumerSettings;
  readonly #router: Router;
  readonly #assignment: Assignment;
  #reading: Reading | undefined;

  constructor(options: ConsumerOptions) {
    this.#settings = consumerSettings(options);
    this.#router = new Router(this.#settings);
    this.#assignment = new Assignment(this.#router, this.#settings);
  }

  /**
   * Yields batches of records, never empty, until the loop is left, the signal aborts or the consumer closes. A
   * yielded batch counts as read, and the next call goes on after it, also when this one ended with an error.
   */
  batches(options: BatchesOptions = {}): AsyncGenerator<ConsumerRecord[], void, undefined> {
    checkOptions('batches', options, BATCHES_RULES);
    this.#router.closing.throwIfAborted();
    const { untilEnd, signal } = options;
    // A generator runs only when iterated, but `'latest'` and `untilEnd` refer to the time of this call.
    const prepared = Promise.all([
      untilEnd ? this.#assignment.ends(signal) : undefined,
      untilEnd ? this.#assignment.place(signal) : this.#assignment.beginPlacing(signal),
    ]);
    const ends = prepared.then(([found]) => found);
    ends.catch(() => {});
    return this.#read(ends, signal);
  }

  /**
   * Moves one partition, or all of a topic's. No batch is yielded until it has ended, and none from before it
   * afterwards. When it fails, nothing has moved.
   */
  async seek(
    partitions: PartitionSelector,
    target: SeekTarget,
    options: ConsumerCallOptions = {},
  ): Promise<void> {
    checkValue('The target of seek', target, SEEK_TARGET_RULE);
    checkOptions('seek', options, CALL_RULES);
    this.#router.closing.throwIfAborted();
    await this.#assignment.seek(partitions, target, options.signal, (moved) => this.#reading?.moved(moved));
  }

  /** The offset of the next record that `batches` will yield from the partition. */
  async position(partition: TopicPartition, options: ConsumerCallOptions = {}): Promise<number> {
    const topic = this.#assignment.topicOf(partition);
    checkValue('The partition', partition.partition, is.integer(0));
    await this.#place('position', options, () => topic.cursors(partition.partition));
    const [cursor] = topic.cursors(partition.partition) as [Cursor];
    return cursor.offset;
  }

  /** The position of every partition. Awaiting this also fixes where `from: 'latest'` starts. */
  async positions(options: ConsumerCallOptions = {}): Promise<PartitionOffset[]> {
    await this.#place('positions', options);
    return this.#assignment.cursors.map(({ topic, partition, offset }) => ({ topic, partition, offset }));
  }

  /** From the next batch on, yields nothing from one partition, from one topic or, with no argument, at all. */
  pause(partitions?: PartitionSelector): void {
    this.#setPaused(partitions, true);
  }

  resume(partitions?: PartitionSelector): void {
    const cursors = this.#setPaused(partitions, false);
    this.#reading?.resumed(cursors);
  }

  /** Ends a running `batches` loop without an error, and fails other waiting calls with `CLOSED`. */
  async close(): Promise<void> {
    this.#router.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #place(caller: string, options: ConsumerCallOptions, select?: () => Cursor[]): Promise<void> {
    checkOptions(caller, options, CALL_RULES);
    this.#router.closing.throwIfAborted();
    await this.#assignment.place(options.signal, select);
  }

  #setPaused(partitions: PartitionSelector | undefined, isPaused: boolean): Cursor[] {
    return (partitions === undefined ? this.#settings.topics : [partitions]).flatMap(
      (selector: PartitionSelector) => {
        const topic = this.#assignment.topicOf(selector);
        const cursors = topic.cursors(selector.partition);
        topic.setPaused(selector.partition, isPaused);
        return cursors;
      },
    );
  }

  async *#read(
    ends: Promise<Map<Cursor, number> | undefined>,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<ConsumerRecord[], void, undefined> {
    const { closing } = this.#router;
    const ending = new AbortController();
    const stopFollowing = followSignals(ending, [closing, signal]);
    try {
      const reading = this.#beginReading(await ends, ending.signal);
      for (;;) {
        while (this.#assignment.moving) await abortable(this.#assignment.moving, ending.signal);
        ending.signal.throwIfAborted();
        const records = reading.harvest();
        if (records.length > 0) yield records;
        else if (reading.isFinished) return;
        else await reading.change();
      }
    } catch (error) {
      if (!closing.aborted) throw error;
    } finally {
      stopFollowing();
      ending.abort();
    }
  }

  /** The reading closes as the signal aborts, even if the application never returns to its loop. */
  #beginReading(ends: Map<Cursor, number> | undefined, signal: AbortSignal): Reading {
    signal.throwIfAborted();
    if (this.#reading) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'This consumer already has a batches loop running. Leave that loop first, or use a second Consumer.',
      );
    }
    const reading = new Reading(this.#router, this.#assignment, this.#settings, ends);
    this.#reading = reading;
    signal.addEventListener('abort', () => {
      this.#reading = undefined;
      reading.close();
    });
    return reading;
  }
}
