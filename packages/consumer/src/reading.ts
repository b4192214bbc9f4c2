import { setMaxListeners } from 'node:events';
import type { Router } from '@tailrace/connection';
import type { TailraceError } from '@tailrace/errors';
import { type Deferred, deferred, repeat } from '@tailrace/platform';
import type { PartitionRecord } from '@tailrace/records';
import { type Cursor, UNPLACED } from './assigned-topic.js';
import type { Assignment } from './assignment.js';
import { DeliveryReader, type Harvest, isFull } from './delivery-reader.js';
import { CorruptDataError, LogDivergedError, OffsetOutOfRangeError, PartitionError } from './errors.js';
import type { ConsumerSettings } from './options.js';
import { Repairs } from './repairs.js';
import { type Arrival, Streams } from './streams.js';

const IDLE_WAKE_MS = 60_000;
/** A leader that is frozen, or has been replaced without hearing of it, looks just like an idle one. */
const CHECK_ROUTES_MS = 1000;

/** The records from index `start` up to `end` are of one partition. */
export interface Span {
  readonly cursor: Cursor;
  readonly start: number;
  readonly end: number;
}

export interface Crop {
  readonly records: PartitionRecord[];
  readonly spans: Span[];
}

/** One loop's flow of records. Cursors move only past records that it gives, so it can be dropped at any moment. */
export class Reading {
  readonly #assignment: Assignment;
  readonly #settings: ConsumerSettings;
  readonly #streams: Streams;
  readonly #repairs: Repairs;
  readonly #closing = new AbortController();
  #hasNewRoutes = false;
  /** Set for `untilEnd` and `until`. */
  readonly #ends: ReadonlyMap<Cursor, number> | undefined;
  /** The cursors that this loop is waiting for. One that has been paused from the start is not among them. */
  readonly #unfinished = new Set<Cursor>();
  /** Those that it has ever waited for, since one that had reached its end can be taken back. */
  readonly #begun = new WeakSet<Cursor>();
  #current: Arrival | undefined;
  /** An error that was met behind good records, and waits until those have been handed out. */
  #heldBack: unknown;
  #change: Deferred<void> | undefined;
  readonly #toRestart = new Set<Cursor>();

  constructor(
    router: Router,
    assignment: Assignment,
    settings: ConsumerSettings,
    ends: ReadonlyMap<Cursor, number> | undefined,
  ) {
    this.#assignment = assignment;
    this.#settings = settings;
    this.#ends = ends;
    const { clock } = settings.platform;
    this.#streams = new Streams(
      router,
      assignment.placer,
      settings,
      () => this.wake(),
      (cursor) => this.#track(cursor),
    );
    this.#repairs = new Repairs(router, clock);
    setMaxListeners(0, this.#closing.signal);
    const checker = repeat(clock, CHECK_ROUTES_MS, () => void router.checkForChanges());
    const stopWatching = router.watchRoutes(() => this.#followRoutesInTurn());
    this.#closing.signal.addEventListener('abort', () => {
      checker.cancel();
      stopWatching();
    });
    this.resumed(assignment.cursors);
    // The router may have learned something while no loop was running.
    this.#followRoutesInTurn();
  }

  get isFinished(): boolean {
    return this.#ends !== undefined && this.#unfinished.size === 0 && this.#toRestart.size === 0;
  }

  moved(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) {
      this.#streams.stop(cursor);
      // Such an error concerns the place that the cursor has just left.
      const error = this.#heldBack;
      const isAboutCursor =
        error instanceof PartitionError &&
        error.topic === cursor.topic &&
        error.partition === cursor.partition;
      if (isAboutCursor || cursor === this.#current?.stream.cursor) this.#heldBack = undefined;
    }
    this.resumed(cursors);
  }

  resumed(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) this.#toRestart.add(cursor);
    this.wake();
  }

  /** The records that are ready now, if any. */
  harvest(): Crop {
    if (this.#heldBack) throw this.#heldBack;
    const { maxRecords, limits } = this.#settings;
    const harvest: Harvest = { records: [], maxRecords, roomBytes: limits.maxBytes };
    const spans: Span[] = [];
    try {
      for (const cursor of this.#toRestart) this.#track(cursor);
      this.#toRestart.clear();
      while (!isFull(harvest) && !this.isFinished && this.#readNext(harvest, spans));
    } catch (error) {
      if (harvest.records.length === 0) throw error;
      this.#heldBack = error;
    }
    return { records: harvest.records, spans };
  }

  /** Waits until `harvest` may have something new. Idle connections do not keep the process alive, so this does. */
  async change(): Promise<void> {
    this.#change = deferred();
    const timer = this.#settings.platform.clock.after(IDLE_WAKE_MS, () => this.wake());
    await this.#change.promise;
    timer.cancel();
  }

  close(): void {
    this.#closing.abort();
    this.#streams.close();
    this.#current = undefined;
    this.wake();
  }

  /** Ends the wait in `change`. */
  wake(): void {
    this.#change?.resolve();
    this.#change = undefined;
  }

  /** Behind what has already arrived, which is as valid as what a new leader would send. */
  #followRoutesInTurn(): void {
    if (this.#hasNewRoutes) return;
    this.#hasNewRoutes = true;
    this.#streams.enqueue(() => {
      this.#hasNewRoutes = false;
      this.#assignment.catchUp();
      this.#streams.followLeaders();
      for (const cursor of this.#assignment.cursors) this.#track(cursor);
    });
  }

  /** In a loop with ends, a partition without one is not read. */
  #stopOffsetOf(cursor: Cursor): number {
    return this.#ends ? (this.#ends.get(cursor) ?? UNPLACED) : Infinity;
  }

  /** Makes the cursor's stream match its offset. */
  #track(cursor: Cursor): void {
    if (cursor.isWithheld || cursor.offset >= this.#stopOffsetOf(cursor)) {
      this.#unfinished.delete(cursor);
      this.#streams.stop(cursor);
    } else if (!cursor.isPaused) {
      this.#unfinished.add(cursor);
      this.#begun.add(cursor);
      this.#streams.start(cursor);
    } else if (this.#begun.has(cursor)) {
      this.#unfinished.add(cursor);
    }
  }

  /** Reads from the oldest arrival, and returns false when there is none. */
  #readNext(harvest: Harvest, spans: Span[]): boolean {
    this.#current ??= this.#streams.take();
    const arrival = this.#current;
    if (!arrival) return false;
    const { stream } = arrival;
    const { cursor } = stream;

    // Pausing takes effect here. What was delivered is dropped, since a pause can last for ever.
    if (cursor.isPaused) this.#streams.stop(cursor);
    if (!this.#streams.isCurrent(stream)) {
      this.#streams.release(arrival);
    } else if (cursor.isHeld) {
      this.#streams.shelve(arrival);
    } else {
      const start = harvest.records.length;
      try {
        this.#read(arrival, harvest);
      } finally {
        if (harvest.records.length > start) spans.push({ cursor, start, end: harvest.records.length });
      }
      const isUsedUp = !this.#streams.isCurrent(stream) || arrival.reader?.isDone;
      if (isUsedUp) this.#streams.release(arrival);
      this.#track(cursor);
      if (!isUsedUp) return true;
    }
    this.#current = undefined;
    return true;
  }

  #read(arrival: Arrival, harvest: Harvest): void {
    const { stream, delivery } = arrival;
    const { cursor } = stream;
    try {
      if (delivery.error) {
        this.#streams.stop(cursor);
        cursor.jump(this.#offsetAfter(delivery.error, arrival), stream.leaderEpoch);
      } else {
        arrival.reader ??= new DeliveryReader(cursor, delivery, stream.nextOffset);
        stream.nextOffset = delivery.endOffset;
        arrival.reader.readInto(harvest, this.#stopOffsetOf(cursor));
      }
    } catch (error) {
      if (!(error instanceof CorruptDataError)) throw error;
      this.#streams.stop(cursor);
      this.#streams.startAfter(cursor, this.#repairs.request(cursor, error, this.#closing.signal));
    }
  }

  /** Where to go on after an error that ended a stream. Most leave nowhere to go, and are thrown. */
  #offsetAfter(cause: TailraceError, { stream: { cursor }, delivery }: Arrival): number {
    const range = { startOffset: delivery.startOffset, endOffset: delivery.highWatermark };
    switch (cause.code) {
      case 'OFFSET_LOST':
        return this.#assignment.afterLoss(cursor, range, delivery.readableEnd);
      case 'OFFSET_OUT_OF_RANGE':
        throw new OffsetOutOfRangeError(cursor, range);
      case 'LOG_DIVERGED':
        throw new LogDivergedError(cursor, range, cause);
      case 'CORRUPT_DATA':
        throw new CorruptDataError(cursor, cause.message, undefined, { cause });
      default:
        throw new PartitionError(cause.code, cursor, cause.message, { cause });
    }
  }
}
