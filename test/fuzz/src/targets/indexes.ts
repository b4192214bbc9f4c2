import assert from 'node:assert/strict';
import { type Disk, withFile } from '@tailrace/platform';
import type { SeededRandom } from '@tailrace/platform/simulated';
import { buildBatch, crc32c, stampBatch } from '@tailrace/records';
import { type Abort, AbortFile, emptySegment, type FileCache, hashOf, Segment } from '../internals.js';
import { memoryDisk } from '../memory-disk.js';
import { mutantsOf, mutate } from '../mutate.js';
import { times } from '../samples.js';
import type { Target, Targets } from '../target.js';
import { withStorage } from './storage.js';

const STEM = `/data/${'0'.repeat(20)}`;
const BATCH_COUNT = 5;
const INDEX_HEADER_BYTES = 8;
const INDEX_ENTRY_BYTES = 20;
const ABORT_BYTES = 40;

/** The record at each offset has that offset as its timestamp. */
function logOf(valueBytes: number): Buffer {
  return Buffer.concat(
    times(BATCH_COUNT, (offset) => {
      const batch = buildBatch([{ value: Buffer.alloc(valueBytes), timestamp: offset }]);
      stampBatch(batch, offset, 0);
      return batch;
    }),
  );
}

function segmentOf(files: FileCache, sizeBytes: number): Segment {
  return new Segment(files, '/data', 0, { ...emptySegment(0, 0), endOffset: BATCH_COUNT, sizeBytes });
}

function contentOf(disk: Disk, path: string): Promise<Buffer> {
  return withFile(disk, path, 'read', async (file) => {
    const bytes = Buffer.alloc(await file.size());
    await file.read(bytes, 0);
    return bytes;
  });
}

/** Mutants in which, most of the time, `repair` has made each entry's checksum hold. */
function withEntriesRepaired(
  valid: Buffer,
  firstAt: number,
  entryBytes: number,
  repair: (entry: Buffer) => void,
) {
  return (random: SeededRandom) => {
    const bytes = mutate(random, valid);
    if (random.chance(0.25)) return bytes;
    for (let at = firstAt; at + entryBytes <= bytes.length; at += entryBytes)
      repair(bytes.subarray(at, at + entryBytes));
    return bytes;
  };
}

function repairIndexEntry(entry: Buffer): void {
  const fields = {
    key: entry.readDoubleLE(0),
    position: entry.readUInt32LE(8),
    fingerprint: entry.readUInt32LE(12),
  };
  entry.writeUInt32LE(hashOf(fields) >>> 0, 16);
}

async function index(
  extension: string,
  lookUp: (segment: Segment, offset: number) => Promise<void>,
): Promise<Target> {
  const log = logOf(4096);
  const first = memoryDisk([[`${STEM}.log`, log]]);
  await withStorage(first, (files) => lookUp(segmentOf(files, log.length), 1));
  const valid = await contentOf(first, STEM + extension);
  return {
    refusals: ['CORRUPT_DATA'],
    generate: withEntriesRepaired(valid, INDEX_HEADER_BYTES, INDEX_ENTRY_BYTES, repairIndexEntry),
    decode(input, random) {
      const disk = memoryDisk([
        [`${STEM}.log`, log],
        [STEM + extension, input],
      ]);
      // An index is only a hint, so no look-up may fail for it.
      return withStorage(disk, (files) =>
        lookUp(segmentOf(files, log.length), 1 + random.below(BATCH_COUNT - 1)).catch(assert.ifError),
      );
    },
  };
}

const ABORTS: Abort[] = times(4, (index) => ({
  producerId: index,
  firstOffset: 10 * index,
  markerOffset: 10 * index + 5,
  stableOffset: 10 * index + 6,
}));

export const INDEX_TARGETS: Targets = {
  segments() {
    const log = logOf(0);
    return {
      refusals: ['CORRUPT_DATA'],
      generate: mutantsOf([log]),
      decode: (input, random) =>
        withStorage(memoryDisk([[`${STEM}.log`, input]]), async (files) => {
          const { file } = segmentOf(files, log.length);
          const headers = file.headers({ offset: 0, position: 0 }, log.length, 100 + random.below(400));
          for await (const { position, header } of headers)
            assert.ok(position + header.sizeBytes <= log.length);
        }),
    };
  },

  'offset-index': () =>
    index('.index', async (segment, offset) => assert.equal((await segment.locate(offset)).offset, offset)),

  // Nothing but a scan could expose a timestamp whose hash holds, so the point need only be a batch's start.
  'time-index': () =>
    index('.timeindex', async (segment, timestamp) => {
      const { offset, position } = await segment.pointBeforeTime(timestamp);
      assert.equal(position, (offset * segment.sizeBytes) / BATCH_COUNT);
    }),

  async 'abort-index'() {
    const path = `${STEM}.aborted`;
    const first = memoryDisk([]);
    let summary: AbortFile['summary'];
    await withStorage(first, async (files) => {
      const file = new AbortFile(files, path, 0, undefined);
      for (const abort of ABORTS) file.add(abort);
      await file.save();
      ({ summary } = file);
    });
    return {
      refusals: ['CORRUPT_DATA'],
      generate: withEntriesRepaired(await contentOf(first, path), 0, ABORT_BYTES, (entry) =>
        entry.writeUInt32BE(crc32c(entry.subarray(4))),
      ),
      decode: (input, random) =>
        withStorage(memoryDisk([[path, input]]), async (files) => {
          const file = new AbortFile(files, path, 0, summary);
          // They go to consumers, whose decoder takes only safe integers.
          for (const abort of await file.overlapping(random.below(30), 40, async () => ABORTS))
            assert.ok(Object.values(abort).every(Number.isSafeInteger));
        }),
    };
  },
};
