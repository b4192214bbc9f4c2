import type { OffsetsDescription } from '@tailrace/admin';
import type { ConsumerRecord } from '@tailrace/consumer';
import { z } from 'zod';
import type { Session } from '../session.js';
import { bookmarkSchema, formatBookmark, placeIn } from './bookmark.js';
import { filterSchema, matcherOf } from './filter.js';
import { Heads } from './heads.js';
import { Readings } from './readings.js';
import { type Head, hasMore, Scan, type ScanOutcome, type Stretch } from './scan.js';
import { type RecordRow, rowOf } from './views.js';

const BUDGET = { maxRecords: 200_000, maxMs: 3000 };
const MAX_PAGE_RECORDS = 100;
const MAX_NAMED_PARTITIONS = 5;

const natural = z.int().min(0);

export const pageSchema = z.object({
  topic: z.string(),
  partition: z.int32().min(0).optional(),
  direction: z.enum(['forward', 'backward']),
  /** By default the end that `direction` leads away from. The record at an offset or a time is included. */
  from: z
    .union([
      z.object({ bookmark: bookmarkSchema }),
      z.object({ offset: natural }),
      z.object({ timestamp: natural }),
    ])
    .optional(),
  /** For a tail: how far back to go, which is the `start` of its last page. */
  floor: bookmarkSchema.optional(),
  filter: filterSchema.optional(),
  isolation: z.enum(['committed', 'uncommitted']).default('committed'),
  count: z.int().min(1).max(MAX_PAGE_RECORDS).default(MAX_PAGE_RECORDS),
});

type PageQuery = z.infer<typeof pageSchema>;

export interface RecordPage {
  /** In the order in which they were passed. */
  readonly records: readonly RecordRow[];
  /** Bookmarks, to turn round at and to go on from. */
  readonly start: string;
  readonly end: string;
  /** The readable offsets before the page's start, within it, and beyond its end. */
  readonly offsets: { readonly before: number; readonly passed: number; readonly beyond: number };
  /** The scan had used its budget before it was sure of a full page. */
  readonly isCutShort: boolean;
  /** Offsets that wait for an open transaction. */
  readonly heldBackCount: number;
  /** Partitions that were left out, with the first few of them. */
  readonly away: { readonly count: number; readonly partitions: readonly number[] };
}

interface Extent extends Stretch {
  /** Where a scan that turned round at `position` would end. */
  readonly origin: number;
  readonly heldBackCount: number;
}

export async function readPage(session: Session, query: PageQuery, signal: AbortSignal): Promise<RecordPage> {
  const { topic, partition, from, floor, direction } = query;
  const timestamp =
    from && 'timestamp' in from ? from.timestamp + Number(direction === 'backward') : undefined;
  const partitions = partition === undefined ? undefined : [partition];
  // Finding a time reads from each partition, which in thousands of them takes longer than `reader` waits.
  const admin = timestamp === undefined ? session.reader : session.admin;
  const listed = await admin.listOffsets(topic, {
    partitions,
    timestamp,
    withTimestampBound: direction === 'backward',
    signal,
  });
  const extents = listed.map((offsets, index) => extentOf(offsets, index, query));
  const stretches = extents.filter((extent) => extent !== undefined);
  const { picked, positions, isOutOfBudget } = await scan(session, query, stretches, signal);

  const reached = new Map(stretches.map((stretch, index) => [stretch, positions[index] as number]));
  const given = from && 'bookmark' in from ? from.bookmark : floor;
  const bookmarkAt = (place: (extent: Extent) => number) =>
    formatBookmark(extents.map((extent, index) => (extent ? place(extent) : placeIn(given, index))));
  const total = (count: (extent: Extent) => number) =>
    stretches.reduce((sum, extent) => sum + Math.abs(count(extent)), 0);
  const endOf = (extent: Extent) => reached.get(extent) as number;
  const away = listed.filter((_, index) => !extents[index]).map((offsets) => offsets.partition);
  return {
    records: picked,
    start: bookmarkAt(({ position }) => position),
    end: bookmarkAt(endOf),
    offsets: {
      before: total(({ position, origin }) => position - origin),
      passed: total((extent) => endOf(extent) - extent.position),
      beyond: total((extent) => extent.limit - endOf(extent)),
    },
    isCutShort: isOutOfBudget,
    heldBackCount: total(({ heldBackCount }) => heldBackCount),
    away: { count: away.length, partitions: away.slice(0, MAX_NAMED_PARTITIONS) },
  };
}

function extentOf(offsets: OffsetsDescription, index: number, query: PageQuery): Extent | undefined {
  const { partition, startOffset, endOffset, stableOffset, offsetAtTime, timestampBound } = offsets;
  if (startOffset === null || endOffset === null) return undefined;
  const { from, floor, direction, isolation } = query;
  const isBackward = direction === 'backward';
  const high = Math.max(startOffset, (isolation === 'committed' ? stableOffset : undefined) ?? endOffset);
  // A tail has no floor in a partition that was away until now, and begins at its end.
  const low = floor ? clamp(placeIn(floor, index) ?? high, startOffset, high) : startOffset;
  const [origin, limit] = isBackward ? [high, low] : [low, high];

  let wanted = offsetAtTime;
  if (from && 'offset' in from) wanted = from.offset + Number(isBackward);
  if (from && 'bookmark' in from) wanted = placeIn(from.bookmark, index) ?? undefined;
  const position = clamp(wanted ?? origin, low, high);
  return { partition, origin, position, limit, timestampBound, heldBackCount: Math.max(0, endOffset - high) };
}

async function scan(
  session: Session,
  query: PageQuery,
  stretches: readonly Stretch[],
  signal: AbortSignal,
): Promise<ScanOutcome<RecordRow>> {
  const { topic, direction, filter, isolation, count } = query;
  // With no more than this, a scan reads from them all anyway.
  const isWide = stretches.filter(hasMore).length > count;
  const heads = isWide ? await session.part(Heads).of(query) : new Map<number, Head>();
  const matches = filter && matcherOf(filter);
  const pick = (record: ConsumerRecord) => (!matches || matches(record) ? rowOf(record) : undefined);
  const plan = {
    ...BUDGET,
    topic,
    stretches,
    heads,
    isBackward: direction === 'backward',
    wantedCount: count,
    pick,
  };
  const readings = session.part(Readings);
  return new Scan(session.clock, plan).run(
    (partitions, read) => readings.use({ topic, partitions, isolation }, read),
    signal,
  );
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
