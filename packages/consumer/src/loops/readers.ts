import { TailraceError } from '@tailrace/errors';
import type { GroupOffsets } from '@tailrace/producer';
import type { Cursor } from '../assigned-topic.js';
import { PartitionRevokedError } from '../errors.js';
import type { Group } from '../group/group.js';
import { type BatchesOptions, DEFAULT_DRAIN_MS, type ReadOptions } from '../options.js';
import type { Feed, Worker } from '../run/feed.js';
import { FinishLine } from './finish-line.js';
import { Loop, type LoopOptions } from './loop.js';
import { type Source, Tap, type TapOptions } from './tap.js';

/** Opens a consumer's loops, streams and feeds, one at a time. */
export class Readers {
  readonly #source: Source;
  #tap: Tap | undefined;
  /** Set when the tap is one that the application drives. */
  #loop: Loop | undefined;
  #isClosing = false;

  constructor(source: Source) {
    this.#source = source;
  }

  /** Of the reader that is open, if one is. */
  get tap(): Tap | undefined {
    return this.#tap?.hasEnded ? undefined : this.#tap;
  }

  /**
   * A loop opens when it is first iterated, but `'latest'` and `untilEnd` refer to the time of this call. The function
   * that this returns opens it, unless the consumer has begun to close.
   */
  prepareLoop(
    options: BatchesOptions,
    mode: Omit<LoopOptions, 'prepared' | 'signal'>,
  ): () => Loop | undefined {
    const prepared = this.#prepare(options);
    return () => {
      if (this.#isClosing) return undefined;
      this.#makeRoom();
      this.#loop = new Loop(this.#source, { ...mode, prepared, signal: options.signal });
      this.#tap = this.#loop.tap;
      return this.#loop;
    };
  }

  /**
   * Gives a function that opens what `run` reads from, each time with the ends of this call. Both fail while another
   * reader is open, and this also with `CLOSED`.
   */
  prepareFeed(options: ReadOptions): (worker: Worker) => Feed {
    this.#makeRoom();
    const prepared = this.#prepare(options);
    return (worker) => this.#openFeed(worker, prepared, options.signal);
  }

  #openFeed(worker: Worker, prepared: TapOptions['prepared'], signal: AbortSignal | undefined): Feed {
    this.#makeRoom();
    const tap = new Tap(this.#source, {
      worker,
      prepared,
      signal,
      commitsByItself: true,
      handoverMs: DEFAULT_DRAIN_MS,
      // Its handlers have deadlines of their own.
      maxIdleMs: Infinity,
    });
    this.#tap = tap;
    this.#loop = undefined;
    return {
      async next(accept) {
        const hasFed = await tap.next(({ records, spans }) => {
          for (const { cursor, start, end } of spans)
            accept({ claim: tap.claims.of(cursor), records: records.slice(start, end) });
          return true;
        });
        return hasFed ?? false;
      },
      doubtAt: (nowMs) => tap.doubtAt(nowMs),
      end: () => tap.end(),
    };
  }

  /** The next record that a loop will give, or the first that `run` has not finished. */
  position(cursor: Cursor): number {
    return this.tap && this.#loop ? this.#loop.nextOffset(cursor) : this.#finishedOffset(cursor);
  }

  /** How far a `commit()` without arguments goes. It fails rather than leave out records that it was meant for. */
  handledOffsets(group: Group): (cursor: Cursor) => number {
    const loop = this.tap && this.#loop;
    if (loop?.readsAhead) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'A stream reads ahead, so commit() cannot tell what has been handled. Give it the record.',
      );
    }
    // While `onRevoke` runs, the loop may be in the middle of other partitions' records.
    if (group.member?.isRevoking && !group.member.isLost) return (cursor) => this.#finishedOffset(cursor);
    const gone = loop?.handout.forfeited ?? (group.member ? undefined : group.bookmarked);
    if (gone) throw new PartitionRevokedError(gone);
    return (cursor) => this.position(cursor);
  }

  /** Any other reader would make plain commits, which could overtake the transaction's. */
  transactionOffsets(): GroupOffsets {
    const offsets = this.tap && this.#loop?.isManual ? this.#loop.offsetsInHand() : undefined;
    if (offsets) return offsets;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      "offsets() is for the body of a batches or records loop that has commit: 'manual'.",
    );
  }

  #finishedOffset(cursor: Cursor): number {
    return this.tap?.claims.finishedOffset(cursor) ?? cursor.offset;
  }

  /** Stops the open reader, and resolves when its work has ended. Gives undefined when there is none to wait for. */
  drain(drainMs: number): Promise<void> | undefined {
    this.#isClosing = true;
    const { tap } = this;
    const loop = this.#loop;
    if (!tap) return undefined;
    // Without a group, nothing depends on whether a loop finishes what it has.
    const drained = tap.drain(loop && !this.#source.group ? 0 : drainMs);
    return drained.then(() => (loop ? loop.end() : tap.ended));
  }

  #prepare({ untilEnd, until, signal }: BatchesOptions): Promise<FinishLine | undefined> {
    if (this.#isClosing) throw new TailraceError('CLOSED', 'The client has been closed.');
    const { assignment, group } = this.#source;
    const line = untilEnd
      ? FinishLine.measure(assignment, signal)
      : until && FinishLine.at(until, assignment, signal);
    const placed = untilEnd && !group ? assignment.place(signal) : assignment.beginPlacing(signal);
    const prepared = Promise.all([line, placed]).then(([found]) => found);
    prepared.catch(() => {});
    return prepared;
  }

  #makeRoom(): void {
    // The application need not return to a loop that it has aborted.
    if (this.tap?.isStopped) this.#loop?.end().catch(() => {});
    if (!this.tap) return;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      'This consumer already has a batches loop running, or records, a stream or run. End that first, or use a second Consumer.',
    );
  }
}
