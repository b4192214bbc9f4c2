import { parseStored } from '@tailrace/platform';
import { BATCH_HEADER_BYTES, readBatchHeader, startsWithMarker } from '@tailrace/records/header';
import { corrupt } from '../faults.js';
import { isCount, type Shape } from '../shapes.js';

/**
 * Every change to a log is one entry, little-endian:
 *
 *    0  uint8    kind
 *    1  uint32   log id, which a log never shares with an earlier one of the same partition
 *    5  float64  the broker's time, in milliseconds
 *   13  uint32   size of the payload
 *   17           payload
 */
export const ENTRY_HEADER_BYTES = 17;

export const EntryKind = {
  /** Payload: a `Creation`, as JSON. */
  create: 1,
  /**
   * Payload: a batch, with its base offset and leader epoch set. Its header alone says that the batch, and all of its
   * log before it, is durable in the segments.
   */
  append: 2,
  /** As `append`, and the batch is the first of a new segment. */
  roll: 3,
  /** Payload: the new start offset, as JSON. */
  trim: 4,
  /** No payload. */
  delete: 5,
  /** Payload: a `Cut`, as JSON. */
  truncate: 6,
  /** Payload: the log's new label, as JSON. */
  label: 7,
  /** Payload: a JSON list of [log id, high watermark]. The entry's own log id is 0. */
  highWatermarks: 8,
  /** Payload: a `Swap`, as JSON. */
  swap: 9,
  /** Payload: the log's new `CompactionProgress`, as JSON. */
  compacted: 10,
  /** Payload: by how many bytes the log's files may be ahead of the journal, as JSON. It holds until a checkpoint. */
  permit: 11,
  /** Only ever a commit's first entry, with log id 0. Payload: the room that the commit takes in its file, as JSON. */
  span: 12,
} as const;

export interface Entry {
  readonly kind: number;
  readonly logId: number;
  readonly timeMs: number;
  readonly payload: Buffer;
}

export function jsonPayload(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** Throws `CORRUPT_DATA`. */
export function readPayload<T>({ payload }: Entry, shape: Shape): T {
  return parseStored(payload, 'An entry of the journal', shape);
}

export function isBatch({ kind }: Entry): boolean {
  return kind === EntryKind.append || kind === EntryKind.roll;
}

export function isHeaderOnly(entry: Entry): boolean {
  const { payload } = entry;
  return (
    isBatch(entry) &&
    payload.length === BATCH_HEADER_BYTES &&
    readBatchHeader(payload).sizeBytes > payload.length
  );
}

/** Returns the copy of the payload. */
export function writeEntry(target: Buffer, at: number, { kind, logId, timeMs, payload }: Entry): Buffer {
  target[at] = kind;
  target.writeUInt32LE(logId, at + 1);
  target.writeDoubleLE(timeMs, at + 5);
  target.writeUInt32LE(payload.length, at + 13);
  const start = at + ENTRY_HEADER_BYTES;
  target.set(payload, start);
  return target.subarray(start, start + payload.length);
}

/** Reads the entries of a commit whose checksum holds. Throws `CORRUPT_DATA`. */
export function* readEntries(bytes: Buffer): Generator<Entry> {
  for (let at = 0; at < bytes.length; ) {
    const start = at + ENTRY_HEADER_BYTES;
    const end = start + (start <= bytes.length ? bytes.readUInt32LE(at + 13) : 0);
    if (end > bytes.length)
      throw corrupt('An entry of the journal is damaged: it runs past the end of its commit.');
    yield {
      kind: bytes.readUInt8(at),
      logId: bytes.readUInt32LE(at + 1),
      timeMs: bytes.readDoubleLE(at + 5),
      payload: bytes.subarray(start, end),
    };
    at = end;
  }
}

/**
 * A commit's entries with only the headers of some logs' batches. Markers stay whole, since replay needs what they say.
 * The commit keeps the room that it was given.
 */
export function shortenEntries(bytes: Buffer, logIds: ReadonlySet<number>, spanBytes: number): Entry[] {
  const entries: Entry[] = [{ kind: EntryKind.span, logId: 0, timeMs: 0, payload: jsonPayload(spanBytes) }];
  for (const entry of readEntries(bytes)) {
    const isShortened = isBatch(entry) && logIds.has(entry.logId) && !startsWithMarker(entry.payload);
    entries.push(isShortened ? { ...entry, payload: entry.payload.subarray(0, BATCH_HEADER_BYTES) } : entry);
  }
  return entries;
}

/** The reverse of the above: the room that a shortened commit takes, and the entries that follow its first. */
export function splitSpan(bytes: Buffer): { spanBytes?: number; entries: Buffer } {
  const [first] = readEntries(bytes);
  if (first?.kind !== EntryKind.span) return { entries: bytes };
  const entries = bytes.subarray(ENTRY_HEADER_BYTES + first.payload.length);
  return { spanBytes: readPayload<number>(first, isCount), entries };
}
