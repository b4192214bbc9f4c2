import type { Readable } from 'node:stream';
import { checkOptions, checkValue, is, Router } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable } from '@tailrace/platform';
import type { GroupOffsets } from '@tailrace/producer';
import type { Field, PartitionRecord } from '@tailrace/records';
import { type Decoded, decodeRecord } from '@tailrace/serde';
import { type Cursor, UNPLACED } from './assigned-topic.js';
import { Assignment } from './assignment.js';
import type { PartitionOffset } from './errors.js';
import { type Committable, commitsOf, commitsUpTo } from './group/commits.js';
import { Group } from './group/group.js';
import { byPartition } from './group/member.js';
import { needsGroup } from './group/options.js';
import { batchesOf, type ConsumerBatch, type Decoder } from './loops/batches.js';
import type { Loop } from './loops/loop.js';
import { Readers } from './loops/readers.js';
import { RecordStream } from './loops/record-stream.js';
import { RecordIterator } from './loops/records.js';
import {
  BATCHES_RULES,
  type BatchesOptions,
  CALL_RULES,
  CLOSE_RULES,
  type CloseOptions,
  type ConsumerCallOptions,
  type ConsumerOptions,
  checkPositions,
  consumerSettings,
  DEFAULT_DRAIN_MS,
  type PartitionSelector,
  READ_RULES,
  type ReadOptions,
  SEEK_TARGET_RULE,
  type SeekTarget,
  type TopicPartition,
} from './options.js';
import type { ExactlyOnceHandler, ExactlyOnceOptions, Handler, RunOptions } from './run/options.js';
import { Runner } from './run/run.js';

/** Its buffers stay valid for as long as they are held. */
export type ConsumerRecord<K = Buffer, V = Buffer> = Decoded<PartitionRecord, K, V>;

/** Reads topics, in order within each partition, alone or in a group. It connects on first use. */
export class Consumer<K = Buffer, V = Buffer> implements AsyncDisposable {
  readonly #decode: Decoder<ConsumerRecord<K, V>>;
  readonly #router: Router;
  readonly #assignment: Assignment;
  readonly #group: Group | undefined;
  readonly #readers: Readers;
  readonly #runner: Runner<ConsumerRecord<K, V>>;
  #closed: Promise<void> | undefined;

  constructor(options: ConsumerOptions<K, V>) {
    const settings = consumerSettings(options);
    const { serde } = options;
    const router = new Router(settings);
    const assignment = new Assignment(router, settings, (...place) => this.#group?.beforePlacing(...place));
    this.#decode = serde?.key || serde?.value ? (record) => decodeRecord(record, serde) : undefined;
    this.#router = router;
    this.#assignment = assignment;
    this.#group = settings.group && new Group(settings.group, settings, router, assignment);
    const source = { settings, router, assignment, group: this.#group };
    this.#readers = new Readers(source);
    this.#runner = new Runner(source, this.#readers, this.#decode);
  }

  /**
   * Yields batches of records, never empty, until the loop is left, the signal aborts or the consumer closes. Without
   * a group a yielded batch counts as read. With one, it does once the next is asked for.
   */
  batches(
    options: BatchesOptions = {},
  ): AsyncGenerator<ConsumerBatch<ConsumerRecord<K, V>>, void, undefined> {
    return batchesOf(this.#prepareLoop('batches', options), this.#decode, this.#group !== undefined);
  }

  /** Like `batches`, a record at a time. A record counts as read once the next is asked for. */
  records(options: BatchesOptions = {}): AsyncIterableIterator<ConsumerRecord<K, V>> {
    return new RecordIterator(this.#prepareLoop('records', options), this.#decode);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<ConsumerRecord<K, V>> {
    return this.records();
  }

  /** The records as an object stream. It reads ahead, so a group commits only what `commit` is given. */
  stream(options: ReadOptions = {}): Readable {
    checkOptions('stream', options, READ_RULES);
    const loop = this.#readers.prepareLoop(options, { commitsByItself: false, readsAhead: true })() as Loop;
    return new RecordStream(loop, this.#decode, options.signal);
  }

  /**
   * Calls the handler for each record, in order per key, with retries and dead letters. It commits up to the first
   * record that is not finished, and resolves once the consumer has closed.
   */
  run(handler: Handler<ConsumerRecord<K, V>>, options?: RunOptions): Promise<void>;
  /** With `exactlyOnce`, what the handler sends is committed together with the group's offsets. */
  run<OutputKey = Field, OutputValue = Field>(
    handler: ExactlyOnceHandler<ConsumerRecord<K, V>, OutputKey, OutputValue>,
    options: ExactlyOnceOptions<OutputKey, OutputValue>,
  ): Promise<void>;
  async run(
    handler: ExactlyOnceHandler<ConsumerRecord<K, V>, unknown, unknown>,
    options: RunOptions | ExactlyOnceOptions<unknown, unknown> = {},
  ): Promise<void> {
    await this.#runner.run(handler, options);
    await this.#closed;
  }

  /**
   * Commits past the given records, or at the given positions, or with no argument past all that has been handed out.
   * Fails with `PartitionRevokedError` for a partition that the consumer does not hold.
   */
  async commit(
    what?: Committable | readonly Committable[],
    options: ConsumerCallOptions = {},
  ): Promise<void> {
    const group = this.#groupFor('commit', options);
    if (this.#readers.tap?.claims.hasOutput) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'commit() cannot be called during an exactlyOnce run, which commits offsets together with their output.',
      );
    }
    const { member } = group;
    const commits =
      what === undefined
        ? commitsUpTo(this.#readers.handledOffsets(group), member)
        : commitsOf([what].flat(), this.#assignment, member);
    if (member) await group.staying(() => abortable(member.committer.commit(commits), options.signal));
  }

  /**
   * For `tx.commitOffsets`: the offsets past the batch or record that a loop with `commit: 'manual'` has in hand. Fails
   * with `PartitionRevokedError` if one of their partitions has been lost.
   */
  offsets(): GroupOffsets {
    this.#groupFor('offsets', {});
    return this.#readers.transactionOffsets();
  }

  /** What the group has committed, whichever member holds the partition. It does not join the group. */
  async committed(options: ConsumerCallOptions = {}): Promise<PartitionOffset[]> {
    const view = await this.#groupFor('committed', options).coordinator.inspect(options.signal);
    return (view?.partitions ?? []).flatMap(({ topic, partition, committed }) =>
      committed ? [{ topic, partition, offset: committed.offset }] : [],
    );
  }

  /** The partitions that the consumer holds now. */
  assignment(): TopicPartition[] {
    return this.#assignment.cursors.map(({ topic, partition }) => ({ topic, partition })).sort(byPartition);
  }

  /**
   * Moves one partition, or all of a topic's. No record is handed out until it has ended, and none from before it
   * afterwards. When it fails, nothing has moved.
   */
  async seek(
    partitions: PartitionSelector,
    target: SeekTarget,
    options: ConsumerCallOptions = {},
  ): Promise<void> {
    checkValue('The target of seek', target, SEEK_TARGET_RULE);
    this.#assignment.topicOf(partitions);
    await this.#call('seek', options, () =>
      this.#assignment.seek(partitions, target, options.signal, (moved) => this.#sought(moved)),
    );
  }

  /** Like `seek`, for any number of partitions with one request to each leader. It takes what `positions` gives. */
  async seekMany(positions: readonly PartitionOffset[], options: ConsumerCallOptions = {}): Promise<void> {
    checkPositions('The positions of seekMany', positions);
    await this.#call('seekMany', options, () =>
      this.#assignment.seekMany(positions, options.signal, (moved) => this.#sought(moved)),
    );
  }

  /**
   * Where the partition will be read from next. Once it has been read to its end, that is the `expectedOffset` for a
   * conditional append, even if it is empty or ends in what is never handed out.
   */
  async position(partition: TopicPartition, options: ConsumerCallOptions = {}): Promise<number> {
    const topic = this.#assignment.topicOf(partition);
    checkValue('The partition', partition.partition, is.integer(0));
    const select = () => topic.cursors(partition.partition);
    await this.#call('position', options, () => this.#assignment.place(options.signal, select));
    return this.#readers.position(select()[0] as Cursor);
  }

  /** The position of every partition. Awaiting this also fixes where `from: 'latest'` starts. */
  async positions(options: ConsumerCallOptions = {}): Promise<PartitionOffset[]> {
    await this.#call('positions', options, () => this.#assignment.place(options.signal));
    return this.#assignment.cursors
      .map((cursor) => ({
        topic: cursor.topic,
        partition: cursor.partition,
        offset: this.#readers.position(cursor),
      }))
      .filter(({ offset }) => offset !== UNPLACED);
  }

  /** Hands out nothing more from one partition, from one topic or, with no argument, at all. */
  pause(partitions?: PartitionSelector): void {
    this.#assignment.setPaused(partitions, true);
  }

  resume(partitions?: PartitionSelector): void {
    const cursors = this.#assignment.setPaused(partitions, false);
    this.#readers.tap?.resumed(cursors);
  }

  /**
   * Ends a running loop without an error, lets work under way finish for `drainMs`, commits it, and leaves the group.
   * Calls that are still waiting then fail with `CLOSED`. A handler, a loop's body or a callback is itself such work, so
   * it calls this without awaiting it.
   */
  async close(options: CloseOptions = {}): Promise<void> {
    checkOptions('close', options, CLOSE_RULES);
    if (this.#closed) return this.#closed.catch(() => {});
    this.#closed = this.#close(options.drainMs ?? DEFAULT_DRAIN_MS);
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(drainMs: number): Promise<void> {
    this.#runner.beginClosing();
    const drained = this.#readers.drain(drainMs);
    try {
      await (this.#group ? this.#group.close(drainMs, drained) : drained);
    } finally {
      this.#router.close();
    }
  }

  #sought(moved: Cursor[]): void {
    this.#group?.sought(moved);
    this.#readers.tap?.sought(moved);
  }

  #prepareLoop(caller: string, options: BatchesOptions): () => Loop | undefined {
    checkOptions(caller, options, BATCHES_RULES);
    if (options.until) {
      checkPositions(`The ${caller} option until`, options.until);
      if (this.#group || options.untilEnd)
        throw new TailraceError('INVALID_ARGUMENT', 'until cannot be used with untilEnd, or in a group.');
    }
    return this.#readers.prepareLoop(options, {
      commitsByItself: options.commit !== 'manual',
      readsAhead: false,
    });
  }

  #check(caller: string, options: ConsumerCallOptions): void {
    checkOptions(caller, options, CALL_RULES);
    this.#router.closing.throwIfAborted();
  }

  /** For a call that needs the consumer's partitions, which a group must first give it. */
  #call(caller: string, options: ConsumerCallOptions, call: () => Promise<void>): Promise<void> {
    this.#check(caller, options);
    return this.#group ? this.#group.asMember(options.signal, call) : call();
  }

  #groupFor(caller: string, options: ConsumerCallOptions): Group {
    this.#check(caller, options);
    if (!this.#group) throw needsGroup(`${caller}()`);
    return this.#group;
  }
}
