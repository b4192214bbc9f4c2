import { hasCode } from '@tailrace/errors';
import type { Disk } from '@tailrace/platform';
import {
  type BatchHeader,
  isMarker,
  isTransactional,
  type Marker,
  NO_SERIAL,
  readMarker,
} from '@tailrace/records';
import type { PartitionLog } from '../log/partition-log.js';
import type { Segment } from '../log/segment.js';
import type { Gap, SoundBatch } from '../log/segment-scan.js';
import { scanSegment } from './file-scan.js';

/** A gap whose records are given up. */
export interface Hole {
  readonly segment: Segment;
  readonly gap: Gap;
  /** By offset: those that have to be written again. */
  readonly markers: Map<number, Marker>;
  /** The producers whose transactions were under way at its start. */
  readonly openProducerIds: readonly number[];
  /** Whether its segment's index of aborts is sound, so that a marker which is not listed there was a commit. */
  readonly knowsAborts: boolean;
}

/** A transaction that aborted, or has not settled. */
interface Span {
  readonly producerId: number;
  readonly firstOffset: number;
  readonly markerOffset: number;
}

/**
 * Finds a log's holes, and the markers that were in them. Without its marker, a transaction would share the outcome of
 * its producer's next one, or stay open on a replica that copies the log.
 */
export class HoleSurvey {
  readonly #log: PartitionLog;
  readonly #holes: Hole[] = [];
  /** By producer id: the newest batch of each open transaction. */
  readonly #open = new Map<number, BatchHeader>();
  readonly #unsettled: (Span & { readonly marker?: Marker })[];

  static async run(disk: Disk, log: PartitionLog): Promise<Hole[]> {
    const survey = new HoleSurvey(log);
    for (const segment of log.segments) {
      for await (const found of scanSegment(disk, log, segment)) {
        if (Array.isArray(found)) await survey.#pass(found);
        else await survey.#add(segment, found);
      }
    }
    for (const last of survey.#open.values()) await survey.#endIfLost(last, undefined);
    return survey.#holes;
  }

  private constructor(log: PartitionLog) {
    const { open = [], endings = [] } = log.transactions.state() ?? {};
    this.#log = log;
    this.#unsettled = [
      ...open.map((transaction) => ({ ...transaction, markerOffset: Infinity })),
      ...endings.map(({ marker, offset, transaction }) => ({
        producerId: marker.producerId,
        firstOffset: transaction?.firstOffset ?? offset,
        markerOffset: offset,
        marker,
      })),
    ];
  }

  async #pass(batches: readonly SoundBatch[]): Promise<void> {
    for (const batch of batches) {
      const { header } = batch;
      const last = this.#open.get(header.producerId);
      if (last && this.#hasHoleAfter(last)) await this.#endIfLost(last, batch);
      if (isTransactional(header) && !isMarker(header)) this.#open.set(header.producerId, header);
      else this.#open.delete(header.producerId);
    }
  }

  async #add(segment: Segment, gap: Gap): Promise<void> {
    const knowsAborts = (await segment.aborts.findDamage()) === undefined;
    const { start, end } = gap;
    const aborts =
      segment.hasAborts && knowsAborts
        ? await segment.aborts.overlapping(start.offset, end.offset, async () => [])
        : [];
    const markers = new Map<number, Marker>();
    const ended: (Span & { readonly marker?: Marker })[] = [...aborts, ...this.#unsettled];
    for (const { producerId, markerOffset, marker } of ended) {
      if (markerOffset < start.offset || markerOffset >= end.offset) continue;
      const epoch = this.#open.get(producerId)?.producerEpoch ?? 0;
      markers.set(markerOffset, marker ?? { producerId, epoch, serial: NO_SERIAL, commit: false });
    }
    this.#holes.push({ segment, gap, markers, openProducerIds: [...this.#open.keys()], knowsAborts });
  }

  #hasHoleAfter({ endOffset }: BatchHeader): boolean {
    return (this.#holes.at(-1)?.gap.start.offset ?? -1) >= endOffset;
  }

  /** `next` is the producer's first batch after `last`, if there is any. */
  async #endIfLost(last: BatchHeader, next: SoundBatch | undefined): Promise<void> {
    if (!this.#hasHoleAfter(last) || !(await this.#lacksMarker(last, next))) return;
    const { producerId, producerEpoch: epoch } = last;
    for (const { gap, markers, knowsAborts } of this.#holes) {
      if (gap.start.offset < last.endOffset) continue;
      let offset = gap.start.offset;
      while (markers.has(offset)) offset++;
      if (offset >= gap.end.offset) continue;
      markers.set(offset, { producerId, epoch, serial: NO_SERIAL, commit: knowsAborts });
      return;
    }
  }

  async #lacksMarker(last: BatchHeader, next: SoundBatch | undefined): Promise<boolean> {
    const { producerId, baseOffset, producerEpoch } = last;
    const isRestored = ({ gap, markers }: Hole) =>
      gap.start.offset > baseOffset &&
      [...markers.values()].some((marker) => marker.producerId === producerId);
    try {
      if (await this.#isUncommittedAt(producerId, baseOffset)) return false;
      // It committed. That marker is not missed if the producer's next one is a commit too.
      if (!next || !isTransactional(next.header) || this.#holes.some(isRestored)) return true;
      if (isMarker(next.header) && !readMarker(next.bytes).commit) return true;
      return await this.#isUncommittedAt(producerId, next.header.baseOffset);
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      return !next || next.header.producerEpoch > producerEpoch + (isMarker(next.header) ? 1 : 0);
    }
  }

  async #isUncommittedAt(producerId: number, offset: number): Promise<boolean> {
    const covers = (span: Span) =>
      span.producerId === producerId && span.firstOffset <= offset && offset <= span.markerOffset;
    return (
      this.#unsettled.some(covers) || (await this.#log.aborts.overlapping(offset, offset + 1)).some(covers)
    );
  }
}
