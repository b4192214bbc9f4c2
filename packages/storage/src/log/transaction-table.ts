import { TailraceError } from '@tailrace/errors';
import {
  advanceSerial,
  type BatchHeader,
  isSerialAfter,
  isTransactional,
  type Marker,
  NO_SERIAL,
} from '@tailrace/records';
import type { Abort } from './abort-file.js';
import { type ProducerState, ProducerTable } from './producer-table.js';

export interface OpenTransaction {
  readonly producerId: number;
  readonly epoch: number;
  readonly firstOffset: number;
}

export interface PlacedTransaction extends OpenTransaction {
  /** Where its first batch starts in its segment, which compaction leaves alone until the transaction has settled. */
  readonly firstByte: number;
}

/** A marker that has not committed, and so may yet be cut. */
interface Ending {
  readonly marker: Marker;
  readonly offset: number;
  /** Undefined where the producer had none open. */
  readonly transaction: PlacedTransaction | undefined;
}

/** What a checkpoint records. */
export interface TransactionsState {
  readonly open: readonly PlacedTransaction[];
  readonly endings: readonly Ending[];
  readonly settledEnd: number;
}

/**
 * One log's transactions, as its batches tell them. Each is open until its marker is appended, and *settles* when the
 * high watermark passes that. It is then forgotten here.
 */
export class TransactionTable {
  /** The one that began first, of those that have not settled. */
  oldest: PlacedTransaction | undefined;
  /** After the newest marker that has settled. The log cannot be cut before this. */
  settledEnd: number;
  readonly #producers: ProducerTable;
  readonly #open: Map<number, PlacedTransaction>;
  /** Oldest first. */
  readonly #endings: Ending[];
  /** Open or ending, in order of first offset. */
  readonly #unsettled: Set<PlacedTransaction>;

  constructor(producers: ProducerTable, state: TransactionsState | undefined) {
    const { open = [], endings = [], settledEnd = 0 } = state ?? {};
    this.settledEnd = settledEnd;
    this.#producers = producers;
    this.#open = new Map(open.map((transaction) => [transaction.producerId, transaction]));
    this.#endings = [...endings];
    const unsettled = [...open, ...endings.flatMap(({ transaction }) => transaction ?? [])];
    this.#unsettled = new Set(unsettled.sort((a, b) => a.firstOffset - b.firstOffset));
    [this.oldest] = this.#unsettled;
  }

  /** Undefined for a log that has had no transaction. */
  state(): TransactionsState | undefined {
    const { settledEnd } = this;
    if (settledEnd === 0 && this.#open.size + this.#endings.length === 0) return undefined;
    return { open: [...this.#open.values()], endings: [...this.#endings], settledEnd };
  }

  openOf(producerId: number): OpenTransaction | undefined {
    return this.#open.get(producerId);
  }

  /** Oldest first. */
  open(): OpenTransaction[] {
    return Array.from(this.#open.values(), ({ producerId, epoch, firstOffset }) => ({
      producerId,
      epoch,
      firstOffset,
    })).sort((a, b) => a.firstOffset - b.firstOffset);
  }

  /** Whether the log has a marker of the producer's with this serial or a later one. */
  hasEnded(producerId: number, serial: number): boolean {
    const last = this.#producers.serialOf(producerId);
    return serial !== NO_SERIAL && last !== NO_SERIAL && !isSerialAfter(serial, last);
  }

  /** Once the high watermark is here, all of the producer's markers have committed. */
  endOfMarkers(producerId: number): number {
    const last = this.#endings.findLast(({ marker }) => marker.producerId === producerId);
    return last ? last.offset + 1 : 0;
  }

  /** Whether the marker's transaction is over, so that appending it could only end a later one. */
  isLate({ producerId, epoch, serial }: Marker): boolean {
    return this.hasEnded(producerId, serial) || epoch < (this.#open.get(producerId)?.epoch ?? epoch);
  }

  /** Refuses a new batch that does not fit its producer's open transaction. */
  check(header: BatchHeader): void {
    if (this.#open.size === 0) return;
    const open = this.#open.get(header.producerId);
    if (!open || (isTransactional(header) && header.producerEpoch <= open.epoch)) return;
    const found = `Producer ${open.producerId} has a transaction of epoch ${open.epoch} open from offset ${open.firstOffset}`;
    if (!isTransactional(header))
      throw new TailraceError(
        'INVALID_TRANSACTION_STATE',
        `${found}, and sent a batch that is not transactional.`,
      );
    // Retriable, since a leader that has been replaced unawares has missed the marker too.
    throw new TailraceError(
      'UNAVAILABLE',
      `${found}, and sent a batch of epoch ${header.producerEpoch}. If this lasts, the marker of that transaction has ` +
        'been lost, as after `cluster elect --accept-data-loss`. End it with `tailrace txn abort`.',
    );
  }

  /** For a transactional batch that starts at this byte of its segment. */
  recordBatch({ producerId, producerEpoch, baseOffset }: BatchHeader, firstByte: number): void {
    if (this.#open.has(producerId)) return;
    const transaction = { producerId, epoch: producerEpoch, firstOffset: baseOffset, firstByte };
    this.#open.set(producerId, transaction);
    this.#unsettled.add(transaction);
    this.oldest ??= transaction;
  }

  recordMarker(marker: Marker, offset: number, timeMs: number): void {
    this.#endings.push({ marker, offset, transaction: this.#open.get(marker.producerId) });
    this.#open.delete(marker.producerId);
    this.#producers.recordMarker(marker, timeMs);
  }

  /** Forgets the transactions whose markers are below the high watermark. */
  settle(highWatermark: number, onAbort: (abort: Abort) => void): void {
    if (this.#endings.length === 0) return;
    const settled = this.#endings.splice(0, this.#countEndingBefore(highWatermark));
    for (const { marker, offset: markerOffset, transaction } of settled) {
      this.settledEnd = markerOffset + 1;
      if (!transaction) continue;
      this.#forget(transaction);
      if (marker.commit) continue;
      const { producerId, firstOffset } = transaction;
      const stableOffset = Math.min(this.settledEnd, this.oldest?.firstOffset ?? Infinity);
      onAbort({ producerId, firstOffset, markerOffset, stableOffset });
    }
  }

  /** Forgets the batches and markers from this offset on, which is not before `settledEnd`. */
  rollBack(offset: number): void {
    const cut = this.#endings.splice(this.#countEndingBefore(offset));
    takeBackSerials(this.#producers, cut);
    for (const { transaction } of cut.reverse())
      if (transaction) this.#open.set(transaction.producerId, transaction);
    for (const transaction of this.#unsettled) {
      if (transaction.firstOffset < offset) continue;
      this.#forget(transaction);
      if (this.#open.get(transaction.producerId) === transaction) this.#open.delete(transaction.producerId);
    }
  }

  /**
   * The producer table for a replica that copies the log from `startOffset`. It needs no transactions with it: all that
   * began before the log's start have settled. It must not count a marker that it may never get.
   */
  producersAt(startOffset: number): ProducerState[] {
    const copy = new ProducerTable(this.#producers.state());
    copy.rollBack(startOffset);
    takeBackSerials(copy, this.#endings);
    return copy.state();
  }

  /** The producers that must not expire. */
  activeProducerIds(): Set<number> {
    return new Set([...this.#open.keys(), ...this.#endings.map(({ marker }) => marker.producerId)]);
  }

  #countEndingBefore(offset: number): number {
    const count = this.#endings.findIndex((ending) => ending.offset >= offset);
    return count < 0 ? this.#endings.length : count;
  }

  #forget(transaction: PlacedTransaction): void {
    this.#unsettled.delete(transaction);
    if (transaction === this.oldest) [this.oldest] = this.#unsettled;
  }
}

/** A producer's transaction begins only once the one before has ended everywhere, so that one's markers stay repeats. */
function takeBackSerials(producers: ProducerTable, endings: readonly Ending[]): void {
  for (const { marker } of endings.toReversed()) {
    if (marker.serial !== NO_SERIAL) producers.setSerial(marker.producerId, advanceSerial(marker.serial, -1));
  }
}
