import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf, Rig, splitBatches } from '../store.fixture.js';
import { locate, offsetAtTime, readRun } from './log-reader.js';

const record = fc.record({
  timestamp: fc.integer({ min: 0, max: 300 }),
  valueBytes: fc.oneof(fc.integer({ min: 0, max: 200 }), fc.integer({ min: 1000, max: 6000 })),
});
const batch = fc.record({
  records: fc.array(record, { minLength: 1, maxLength: 4 }),
  compression: fc.constantFrom('none', 'none', 'none', 'gzip'),
});
const history = fc.array(batch, { minLength: 1, maxLength: 80, size: 'max' });

const INDEX_FAULTS = {
  none: () => {},
  removed: (drive, path) => drive.remove(path),
  'cut short': (drive, path, at) => drive.truncate(path, at),
  flipped: (drive, path, at) => drive.flipByte(path, at),
};

/** Appends the batches, and returns what a plain scan would find. Timestamps drift upwards, out of order. */
async function write(rig, log, batches, scan = []) {
  for (const { records, compression } of batches) {
    const offset = scan.length === 0 ? 0 : scan.at(-1).endOffset;
    const timestamps = records.map(({ timestamp }) => timestamp + offset * 10);
    const values = records.map(({ valueBytes }, index) => ({
      value: 'v'.repeat(valueBytes),
      timestamp: timestamps[index],
    }));
    const bytes = batchOf(values, { compression });
    scan.push({ offset, endOffset: offset + records.length, sizeBytes: bytes.length, timestamps });
    await rig.append(log, bytes);
  }
  await rig.synced(log);
  return scan;
}

async function expectSameAsScan(rig, log, scan, maxBytes) {
  const timestamps = scan.flatMap((batch) => batch.timestamps);
  for (const timestamp of new Set(timestamps.flatMap((each) => [each, each + 1]))) {
    const first = timestamps.findIndex((each) => each >= timestamp);
    expect(await offsetAtTime(log, timestamp, log.synced)).toBe(first < 0 ? timestamps.length : first);
  }

  let position = log.start.position;
  for (const [index, { offset, endOffset, sizeBytes }] of scan.entries()) {
    expect(await locate(log, offset)).toEqual({ offset, position });
    expect(await locate(log, endOffset - 1)).toEqual({ offset, position });
    const { bytes, end } = await rig.read(log, { offset, position }, maxBytes);
    const sizes = splitBatches(bytes).map((each) => each.length);
    expect(sizes).toEqual(scan.slice(index, index + sizes.length).map((each) => each.sizeBytes));
    expect(end).toEqual({
      offset: scan[index + sizes.length - 1].endOffset,
      position: position + bytes.length,
    });
    expect(bytes.length).toBeLessThanOrEqual(Math.max(maxBytes, sizeBytes));
    position += sizeBytes;
  }
  expect(await locate(log, log.end.offset)).toEqual(log.end);
}

test('look-ups by offset, time and size agree with a plain scan, whatever has happened to the indexes', async () => {
  const setting = fc.record({
    seed: fc.nat(),
    segmentBytes: fc.constantFrom(30_000, 1e9),
    maxBytes: fc.integer({ min: 1, max: 60_000 }),
    fault: fc.constantFrom(...Object.keys(INDEX_FAULTS)),
    where: fc.double({ min: 0, max: 0.999, noNaN: true }),
  });
  const property = fc.asyncProperty(history, history, setting, async (before, after, options) => {
    const rig = new Rig(options.seed);
    await rig.run(rig.open());
    const log = await rig.create('a', { segmentBytes: options.segmentBytes });
    const scan = await rig.run(write(rig, log, before));
    await rig.run(expectSameAsScan(rig, log, scan, options.maxBytes));

    rig.machine.powerCut();
    for (const path of rig.files(/index$/)) {
      const sizeBytes = rig.drive.readFile(path).length;
      if (sizeBytes > 0) INDEX_FAULTS[options.fault](rig.drive, path, Math.floor(sizeBytes * options.where));
    }
    await rig.run(rig.open());
    await rig.run(write(rig, rig.log('a'), after, scan));
    await rig.run(expectSameAsScan(rig, rig.log('a'), scan, options.maxBytes));
    await rig.run(rig.close());
    expect(rig.drive.openViews).toBe(0);
  });
  await fc.assert(property, { seed: 20_270_102, numRuns: 30 });
});

async function longSegment() {
  const rig = new Rig();
  await rig.run(rig.open());
  const log = await rig.create('a');
  const batches = Array.from({ length: 300 }, () => ({ records: [{ timestamp: 0, valueBytes: 2100 }] }));
  await rig.run(write(rig, log, batches).then(() => rig.store.checkpoint()));
  await rig.run(Promise.all([locate(log, 1), offsetAtTime(log, 5, log.end)]));
  return { rig, log };
}

test.each(['removed', 'cut short', 'flipped'])('an index that was %s is rebuilt as it was', async (fault) => {
  const { rig } = await longSegment();
  await rig.run(rig.close());
  const paths = rig.files(/index$/);
  const sound = paths.map((path) => rig.drive.readFile(path));
  expect(sound.map((bytes) => bytes.length)).toEqual([8 + 149 * 20, 8 + 149 * 20]);
  for (const path of paths) INDEX_FAULTS[fault](rig.drive, path, 8 + 74 * 20 + 3);

  await rig.run(rig.open());
  const log = rig.log('a');
  expect(await rig.run(locate(log, 200))).toMatchObject({ offset: 200 });
  expect(await rig.run(offsetAtTime(log, 2000, log.end))).toBe(200);
  expect(paths.map((path) => rig.drive.readFile(path))).toEqual(sound);
});

test('a look-up reads a few blocks, not the segment', async () => {
  const { rig, log } = await longSegment();
  const before = rig.drive.callCount;
  await rig.run(locate(log, 291));
  expect(rig.drive.callCount - before).toBeLessThan(6);
});

test('a run stops at its limit, and leaves a first batch that is too large', async () => {
  const { rig, log } = await longSegment();
  const limit = await rig.run(locate(log, 3));
  expect((await rig.run(rig.read(log, log.start, 1e6, limit))).end).toEqual(limit);
  const request = { from: log.start, limit, maxBytes: 100, maxFirstBatchBytes: 0 };
  expect(await rig.run(readRun(log, request))).toBeUndefined();
});

test('an index that is emptied while in use is rebuilt', async () => {
  const { rig, log } = await longSegment();
  const [path] = rig.files(/\.index$/);
  const sound = rig.drive.readFile(path);
  rig.drive.truncate(path, 0);
  expect(await rig.run(locate(log, 200))).toMatchObject({ offset: 200 });
  expect(rig.drive.readFile(path)).toEqual(sound);
});
