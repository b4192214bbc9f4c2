import { checkValue, is, lookUpOffsets, type PartitionOffsets, type Router } from '@tailrace/connection';
import { didYouMean, TailraceError } from '@tailrace/errors';
import { abortable } from '@tailrace/platform';
import { AssignedTopic, type Cursor } from './assigned-topic.js';
import { OffsetLostError, OffsetOutOfRangeError, type OffsetRange, type PartitionOffset } from './errors.js';
import type { ConsumerSettings, PartitionSelector, SeekTarget } from './options.js';
import { Placer } from './placer.js';

type Signal = AbortSignal | undefined;

/** The partitions that a consumer reads, and every way of placing their cursors other than by reading. */
export class Assignment {
  readonly placer: Placer;
  readonly #router: Router;
  readonly #settings: ConsumerSettings;
  readonly #topics: ReadonlyMap<string, AssignedTopic>;
  #lastMove: Promise<unknown> | undefined;

  constructor(router: Router, settings: ConsumerSettings) {
    this.#router = router;
    this.#settings = settings;
    this.#topics = new Map(settings.topics.map((choice) => [choice.topic, new AssignedTopic(choice)]));
    const { from } = settings;
    const query = { timestamp: timestampOf(from), startOnly: from === 'earliest' };
    this.placer = new Placer(router, query, (offsets) => this.#offsetOf(from, offsets));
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
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `This consumer does not read the topic ${JSON.stringify(topic)}.${didYouMean(topic, this.#topics.keys())}`,
    );
  }

  /** Takes up new leaders and partitions, once every topic has been looked up. */
  catchUp(): void {
    for (const topic of this.#topics.values()) topic.catchUp(this.#router);
  }

  /** Waits for earlier seeks and for the topics, then starts to place cursors, but waits for no leader. */
  async beginPlacing(signal: Signal): Promise<void> {
    await this.#inTurn(signal, () => this.#lookUpTopics(signal));
    // Whoever needs a cursor that this fails to place tries again, and hears why.
    for (const cursor of this.cursors) this.placer.tryPlace(cursor).catch(() => {});
  }

  /** Waits until each selected cursor has a place: for one that had none, the one that `from` names. */
  async place(signal: Signal, select = () => this.cursors): Promise<void> {
    await this.beginPlacing(signal);
    await this.#router.retry({ timeoutMs: this.#settings.retryTimeoutMs, signal }, async (failures) => {
      if (failures > 0)
        await Promise.all(Array.from(this.#topics.keys(), (name) => this.#router.refreshTopic(name)));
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
    return this.#inTurn(signal, async () => {
      await this.#lookUpTopics(signal);
      const cursors = topic.cursors(partition);
      await this.#move(cursors, target, signal);
      onMoved(cursors);
    });
  }

  /** Where each partition ends now. */
  async ends(signal: Signal): Promise<Map<Cursor, number>> {
    await this.#lookUpTopics(signal, { refresh: true });
    const found = await this.#offsets(this.cursors, undefined, signal);
    return new Map(found.map(([cursor, { endOffset }]) => [cursor, endOffset]));
  }

  /** Where to go on from an offset that retention has removed. Throws unless `onOffsetLost` allows a skip. */
  afterLoss(at: PartitionOffset, range: OffsetRange): number {
    const { onOffsetLost } = this.#settings;
    if (onOffsetLost === 'error') throw new OffsetLostError(at, range);
    return onOffsetLost === 'earliest' ? range.startOffset : range.endOffset;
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

  async #lookUpTopics(signal: Signal, { refresh = false } = {}): Promise<void> {
    const wanted = [...this.#topics.values()].filter((topic) => refresh || !topic.isKnown);
    if (wanted.length === 0) return;
    await this.#router.retry({ timeoutMs: this.#settings.retryTimeoutMs, signal }, () =>
      Promise.all(
        wanted.map(async (topic) =>
          topic.updateRoutes(await this.#router.refreshTopic(topic.name, topic.minPartitionCount)),
        ),
      ),
    );
  }

  async #move(cursors: readonly Cursor[], target: SeekTarget, signal: Signal): Promise<void> {
    const found = await this.#offsets(cursors, timestampOf(target), signal);
    const moves = found.map(([cursor, offsets]) => ({
      cursor,
      offsets,
      offset: this.#offsetOf(target, offsets),
    }));
    for (const { cursor, offsets, offset } of moves) cursor.jump(offset, offsets.leaderEpoch);
  }

  #offsetOf(target: SeekTarget, offsets: PartitionOffsets): number {
    if (target === 'earliest') return offsets.startOffset;
    if (target === 'latest') return offsets.endOffset;
    if ('timestamp' in target) return offsets.offsetAtTime ?? offsets.endOffset;
    const at = { ...offsets, offset: target.offset };
    if (at.offset > offsets.endOffset) throw new OffsetOutOfRangeError(at, offsets);
    return at.offset < offsets.startOffset ? this.afterLoss(at, offsets) : at.offset;
  }

  async #offsets(
    cursors: readonly Cursor[],
    timestamp: number | undefined,
    signal: Signal,
  ): Promise<[Cursor, PartitionOffsets][]> {
    const lookups = cursors.map(({ topic, partition }) => ({ topic, partition, timestamp }));
    try {
      const timeoutMs = this.#settings.retryTimeoutMs;
      const found = await lookUpOffsets(this.#router, lookups, { timeoutMs, signal });
      return found.map((offsets, index) => [cursors[index] as Cursor, offsets]);
    } finally {
      // The look-up goes by name. If that now means another topic, say so in place of its answer or its error.
      for (const topic of new Set(cursors.map(({ assigned }) => assigned))) topic.catchUp(this.#router);
    }
  }
}

function timestampOf(target: SeekTarget): number | undefined {
  return typeof target === 'object' && 'timestamp' in target ? Number(target.timestamp) : undefined;
}
