import { basename, join } from 'node:path';
import { mustSync } from '@tailrace/platform';
import {
  buildMarker,
  fillerBatch,
  MAX_BATCH_SPAN,
  type Marker,
  NO_SERIAL,
  readBatchHeader,
  stampBatch,
} from '@tailrace/records';
import { corrupt } from '../faults.js';
import type { FileCache } from '../file-cache.js';
import type { LogState } from '../log/log-state.js';
import type { PartitionLog } from '../log/partition-log.js';
import { Segment, type SegmentState } from '../log/segment.js';
import { epochAt, type Gap } from '../log/segment-scan.js';
import type { PlacedTransaction } from '../log/transaction-table.js';
import { copyRange, scanSegment } from './file-scan.js';
import { offsetsText, placeOf, type Report } from './finding.js';
import type { Hole } from './holes.js';
import { gapFinding } from './verify.js';

/**
 * Writes each segment that has holes again, under a new name and with fillers for what is lost. The log is as it was
 * until a checkpoint names the new files, and start-up removes whichever side is left over.
 */
export class HoleFilling {
  readonly #files: FileCache;
  readonly #log: PartitionLog;
  /** By first offset: where each transaction that has not settled begins in its segment. */
  readonly #firstBytes = new Map<number, number>();

  constructor(files: FileCache, log: PartitionLog) {
    this.#files = files;
    this.#log = log;
    const { open = [], endings = [] } = log.transactions.state() ?? {};
    for (const { firstOffset, firstByte } of [
      ...open,
      ...endings.flatMap((ending) => ending.transaction ?? []),
    ])
      this.#firstBytes.set(firstOffset, firstByte);
  }

  /** Gives the state for that checkpoint. */
  async write(holes: readonly Hole[]): Promise<LogState> {
    const log = this.#log;
    const segments: SegmentState[] = [];
    for (const segment of log.segments) {
      const own = holes.filter((hole) => hole.segment === segment);
      segments.push(own.length > 0 ? await this.#rewrite(segment, own) : segment.state());
    }
    await mustSync(log.folder, this.#files.context.disk.syncFolder(log.folder));

    const moved = (transaction: PlacedTransaction) => ({
      ...transaction,
      firstByte: this.#firstBytes.get(transaction.firstOffset) as number,
    });
    const before = log.transactions.state();
    const transactions = before && {
      ...before,
      open: before.open.map(moved),
      endings: before.endings.map((ending) => ({
        ...ending,
        transaction: ending.transaction && moved(ending.transaction),
      })),
    };
    return { ...log.state(), segments, transactions };
  }

  async #rewrite(old: Segment, holes: readonly Hole[]): Promise<SegmentState> {
    const { disk } = this.#files.context;
    const log = this.#log;
    const { hasHole: _, ...kept } = old.state();
    const state = { ...kept, revision: (old.revision ?? 0) + 1 };
    const { file, aborts } = new Segment(this.#files, log.folder, 0, state);
    await disk.makeFolder(log.folder);
    let sizeBytes = 0;
    let holeIndex = 0;
    for await (const found of scanSegment(disk, log, old)) {
      const batches = Array.isArray(found)
        ? found.map(({ bytes }) => bytes)
        : this.#standIns(foreseen(old, holes[holeIndex++], found));
      const position = sizeBytes;
      for (const batch of batches) {
        const { baseOffset } = readBatchHeader(batch);
        if (this.#firstBytes.has(baseOffset)) this.#firstBytes.set(baseOffset, sizeBytes);
        sizeBytes += batch.length;
      }
      await file.write(batches, position);
    }
    if (holeIndex < holes.length) throw changedMeanwhile(old);
    await file.truncate(sizeBytes);
    await file.sync();
    await file.retire();
    await copyRange(disk, old.aborts.file.path, aborts.file.path);
    return { ...state, sizeBytes };
  }

  #standIns({ gap, markers, segment }: Hole): Buffer[] {
    const { epochs } = this.#log;
    const cuts = [
      ...epochs.map(({ startOffset }) => startOffset),
      ...markers.keys(),
      ...this.#firstBytes.keys(),
    ];
    const batches: Buffer[] = [];
    for (let offset = gap.start.offset; offset < gap.end.offset; ) {
      const marker = markers.get(offset);
      const nextCut = cuts.reduce(
        (least, cut) => (cut > offset ? Math.min(least, cut) : least),
        gap.end.offset,
      );
      const endOffset = Math.min(nextCut, offset + (marker ? 1 : MAX_BATCH_SPAN));
      const batch = marker ? buildMarker(marker, segment.lastAppendMs) : fillerBatch(offset, endOffset, 0);
      stampBatch(batch, offset, epochAt(epochs, offset) as number);
      batches.push(batch);
      offset = endOffset;
    }
    return batches;
  }
}

function foreseen(segment: Segment, hole: Hole | undefined, { start, end }: Gap): Hole {
  if (hole?.gap.start.offset === start.offset && hole.gap.end.offset === end.offset) return hole;
  throw changedMeanwhile(segment);
}

function changedMeanwhile({ file }: Segment): Error {
  return corrupt(
    `${file.path} does not read the same twice. Move the data to a sound disk, and repair it there.`,
  );
}

/** Keeps the hole's bytes, and tells what it costs. */
export async function giveUp(
  files: FileCache,
  log: PartitionLog,
  hole: Hole,
  asideFolder: string,
  report: Report,
) {
  const { segment, gap, markers, openProducerIds, knowsAborts } = hole;
  const { start, end } = gap;
  const { path } = segment.file;
  const aside = join(asideFolder, `${basename(log.folder)}.${basename(path)}.${start.position}`);
  const isKept = await copyRange(files.context.disk, path, aside, start.position, end.position);
  const finding = gapFinding(log, segment, gap);
  const loss =
    end.offset > start.offset
      ? ` ${offsetsText(start.offset, end.offset)} lost, and readers pass over the hole.`
      : '';
  await report({
    ...finding,
    status: 'lost',
    message: `${finding.message}${loss}${isKept ? ` The bytes are kept in ${aside}.` : ''}`,
  });

  const place = { part: 'transaction', file: path, ...placeOf(log) } as const;
  for (const [offset, marker] of markers) {
    const isKnown = knowsAborts || marker.serial !== NO_SERIAL;
    const message = describeMarker(marker, offset, isKnown);
    await report({
      status: isKnown ? 'repaired' : 'lost',
      ...place,
      startOffset: offset,
      endOffset: offset + 1,
      message,
    });
  }
  for (const producerId of openProducerIds) {
    const message = `Producer ${producerId} had a transaction open at offset ${start.offset}. If it committed, readers get it without any of its records that were in the hole.`;
    await report({ status: 'note', ...place, message });
  }
}

function describeMarker({ producerId, commit }: Marker, offset: number, isKnown: boolean): string {
  const lost = `The marker of a transaction of producer ${producerId} was in the hole`;
  if (isKnown)
    return `${lost}. It had ${commit ? 'committed' : 'aborted'}, and a new marker at offset ${offset} says so.`;
  return `${lost}, and the index of aborts is damaged too. Its outcome is unknown: a marker at offset ${offset} aborts it.`;
}
