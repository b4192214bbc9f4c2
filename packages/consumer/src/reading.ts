import type { Router } from '@tailrace/connection';
import type { TailraceError } from '@tailrace/errors';
import { type Deferred, deferred } from '@tailrace/platform';
import type { PartitionRecord } from '@tailrace/records';
import type { Cursor } from './assigned-topic.js';
import type { Assignment } from './assignment.js';
import { DeliveryReader, type Harvest, isFull } from './delivery-reader.js';
import { CorruptDataError, OffsetOutOfRangeError, PartitionError } from './errors.js';
import type { ConsumerSettings } from './options.js';
import { type Arrival, Streams } from './streams.js';

const IDLE_WAKE_MS = 60_000;

/** One `batches` loop. Cursors move only past records that it hands out, so it can be dropped at any moment. */
export class Reading {
  readonly #assignment: Assignment;
  readonly #settings: ConsumerSettings;
  readonly #streams: Streams;
  /** Set for `untilEnd`. */
  readonly #ends: ReadonlyMap<Cursor, number> | undefined;
  /** The cursors that this loop is waiting for. One that has been paused from the start is not among them. */
  readonly #unfinished = new Set<Cursor>();
  #current: { readonly arrival: Arrival; reader?: DeliveryReader } | undefined;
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
    this.#streams = new Streams(router, settings, () => this.#wake());
    this.resumed(assignment.cursors);
  }

  get isFinished(): boolean {
    return this.#ends !== undefined && this.#unfinished.size === 0 && this.#toRestart.size === 0;
  }

  moved(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) {
      this.#streams.stop(cursor);
      // An error in the arrival being read concerns the place that the cursor has just left.
      if (cursor === this.#current?.arrival.stream.cursor) this.#heldBack = undefined;
    }
    this.resumed(cursors);
  }

  resumed(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) this.#toRestart.add(cursor);
    this.#wake();
  }

  /** The records that are ready now, if any. */
  harvest(): PartitionRecord[] {
    if (this.#heldBack) throw this.#heldBack;
    const { maxRecords, limits } = this.#settings;
    const harvest: Harvest = { records: [], maxRecords, roomBytes: limits.maxBytes };
    try {
      for (const cursor of this.#toRestart) this.#track(cursor);
      this.#toRestart.clear();
      while (!isFull(harvest) && !this.isFinished && this.#readNext(harvest));
    } catch (error) {
      if (harvest.records.length === 0) throw error;
      this.#heldBack = error;
    }
    return harvest.records;
  }

  /** Waits until `harvest` may have something new. Idle connections do not keep the process alive, so this does. */
  async change(): Promise<void> {
    this.#change = deferred();
    const timer = this.#settings.platform.clock.after(IDLE_WAKE_MS, () => this.#wake());
    await this.#change.promise;
    timer.cancel();
  }

  close(): void {
    this.#streams.close();
    this.#current = undefined;
    this.#wake();
  }

  #wake(): void {
    this.#change?.resolve();
    this.#change = undefined;
  }

  #stopOffsetOf(cursor: Cursor): number {
    return this.#ends?.get(cursor) ?? Infinity;
  }

  /** Makes the cursor's stream match its offset. */
  #track(cursor: Cursor): void {
    if (cursor.offset >= this.#stopOffsetOf(cursor)) {
      this.#unfinished.delete(cursor);
      this.#streams.stop(cursor);
    } else if (!cursor.isPaused) {
      this.#unfinished.add(cursor);
      this.#streams.start(cursor);
    }
  }

  /** Reads from the oldest arrival, and returns false when there is none. */
  #readNext(harvest: Harvest): boolean {
    if (!this.#current) {
      const arrival = this.#streams.take();
      if (!arrival) return false;
      this.#current = { arrival };
    }
    const current = this.#current;
    const { stream, delivery } = current.arrival;
    const { cursor } = stream;

    // Pausing takes effect here. What was delivered is dropped, since holding it would use the others' credit.
    if (cursor.isPaused) this.#streams.stop(cursor);
    if (this.#streams.isCurrent(stream)) {
      if (delivery.error) {
        this.#streams.stop(cursor);
        cursor.offset = this.#offsetAfter(delivery.error, current.arrival);
      } else {
        current.reader ??= new DeliveryReader(cursor, delivery, stream.nextOffset);
        stream.nextOffset = delivery.endOffset;
        current.reader.readInto(harvest, this.#stopOffsetOf(cursor));
      }
      this.#track(cursor);
      if (current.reader && !current.reader.isDone) return true;
    }
    this.#streams.release(current.arrival);
    this.#current = undefined;
    return true;
  }

  /** Where to go on after an error that ended a stream. Most leave nowhere to go, and are thrown. */
  #offsetAfter(cause: TailraceError, { stream: { cursor }, delivery }: Arrival): number {
    const range = { startOffset: delivery.startOffset, endOffset: delivery.highWatermark };
    switch (cause.code) {
      case 'OFFSET_LOST':
        return this.#assignment.afterLoss(cursor, range);
      case 'OFFSET_OUT_OF_RANGE':
        throw new OffsetOutOfRangeError(cursor, range);
      case 'CORRUPT_DATA':
        throw new CorruptDataError(cursor, cause.message, undefined, { cause });
      default:
        throw new PartitionError(cause.code, cursor, cause.message, { cause });
    }
  }
}
