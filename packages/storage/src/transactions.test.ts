import { buildMarker, isMarker, isTransactional, NO_SERIAL, readBatchHeader } from '@tailrace/records';
import { describe, expect, test } from 'vitest';
import { compacted, untilClean } from './compaction/compaction.fixture.js';
import { offsetAtTime, readStableRun } from './log/log-reader.js';
import { batchOf, JOURNAL_ONLY, Rig, splitBatches } from './store.fixture.js';
import { committedRecords, visibleRecords } from './transactions.fixture.js';

const data = (producerId, producerEpoch, records, baseSequence = 0) =>
  batchOf(records, { producerId, producerEpoch, baseSequence, transactional: true });
const commit = (producerId, epoch, serial = epoch) =>
  buildMarker({ producerId, epoch, serial, commit: true }, 9000);
const abort = (producerId, epoch, serial = epoch) =>
  buildMarker({ producerId, epoch, serial, commit: false }, 9000);
const keyed = (key, value) => [{ key, value, timestamp: 1 }];

async function opened({ policy, limits, commitsAlone = true } = {}) {
  const rig = Object.assign(new Rig(1, limits), { commitsAlone });
  await rig.run(rig.open());
  const log = await rig.create('t', policy);
  const append = async (...batches) => {
    for (const batch of batches) await rig.run(rig.append(rig.log('t'), batch));
    await rig.run(rig.synced(rig.log('t')));
  };
  const values = async (options) =>
    (await rig.run(committedRecords(rig.log('t'), options))).map(({ value }) => value);
  const restart = async () => {
    rig.machine.powerCut();
    await rig.run(rig.open());
  };
  return { rig, log, append, values, restart };
}

describe('a marker', () => {
  const next = (log, epoch, sequence) =>
    log.producers.check(readBatchHeader(data(1, epoch, ['x'], sequence)));

  test('of a higher epoch fences the older one and restarts the sequence', async () => {
    const { log, append } = await opened();
    await append(data(1, 0, ['a', 'b']), commit(1, 1));
    expect(() => next(log, 0, 2)).toThrow(expect.objectContaining({ code: 'PRODUCER_FENCED' }));
    expect(() => next(log, 1, 2)).toThrow('where 0 is next');
    expect(next(log, 1, 0)).toBeUndefined();
  });

  test('of the same epoch leaves the sequence alone', async () => {
    const { log, append } = await opened();
    await append(data(1, 0, ['a']), commit(1, 0));
    expect([next(log, 0, 0), next(log, 0, 1)]).toEqual([0, undefined]);
  });

  test("of an operator is no repeat, keeps the last serial, and cannot end a later epoch's transaction", async () => {
    const { log, append } = await opened();
    const forced = { producerId: 1, epoch: 1, serial: NO_SERIAL, commit: false };
    await append(commit(1, 1, 7), abort(1, 1, NO_SERIAL));
    expect([6, 7, 8].map((serial) => log.transactions.hasEnded(1, serial))).toEqual([true, true, false]);
    expect(log.transactions.isLate(forced)).toBe(false);
    await append(data(1, 2, ['a']));
    expect(log.transactions.isLate(forced)).toBe(true);
  });

  test('is replayed when only headers of its commit were journaled', async () => {
    const { rig, log, append, values, restart } = await opened({
      limits: { ...JOURNAL_ONLY, writeAheadBytes: 100 },
    });
    const large = (text) => [text.padEnd(2000)];
    // The first large commit asks for the permit.
    await append(batchOf(large('first')));
    await append(batchOf(large('second')));
    const batches = [data(1, 0, large('kept')), commit(1, 1), data(1, 1, large('lost')), abort(1, 2)];
    for (const batch of batches) rig.store.append(log, batch, 0);
    await append();
    expect(log.tail.start).toEqual(log.end);
    await restart();
    expect((await values()).map((value) => value.trim())).toEqual(['first', 'second', 'kept']);
    expect([2, 3].map((serial) => rig.log('t').transactions.hasEnded(1, serial))).toEqual([true, false]);
  });

  test('is taken when records no longer are', async () => {
    const rig = new Rig();
    rig.drive.capacityBytes = 4 * 2 ** 20;
    await rig.run(rig.open());
    const log = await rig.create('t');
    const fill = async (batch) => {
      for (;;) await rig.appendSynced(log, batch);
    };
    for (const sizeBytes of [20_000, 500, 1])
      await expect(rig.run(fill(batchOf(['x'.repeat(sizeBytes)])))).rejects.toMatchObject({
        code: 'DISK_FULL',
      });
    await rig.run(rig.appendSynced(log, commit(1, 1)));
    expect(log.transactions.hasEnded(1, 1)).toBe(true);
  });

  test('is passed over by a look-up by time', async () => {
    const { rig, log, append } = await opened();
    await append(
      data(1, 0, [{ value: 'a', timestamp: 10 }]),
      commit(1, 1),
      batchOf([{ value: 'b', timestamp: 20 }]),
    );
    expect(await rig.run(offsetAtTime(log, 15, log.end))).toBe(2);
    expect(log.segments[0].maxTimestamp).toBe(20);
  });

  test('that has committed cannot be cut, since its transaction has been forgotten', async () => {
    const { rig, log, append } = await opened();
    await append(data(1, 0, ['a']), abort(1, 1), batchOf(['b']));
    await rig.run(rig.store.truncate(log, 2));
    await expect(rig.run(rig.store.truncate(log, 1))).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
    expect(log.end.offset).toBe(2);
  });

  test('that has not committed is left out of what a new replica is told', async () => {
    const { log, append } = await opened({ commitsAlone: false });
    await append(commit(1, 1), data(1, 1, ['a']), commit(1, 2));
    log.highWatermark = 2;
    expect(log.transactions.producersAt(0)).toMatchObject([{ id: 1, serial: 1 }]);
  });
});

describe('an open transaction', () => {
  test('keeps its producer from expiring', async () => {
    const { rig, log, append } = await opened({ limits: { producerExpiryMs: 100 } });
    await append(data(1, 0, ['a']), data(2, 0, ['b']), commit(2, 1));
    await rig.simulation.runFor(500);
    expect(log.producers.state().map(({ id }) => id)).toEqual([1]);
  });

  test('holds back retention and deletion until its marker has committed', async () => {
    const { rig, log, append } = await opened({
      policy: { segmentBytes: 1, retentionBytes: 1 },
      commitsAlone: false,
    });
    await append(batchOf(['a']), data(1, 0, ['b']), batchOf(['c']), commit(1, 1), batchOf(['d']));
    log.deletedBelow = 3;
    log.highWatermark = 3;
    await rig.simulation.runFor(200);
    expect(log.start.offset).toBe(1);
    log.highWatermark = 4;
    await rig.simulation.runFor(200);
    expect(log.start.offset).toBe(4);
  });
});

describe('the index of aborts', () => {
  /** Transaction `n` has offsets `2n` and `2n + 1`. */
  const aborted = (from, count) =>
    Array.from({ length: count }, (_, index) => [
      data(1, from + index, ['x']),
      abort(1, from + index + 1),
    ]).flat();

  test('grows neither the checkpoint nor the reads of a look-up with its history', async () => {
    const { rig, append, restart } = await opened({ limits: JOURNAL_ONLY });
    const checkpointBytes = async () => {
      await rig.run(rig.store.checkpoint());
      return rig.drive.readFile(rig.files(/checkpoint$/)[0]).length;
    };
    await append(...aborted(0, 1));
    const before = await checkpointBytes();
    await append(...aborted(1, 2999));
    // A checkpoint that began meanwhile holds the markers that had yet to commit.
    await rig.run(rig.store.setLabel(rig.log('t'), null));
    expect(await checkpointBytes()).toBeLessThan(before + 100);
    await restart();
    await append(...aborted(3000, 2));

    const { aborts } = rig.log('t');
    const firstOffsets = async (from, to) =>
      (await rig.run(aborts.overlapping(from, to))).map(({ firstOffset }) => firstOffset);
    for (const offset of [0, 510, 3000, 5998]) {
      const { callCount } = rig.drive;
      expect(await firstOffsets(offset + 1, offset + 4)).toEqual([offset, offset + 2]);
      expect(rig.drive.callCount - callCount).toBeLessThan(9);
    }
    expect(await firstOffsets(0, 6004)).toHaveLength(3002);
  });

  test('is not saved for segments that were deleted, during the checkpoint, before any was written', async () => {
    const { rig, log, append } = await opened({ limits: JOURNAL_ONLY });
    await append(...aborted(0, 1));
    const flush = log.writer.flush.bind(log.writer);
    log.writer.flush = async (end) => {
      log.deletedBelow = 2;
      while (log.segments.length > 0) await rig.sleep(0.01);
      return flush(end);
    };
    await rig.run(rig.store.checkpoint());
    expect(rig.failures).toEqual([]);
  });

  test('finds a long transaction whose marker is many segments later', async () => {
    const { rig, log, append } = await opened({ policy: { segmentBytes: 500 } });
    await append(data(2, 0, ['long']), batchOf(['plain']), ...aborted(0, 20), abort(2, 1));
    await rig.run(rig.store.checkpoint());
    expect(await rig.run(log.aborts.overlapping(1, 2))).toMatchObject([{ producerId: 2, firstOffset: 0 }]);
  });

  test.each([
    ['a flipped byte', (drive, path) => drive.flipByte(path, 15)],
    ['a short file', (drive, path) => drive.truncate(path, 40)],
    ['a missing file', (drive, path) => drive.remove(path)],
  ])('with %s is rebuilt from the log, once', async (_, damage) => {
    const { rig, append, values } = await opened();
    await append(data(2, 0, ['long']), ...aborted(0, 300), data(1, 300, ['kept']), commit(1, 301));
    await rig.run(rig.close());
    damage(rig.drive, rig.files(/\.aborted$/)[0]);
    await rig.run(rig.open());
    await append(...aborted(301, 1), abort(2, 1));
    await rig.run(rig.store.checkpoint());
    expect(await values({ maxBytes: 500 })).toEqual(['kept']);
    expect(await rig.run(rig.log('t').aborts.overlapping(0, 606))).toHaveLength(302);
    expect(rig.logged).toEqual([expect.stringContaining('found again in the log')]);

    rig.log('t').policy = compacted();
    await rig.run(untilClean(rig, rig.log('t')));
    expect(await values()).toEqual(['kept']);
  });

  test('that is rebuilt still leads to a transaction which began before its entries and aborts later', async () => {
    const { rig, log, append, values } = await opened();
    await append(data(2, 0, ['long']), ...aborted(0, 2));
    await rig.run(rig.store.checkpoint());
    rig.drive.flipByte(rig.files(/\.aborted$/)[0], 15);
    await rig.run(log.aborts.overlapping(0, 1));
    await append(abort(2, 1));
    expect(await values({ maxBytes: 1 })).toEqual([]);
  });

  test('is rebuilt for a transaction whose start retention has removed', async () => {
    const { rig, log, append, values } = await opened({ policy: { segmentBytes: 1 } });
    await append(data(1, 0, ['a']), data(1, 0, ['b'], 1), batchOf(['kept']), abort(1, 1));
    log.deletedBelow = 1;
    await rig.simulation.runFor(500);
    rig.drive.flipByte(rig.files(/\.aborted$/)[0], 15);
    expect([log.start.offset, await values()]).toEqual([1, ['kept']]);
  });

  test('that cannot be rebuilt fails reads and compaction, and shows nothing', async () => {
    const { rig, append, values } = await opened();
    await append(...aborted(0, 2));
    await rig.run(rig.close());
    rig.drive.flipByte(rig.files(/\.aborted$/)[0], 15);
    rig.drive.flipByte(rig.files(/\.log$/)[0], 50);
    await rig.run(rig.open());
    await expect(values()).rejects.toMatchObject({ code: 'CORRUPT_DATA' });

    const found = [];
    Object.assign(rig.log('t'), { policy: compacted(), onDamage: (error) => found.push(error.code) });
    await rig.simulation.runFor(500);
    expect(found).toEqual(['CORRUPT_DATA']);
    await expect(values()).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
  });
});

describe('compaction', () => {
  const kinds = (rig) =>
    rig
      .files(/\.log$/)
      .flatMap((path) => splitBatches(rig.drive.readFile(path)))
      .map((batch) => readBatchHeader(batch))
      .filter(isTransactional)
      .map((header) => `${isMarker(header) ? 'marker' : 'batch'} ${header.baseOffset}`);

  test('lets no open or aborted record displace a committed one', async () => {
    const { rig, log, append, values } = await opened({ policy: compacted({}, { segmentBytes: 1 }) });
    await append(
      batchOf(keyed('k', 'kept')),
      data(1, 0, keyed('k', 'aborted')),
      data(1, 0, keyed('k', null), 1),
    );
    await rig.simulation.runFor(500);
    expect(log.compaction.cleanOffset).toBe(1);
    await append(abort(1, 1));
    await rig.run(untilClean(rig, log));
    expect(await values()).toEqual(['kept']);
    expect(rig.files(/\.aborted$/)).toEqual([]);
  });

  test("takes no marker for a record, though its key be a record's", async () => {
    const { rig, log, append, values } = await opened({ policy: compacted() });
    await append(data(1, 0, keyed(Buffer.from([0, 0, 0, 1]), 'kept')), commit(1, 1), commit(2, 1));
    await rig.run(untilClean(rig, log));
    expect(await values()).toEqual(['kept']);
    expect(kinds(rig)).toEqual(['marker 1', 'marker 2']);
  });

  test("drops markers only below the tombstone floor, and keeps a producer's last", async () => {
    const { rig, log, append, values } = await opened({ policy: compacted({ deleteRetentionMs: 10 }) });
    await append(
      data(1, 0, keyed('a', 'aborted')),
      abort(1, 1),
      data(1, 1, keyed('b', 'first')),
      commit(1, 2),
    );
    await append(data(1, 2, keyed('c', 'second')), commit(1, 3));
    await rig.simulation.runFor(500);
    expect(kinds(rig)).toEqual(['marker 1', 'marker 3', 'marker 5']);
    log.tombstoneFloor = log.compaction.cleanOffset;
    await rig.simulation.runFor(500);
    expect(kinds(rig)).toEqual(['marker 5']);
    await append(data(1, 3, keyed('d', 'third')), commit(1, 4));
    expect(await values({ runsPerFetch: Infinity })).toEqual(['first', 'second', 'third']);
  });

  test('leaves settled, after a crash, a transaction whose marker the checkpoint holds as uncommitted', async () => {
    const { rig, log, append, values, restart } = await opened({ limits: JOURNAL_ONLY, commitsAlone: false });
    await append(data(1, 0, keyed('a', 'aborted')), abort(1, 1), batchOf(keyed('b', 'kept')));
    await rig.run(rig.store.checkpoint());
    Object.assign(log, { highWatermark: 3, policy: compacted() });
    await rig.run(untilClean(rig, log));
    await restart();
    expect(rig.log('t').stableOffset).toBe(3);
    expect(rig.log('t').aborts.hasAnyFrom(0)).toBe(false);
    expect(await values()).toEqual(['kept']);
  });

  test('that overtakes a read, and with it the index, shows nothing aborted', async () => {
    const { rig, log, append } = await opened();
    await append(data(1, 0, keyed('a', 'aborted')), abort(1, 1), batchOf(keyed('b', 'kept')));
    await rig.run(rig.store.checkpoint());
    const { file } = log.segments[0];
    const bytesAt = file.bytesAt.bind(file);
    file.bytesAt = async (...range) => {
      file.bytesAt = bytesAt;
      const bytes = await bytesAt(...range);
      log.policy = compacted();
      await untilClean(rig, log);
      return bytes;
    };
    const request = { from: log.start, limit: log.end, maxBytes: 4096, maxFirstBatchBytes: Infinity };
    const { part, aborted = [] } = await rig.run(readStableRun(log, request));
    expect(log.compaction.cleanOffset).toBe(3);
    expect(visibleRecords(part, aborted).map(({ value }) => value)).toEqual(['kept']);
  });
});
