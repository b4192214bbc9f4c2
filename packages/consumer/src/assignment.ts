import { checkValue, is, lookUpOffsets, type PartitionOffsets, type Router } from '@tailrace/connection';
import { didYouMean, TailraceError } from '@tailrace/errors';
import { abortable } from '@tailrace/platform';
import { AssignedTopic, type Cursor } from './assigned-topic.js';
import {
  OffsetLostError,
  OffsetOutOfRangeError,
  type OffsetRange,
  type PartitionOffset,
  PartitionRevokedError,
} from './errors.js';
import {
  type ConsumerSettings,
  type PartitionSelector,
  type SeekTarget,
  type TopicPartition,
  timestampOf,
} from './options.js';
import { Placer, type Placing } from './placer.js';

type Signal = AbortSignal | undefined;

export interface ReadableEnd {
  readonly topicId: string;
  readonly partition: number;
  readonly offset: number;
}

/** The partitions that a consumer reads, and every way of placing their cursors other than by reading. */
export class Assignment {
  readonly placer: Placer;
  readonly #router: Router;
  readonly #settings: ConsumerSettings;
  readonly #topics: Map<string, AssignedTopic>;
  /** For the topics that a pattern has yet to match. */
  #isPaused = false;
  #lastMove: Promise<unknown> | undefined;

  constructor(router: Router, settings: ConsumerSettings, beforePlacing: Placing['beforePlacing']) {
    this.#router = router;
    this.#settings = settings;
    const source = settings.group ? 'named' : 'chosen';
    this.#topics = new Map(
      settings.topics.map((choice) => [choice.topic, new AssignedTopic(choice, source)]),
    );
    this.placer = new Placer(router, {
      from: settings.from,
      offsetOf: (target, offsets) => this.#offsetOf(target, offsets),
      beforePlacing,
    });
  }

  /** The topics that the application gave by name. */
  get namedTopics(): AssignedTopic[] {
    return [...this.#topics.values()].filter(({ source }) => source !== 'matched');
  }

  get cursors(): Cursor[] {
    return [...this.#topics.values()].flatMap((topic) => topic.cursors());
  }

  /** While cursors are being moved, a promise that resolves when the moves asked for so far have ended. */
  get moving(): Promise<unknown> | undefined {
    return this.#lastMove;
  }

  topicOf(selector: PartitionSelector): AssignedTopic {
    checkValue('The partition', selector, { ...is.object, expected: 'given as { topic, partition }' });
    const { topic, partition } = selector;
    checkValue('The topic', topic, is.text);
    if (partition !== undefined) checkValue('The partition', partition, is.integer(0));
    const assigned = this.#topics.get(topic);
    if (assigned) return assigned;
    if (this.#settings.patterns.some((pattern) => topic.search(pattern) >= 0)) return this.topicNamed(topic);
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `This consumer does not read the topic ${JSON.stringify(topic)}.${didYouMean(topic, this.#topics.keys())}`,
    );
  }

  /** A topic that is not known yet is taken to match a pattern. */
  topicNamed(name: string): AssignedTopic {
    let topic = this.#topics.get(name);
    if (!topic) {
      topic = new AssignedTopic({ topic: name }, 'matched');
      topic.setPaused(undefined, this.#isPaused);
      this.#topics.set(name, topic);
    }
    return topic;
  }

  /** Gives the cursors that it affects now. */
  setPaused(selector: PartitionSelector | undefined, isPaused: boolean): Cursor[] {
    if (selector !== undefined) return this.topicOf(selector).setPaused(selector.partition, isPaused);
    this.#isPaused = isPaused;
    return [...this.#topics.values()].flatMap((topic) => topic.setPaused(undefined, isPaused));
  }

  /** Takes up new leaders and partitions. */
  catchUp(): void {
    for (const topic of this.#topics.values()) topic.catchUp(this.#router);
  }

  /** Waits for earlier seeks and for the topics, then starts to place cursors, but waits for no leader. */
  async beginPlacing(signal: Signal): Promise<void> {
    await this.#inTurn(signal, () => this.lookUpTopics(signal));
    // Whoever needs a cursor that this fails to place tries again, and hears why.
    for (const cursor of this.cursors) this.placer.tryPlace(cursor).catch(() => {});
  }

  /** Waits until each selected cursor has a place: for one that had none, the one that `from` names. */
  async place(signal: Signal, select = () => this.cursors): Promise<void> {
    await this.beginPlacing(signal);
    await this.#router.retry({ timeoutMs: this.#settings.retryTimeoutMs, signal }, async (failures) => {
      const stale = new Set(failures > 0 ? select().map(({ topic }) => topic) : []);
      await Promise.all(Array.from(stale, (name) => this.#router.refreshTopic(name)));
      await Promise.all(select().map((cursor) => this.placer.tryPlace(cursor)));
    });
  }

  /** Moves all the selected cursors or none, and tells `onMoved` before `moving` resolves. */
  seek(
    selector: PartitionSelector,
    target: SeekTarget,
    signal: Signal,
    onMoved: (cursors: Cursor[]) => void,
  ): Promise<void> {
    const topic = this.topicOf(selector);
    const { partition } = selector;
    const select = () => new Map(topic.cursors(partition).map((cursor) => [cursor, target]));
    return this.#move(select, timestampOf(target), signal, onMoved);
  }

  /** Like `seek`, with an offset for each partition. */
  seekMany(
    positions: readonly PartitionOffset[],
    signal: Signal,
    onMoved: (cursors: Cursor[]) => void,
  ): Promise<void> {
    const select = () => new Map(positions.map((at) => [this.cursorOf(at), { offset: at.offset }]));
    return this.#move(select, undefined, signal, onMoved);
  }

  /** Its topic must have been looked up. */
  cursorOf(at: TopicPartition): Cursor {
    return this.topicOf(at).cursors(at.partition)[0] as Cursor;
  }

  #move(
    select: () => ReadonlyMap<Cursor, SeekTarget>,
    timestamp: number | undefined,
    signal: Signal,
    onMoved: (cursors: Cursor[]) => void,
  ): Promise<void> {
    return this.#inTurn(signal, async () => {
      await this.lookUpTopics(signal);
      const targets = select();
      const cursors = [...targets.keys()];
      const found = await this.#offsets(cursors, timestamp, signal);
      const revoked = cursors.find((cursor) => cursor.assigned.find(cursor.partition) !== cursor);
      if (revoked) throw new PartitionRevokedError(revoked);
      const moves = found.map(([cursor, offsets]) => ({
        cursor,
        offsets,
        offset: this.#offsetOf(targets.get(cursor) as SeekTarget, offsets),
      }));
      for (const { cursor, offsets, offset } of moves) cursor.jump(offset, offsets.leaderEpoch);
      onMoved(cursors);
    });
  }

  /** How far the partitions can be read now. */
  async ends(partitions: readonly TopicPartition[], signal: Signal): Promise<ReadableEnd[]> {
    const found = await this.#offsets(partitions, undefined, signal);
    return found.map(([{ partition }, offsets]) => ({
      topicId: offsets.topicId,
      partition,
      offset: this.#readableEndOf(offsets),
    }));
  }

  /** Where to go on from an offset that retention has removed. Throws unless `onOffsetLost` allows a skip. */
  afterLoss(at: PartitionOffset, range: OffsetRange, readableEnd: number): number {
    const { onOffsetLost } = this.#settings;
    if (onOffsetLost === 'error') throw new OffsetLostError(at, range);
    return onOffsetLost === 'earliest' ? range.startOffset : Math.max(range.startOffset, readableEnd);
  }

  /** Moves take effect in the order of the calls, whether or not the application awaits each one. */
  #inTurn(signal: Signal, move: () => Promise<void>): Promise<void> {
    const result = Promise.resolve(this.#lastMove).then(move);
    const ended = Promise.allSettled([result]).then(() => {
      if (this.#lastMove === ended) this.#lastMove = undefined;
    });
    this.#lastMove = ended;
    return abortable(result, signal);
  }

  async lookUpTopics(signal: Signal, { refresh = false } = {}): Promise<void> {
    const wanted = this.namedTopics.filter((topic) => refresh || !topic.isKnown);
    if (wanted.length === 0) return;
    await this.#router.retry({ timeoutMs: this.#settings.retryTimeoutMs, signal }, () =>
      Promise.all(
        wanted.map(async (topic) =>
          topic.updateRoutes(await this.#router.refreshTopic(topic.name, topic.minPartitionCount)),
        ),
      ),
    );
  }

  #readableEndOf({ startOffset, stableOffset, endOffset }: PartitionOffsets): number {
    return this.#settings.readsUncommitted ? endOffset : Math.max(startOffset, stableOffset);
  }

  #offsetOf(target: SeekTarget, offsets: PartitionOffsets): number {
    if (target === 'earliest') return offsets.startOffset;
    if (target === 'latest') return this.#readableEndOf(offsets);
    if ('timestamp' in target) return offsets.offsetAtTime ?? offsets.endOffset;
    const at = { ...offsets, offset: target.offset };
    if (at.offset > offsets.endOffset) throw new OffsetOutOfRangeError(at, offsets);
    return at.offset < offsets.startOffset
      ? this.afterLoss(at, offsets, this.#readableEndOf(offsets))
      : at.offset;
  }

  async #offsets<Place extends TopicPartition>(
    places: readonly Place[],
    timestamp: number | undefined,
    signal: Signal,
  ): Promise<[Place, PartitionOffsets][]> {
    const lookups = places.map(({ topic, partition }) => ({ topic, partition, timestamp }));
    try {
      const timeoutMs = this.#settings.retryTimeoutMs;
      const found = await lookUpOffsets(this.#router, lookups, { timeoutMs, signal });
      return found.map((offsets, index) => [places[index] as Place, offsets]);
    } finally {
      // The look-up goes by name. If that now means another topic, say so in place of its answer or its error.
      for (const name of new Set(places.map(({ topic }) => topic)))
        this.topicNamed(name).catchUp(this.#router);
    }
  }
}
