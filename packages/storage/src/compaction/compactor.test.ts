import { readBatchHeader, sealBatch } from '@tailrace/records';
import { expect, onTestFinished, test, vi } from 'vitest';
import { locate, offsetAtTime, pointAt, readRun } from '../log/log-reader.js';
import { KEEP_EVERYTHING } from '../log/policy.js';
import { ProducerTable } from '../log/producer-table.js';
import { batchOf, Rig, splitBatches } from '../store.fixture.js';
import { compacted, recordsFrom, untilClean } from './compaction.fixture.js';
import { Pacer } from './pacer.js';

const put = (key, sizeBytes = 100, options = {}) => batchOf([{ key, value: '.'.repeat(sizeBytes) }], options);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const offsetsOf = (records) => records.map(({ offset }) => offset);

/** Gives `check` a log of these batches, in small segments, which has not been compacted yet. */
async function withLog(batches, check, limits = {}) {
  const rig = new Rig(1, limits);
  await rig.run(
    (async () => {
      await rig.open();
      const log = await rig.create('t', { segmentBytes: 2048 });
      await rig.appendSynced(log, ...batches);
      await rig.store.checkpoint();
      const compact = (policy = compacted()) => untilClean(rig, Object.assign(log, { policy }));
      await check({ rig, log, compact });
      await rig.close();
    })(),
  );
  expect([rig.failures, rig.drive.openFiles]).toEqual([[], 0]);
}

function headersOf(rig) {
  const batches = rig.files(/\.log$/).flatMap((path) => splitBatches(rig.drive.readFile(path)));
  return batches.map((batch) => readBatchHeader(batch));
}

test('many segments become one, with a filler for each epoch of what is gone, and the log goes on', () =>
  withLog(
    times(100, () => put('a')),
    async ({ rig, log, compact }) => {
      for (const batch of times(100, () => put('a'))) await rig.append(log, batch, 1);
      await rig.synced(log);
      await rig.sleep(100);
      await compact();
      expect(headersOf(rig)).toMatchObject([
        { baseOffset: 0, endOffset: 100, leaderEpoch: 0, recordCount: 0 },
        { baseOffset: 100, endOffset: 199, leaderEpoch: 1, recordCount: 0 },
        { baseOffset: 199, recordCount: 1 },
      ]);
      expect(rig.files(/\.log$/)).toHaveLength(1);
      await rig.appendSynced(log, put('b'));
      expect(offsetsOf(await recordsFrom(rig, log))).toEqual([199, 200]);
    },
  ));

test('records without keys and malformed batches stay, and a key larger than all the memory is compacted', () => {
  const malformed = put('a');
  malformed.writeInt16BE(1, 21);
  const huge = 'k'.repeat(5000);
  const batches = [put(null), put('a'), sealBatch(malformed), put(huge), put(null), put(huge)];
  return withLog(batches, async ({ rig, compact }) => {
    await compact();
    expect(headersOf(rig).map(({ recordCount }) => recordCount)).toEqual([1, 1, 1, 0, 1, 1]);
  });
});

test('a copy of the compacted log knows the retries of a producer whose records are all gone', () => {
  const sent = times(20, (index) =>
    batchOf(
      times(2, () => ({ key: 'a' })),
      { producerId: 7, baseSequence: 2 * index },
    ),
  );
  return withLog([...sent, put('a')], async ({ rig, compact }) => {
    await compact();
    const copy = new ProducerTable([]);
    for (const header of headersOf(rig)) copy.record(header, 0);
    expect(sent.slice(-5).map((batch) => copy.check(readBatchHeader(batch)))).toEqual([30, 32, 34, 36, 38]);
    expect(headersOf(rig).map(({ baseOffset }) => baseOffset)).toEqual([0, 28, 30, 32, 34, 36, 38, 40]);
  });
});

test('a point taken before any number of swaps reads on from exactly its offset', () =>
  withLog(
    times(60, (index) => put(index % 7 === 0 ? `own-${index}` : 'a', 1000)),
    async ({ rig, log, compact }) => {
      const points = [];
      for (const key of ['a', 'own-14', 'own-35']) {
        for (let offset = 0; offset < 60; offset++)
          points.push(await pointAt(log, offset, await locate(log, offset)));
        await rig.appendSynced(log, put(key));
        await compact(compacted({}, { segmentBytes: 20_000 }));
      }
      const left = [0, 7, 21, 28, 42, 49, 56, 60, 61, 62];
      for (const point of points)
        expect(offsetsOf(await recordsFrom(rig, log, point))).toEqual(
          left.filter((offset) => offset >= point.offset),
        );
    },
  ));

test('reads that race with swaps neither fail nor miss a live record', () =>
  withLog(
    times(150, (index) => put(`key-${index % 50}`, 300)),
    async ({ rig, log, compact }) => {
      let isDone = false;
      const readers = times(8, async (index) => {
        while (!isDone) {
          const offsets = offsetsOf(await recordsFrom(rig, log, undefined, 200 * index));
          expect(offsets.slice(-50)).toEqual(times(50, (offset) => 100 + offset));
        }
      });
      await compact();
      isDone = true;
      await Promise.all(readers);
    },
  ));

test('a range that is being sent outlives its segment', () =>
  withLog([put('a', 40_000), put('a')], async ({ rig, log, compact }) => {
    const before = rig.drive.readFile(log.segments[0].file.path);
    const request = { from: log.start, limit: log.end, maxBytes: 0, maxFirstBatchBytes: Infinity };
    const { part, release } = await readRun(log, request);
    await compact();
    const sent = Buffer.alloc(part.lengthBytes);
    await part.file.read(sent, part.position);
    release();
    expect([sent.equals(before), rig.files(/\/0+\.log$/)]).toEqual([true, []]);
  }));

test('a time look-up finds the first record that is left', () => {
  const batches = times(40, (index) =>
    batchOf(
      times(2, (half) => ({
        key: half || index % 10 ? 'a' : `own-${index}`,
        value: '.'.repeat(200),
        timestamp: 2 * index + half,
      })),
    ),
  );
  return withLog(batches, async ({ log, compact }) => {
    await compact();
    const found = await Promise.all([0, 1, 20, 21, 61, 80].map((time) => offsetAtTime(log, time, log.end)));
    expect(found).toEqual([0, 20, 20, 40, 79, 80]);
  });
});

test('uncommitted records displace nothing, and committed ones can no longer be cut', () =>
  withLog([put('a', 3000), put('a', 3000)], async ({ rig, log }) => {
    log.onSynced = undefined;
    await rig.appendSynced(log, put('a', 3000));
    log.policy = compacted();
    await rig.sleep(500);
    await rig.store.truncate(log, 2);
    expect(offsetsOf(await recordsFrom(rig, log))).toEqual([1]);
    log.policy = KEEP_EVERYTHING;
    await expect(rig.store.truncate(log, 1)).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
  }));

test('a damaged batch is reported, and never given a fresh checksum', () =>
  withLog([batchOf([{ key: 'a' }, { key: 'b', value: 'precious' }]), put('a')], async ({ rig, log }) => {
    rig.drive.flipByte(log.segments[0].file.path, 80);
    const before = rig.files(/\.log$/);
    const reports = [];
    log.onDamage = (damage) => reports.push(damage.code);
    log.policy = compacted();
    await rig.sleep(1000);
    expect([reports, rig.files(/\.log$/)]).toEqual([['CORRUPT_DATA'], before]);
  }));

test('compaction makes room on a disk that refuses records', () =>
  withLog(
    times(100, () => put('a', 5000)),
    async ({ rig, compact }) => {
      rig.drive.capacityBytes = rig.drive.usedBytes + 45_000;
      await rig.sleep(200);
      expect(rig.store.isFull).toBe(true);
      await compact();
      await rig.sleep(200);
      expect(rig.store.isFull).toBe(false);
    },
  ));

test('a write that finds no room leaves nothing behind, and is tried again later', () =>
  withLog([put('a'), put('a')], async ({ rig, log, compact }) => {
    const before = rig.files(/logs/);
    rig.drive.fail(({ operation, path }) => operation === 'write' && path.endsWith('.1.log'), 'ENOSPC');
    log.policy = compacted();
    await rig.sleep(1000);
    expect([rig.files(/logs/), rig.logged]).toEqual([
      before,
      [expect.stringContaining('cannot be compacted for now')],
    ]);
    await compact();
    expect(offsetsOf(await recordsFrom(rig, log))).toEqual([1]);
  }));

test.each(['open', 'write', 'sync'])('a log can be deleted at the %s of a compacted segment', (step) =>
  withLog([put('a'), put('a')], async ({ rig, log }) => {
    const isStep = ({ operation, path }) => operation === step && path.endsWith('.1.log');
    rig.drive.when(isStep, () => void rig.store.deleteLog(log));
    log.policy = compacted();
    await rig.sleep(500);
    expect(rig.files(/logs/)).toEqual([]);
  }),
);

test('a clean segment that loses nothing is left as it is, until it does', () =>
  withLog(
    [...times(30, (index) => put(`key-${index}`, 10_000)), batchOf([{ key: 'gone', value: null }])],
    async ({ rig, log, compact }) => {
      const policy = compacted({ deleteRetentionMs: 0 }, { segmentBytes: 2 ** 30 });
      await compact(policy);
      const [clean] = log.segments;
      for (let count = 0; count < 5; count++) {
        await rig.appendSynced(log, put('busy'));
        await compact(policy);
      }
      expect([log.segments[0] === clean, log.segments.length]).toEqual([true, 2]);

      log.tombstoneFloor = log.end.offset;
      await rig.sleep(500);
      expect(offsetsOf(await recordsFrom(rig, log)).slice(-2)).toEqual([29, 35]);
      await rig.appendSynced(log, put('key-29'));
      await compact(policy);
      expect(offsetsOf(await recordsFrom(rig, log)).slice(-3)).toEqual([28, 35, 36]);
    },
  ));

test('it gives others a turn in the middle of a large batch', () =>
  withLog([batchOf(times(5000, () => ({ key: 'a' })))], async ({ rig, compact }) => {
    // Simulated work takes no time, so the slice is made to end whenever it is looked at.
    vi.spyOn(Pacer.prototype, 'isSliceOver', 'get').mockReturnValue(true);
    const turns = vi.spyOn(Pacer.prototype, 'nextSlice');
    onTestFinished(() => vi.restoreAllMocks());
    await compact();
    expect([turns.mock.calls.length > 10, headersOf(rig)]).toMatchObject([true, [{ recordCount: 1 }]]);
  }));

test('merging with newer records does not keep old ones past their retention', () =>
  withLog([put('old')], async ({ rig, log }) => {
    log.policy = compacted({}, { retentionMs: 2000 });
    for (let step = 0; step < 25; step++) {
      await rig.appendSynced(log, put('new'));
      await rig.sleep(200);
    }
    expect((await recordsFrom(rig, log)).map(({ key }) => key)).toEqual(['new']);
  }));

test('it keeps to its share of the disk', () =>
  withLog(
    times(20, (index) => put(`key-${index}`, 5000)),
    async ({ rig, compact }) => {
      const startMs = rig.process.clock.monotonic();
      await compact();
      // Read twice and written once.
      expect(rig.process.clock.monotonic() - startMs).toBeGreaterThan(2900);
    },
    { compactionBytesPerSecond: 100_000 },
  ));
