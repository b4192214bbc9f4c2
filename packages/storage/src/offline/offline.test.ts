import { buildMarker, readBatchHeader } from '@tailrace/records';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compacted, recordsFrom, untilClean } from '../compaction/compaction.fixture.js';
import { scanAborts } from '../log/abort-scan.js';
import { batchOf, JOURNAL_ONLY, Rig, splitBatches } from '../store.fixture.js';
import { committedRecords } from '../transactions.fixture.js';
import { StoppedDirectory } from './stopped-directory.js';

const textOf = (index) => `${index}`.padEnd(300);
const plain = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => batchOf([textOf(from + index)]));
const numbers = (count, without = []) => [...Array(count).keys()].filter((each) => !without.includes(each));
const data = (producerId, producerEpoch, value) =>
  batchOf([value], { producerId, producerEpoch, baseSequence: 0, transactional: true });
const marker = (producerId, epoch, commit) => buildMarker({ producerId, epoch, serial: epoch, commit }, 9000);
const BATCH_BYTES = plain(1)[0].length;

/** A directory that a broker has left, by a clean stop or else by a power cut. */
async function leftWith(batches, { limits, isClean = true } = {}) {
  const rig = new Rig(1, limits);
  await rig.run(rig.open());
  await rig.run(rig.appendSynced(await rig.create('t'), ...batches));
  if (isClean) await rig.run(rig.close());
  else rig.machine.powerCut();
  return rig;
}

async function using(rig, use, options = {}) {
  const platform = rig.machine.start();
  const work = async () => {
    const directory = await StoppedDirectory.open({ platform, path: '/data', ...options });
    return use(directory).finally(() => directory.close());
  };
  return rig.run(Promise.race([work(), platform.killed]));
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

const verify = (rig, options) => using(rig, (directory) => all(directory.verify()), options);

async function repair(rig, { acceptsLoss = true, isReplicated = false } = {}) {
  const findings = [];
  const report = async (finding) => void findings.push(finding);
  await using(rig, (directory) =>
    directory.repair({ acceptsLoss, report, isReplicated: () => isReplicated }),
  );
  return findings;
}

/** The power is cut so many disk calls into the first repair, unless that ends sooner. */
async function repairTwice(rig, afterCalls) {
  const at = rig.drive.callCount + afterCalls;
  let isArmed = true;
  rig.drive.when(
    (call) => isArmed && call.number === at,
    () => rig.machine.powerCut(),
  );
  const first = await repair(rig);
  const isCut = rig.drive.callCount >= at;
  isArmed = false;
  return { isCut, findings: [...first, ...(await repair(rig))] };
}

async function served(rig) {
  await rig.run(rig.open());
  const values = (await rig.run(committedRecords(rig.log('t')))).map(({ value }) => value.trim());
  await rig.run(rig.close());
  return values;
}

function flipInBatch(rig, offset, at = 70) {
  const [path] = rig.files(/\.log$/);
  const before = splitBatches(rig.drive.readFile(path)).slice(0, offset);
  rig.drive.flipByte(path, Buffer.concat(before).length + at);
  return path;
}

describe('verify and dump', () => {
  test('name the file, bytes and offsets of any flipped byte, and nothing else', async () => {
    const rig = await leftWith(plain(5));
    const [file] = rig.files(/\.log$/);
    expect(await verify(rig)).toEqual([]);
    const check = async (offset, at) => {
      rig.drive.flipByte(file, offset * BATCH_BYTES + at);
      const place = { file, position: offset * BATCH_BYTES, startOffset: offset, endOffset: offset + 1 };
      expect(await verify(rig)).toMatchObject([{ status: 'fault', part: 'records', topic: 't', ...place }]);
      rig.drive.flipByte(file, offset * BATCH_BYTES + at);
    };
    await fc.assert(fc.asyncProperty(fc.nat(4), fc.nat(80), check), { seed: 1, numRuns: 60 });
    flipInBatch(rig, 1);
    expect(await verify(rig, { topic: 'other' })).toEqual([]);
  });

  test('see what only the journal holds after a crash, less what was cut, and change nothing', async () => {
    const rig = Object.assign(new Rig(1, JOURNAL_ONLY), { commitsAlone: false });
    await rig.run(rig.open());
    const log = await rig.create('t');
    await rig.run(rig.appendSynced(log, ...plain(3)));
    await rig.run(rig.store.checkpoint());
    await rig.run(rig.appendSynced(log, ...plain(3, 3)));
    await rig.run(rig.store.truncate(log, 4));
    await rig.run(rig.append(log, plain(1)[0], 1));
    await rig.run(rig.synced(log));
    rig.machine.powerCut();
    const before = rig.contents();

    expect(await verify(rig)).toEqual([]);
    const runs = await using(rig, (directory) => all(directory.dump(1)));
    const headers = runs.flatMap(({ batches }) => batches.map(({ bytes }) => readBatchHeader(bytes)));
    expect(headers.map(({ baseOffset, leaderEpoch }) => `${baseOffset}/${leaderEpoch}`)).toEqual([
      '1/0',
      '2/0',
      '3/0',
      '4/1',
    ]);
    expect(await repair(rig)).toEqual([]);
    expect(rig.contents()).toEqual(before);
  });

  test('refuse a directory that a broker has', async () => {
    const rig = await leftWith([]);
    await rig.run(rig.open());
    const opening = StoppedDirectory.open({ platform: rig.process, path: '/data' });
    await expect(rig.run(opening)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
  });
});

describe('repair', () => {
  const TRANSACTIONS = [
    ...[data(1, 0, 'kept'), marker(1, 1, true), data(1, 1, 'aborted'), marker(1, 2, false)],
    ...[data(1, 2, 'last'), marker(1, 3, true), data(2, 0, 'open')],
  ];

  test.each([/\.index$/, /\.timeindex$/, /\.aborted$/, /checkpoint$/])(
    'needs no consent to make %s again',
    async (name) => {
      const rig = await leftWith([...plain(40), ...TRANSACTIONS]);
      const [file] = rig.files(name);
      const sound = rig.drive.readFile(file).toString('hex');
      rig.drive.flipByte(file, 30);
      expect(await verify(rig)).toMatchObject([{ status: 'fault', file }]);
      expect(await repair(rig, { acceptsLoss: false })).toMatchObject([{ status: 'repaired', file }]);
      expect(await verify(rig)).toEqual([]);
      expect(rig.drive.readFile(file).toString('hex')).toBe(sound);
    },
  );

  test.each([
    [{ acceptsLoss: false }, '--accept-data-loss'],
    [{ isReplicated: true }, 'heals'],
  ])('leaves damaged records alone with %o', async (options, advice) => {
    const rig = await leftWith(plain(5));
    flipInBatch(rig, 2);
    const before = rig.contents();
    expect(await repair(rig, options)).toMatchObject([
      { status: 'fault', message: expect.stringContaining(advice) },
    ]);
    expect(rig.contents()).toEqual(before);
  });

  test('gives up only the damaged offsets and keeps their bytes, wherever the power is cut', async () => {
    for (let afterCalls = 1, isCut = true; isCut; afterCalls += 4) {
      const rig = await leftWith(plain(5));
      const damaged = splitBatches(rig.drive.readFile(flipInBatch(rig, 2)))[2].toString('hex');
      const outcome = await repairTwice(rig, afterCalls);
      isCut = outcome.isCut;

      expect(outcome.findings.at(-1)).toMatchObject({ status: 'lost', startOffset: 2, endOffset: 3 });
      expect(await verify(rig)).toEqual([]);
      expect((await served(rig)).map(Number)).toEqual(numbers(5, [2]));
      expect(rig.files(/set-aside/).map((path) => rig.drive.readFile(path).toString('hex'))).toEqual([
        damaged,
      ]);
      expect(rig.files(/\.log$/)).toHaveLength(1);
    }
  });

  test.each([1, 2])('keeps a segment whose offset %i reads otherwise as it is copied', async (offset) => {
    const rig = await leftWith(plain(5));
    const file = flipInBatch(rig, 2);
    const flip = () => rig.drive.flipByte(file, offset * BATCH_BYTES + 70);
    // It is read to verify it, to find its holes, and to copy it.
    let openCount = 0;
    rig.drive.when(({ operation, path }) => operation === 'open' && path === file && ++openCount === 3, flip);
    await expect(repair(rig)).rejects.toThrow('does not read the same twice');
    flip();
    await repair(rig);
    expect((await served(rig)).map(Number)).toEqual(numbers(5, [2]));
  });

  test('lets a partition with a short segment take records again', async () => {
    const rig = await leftWith(plain(5));
    rig.drive.truncate(rig.files(/\.log$/)[0], 3 * BATCH_BYTES + 9);
    expect(await repair(rig)).toMatchObject([{ status: 'lost', startOffset: 3, endOffset: 5 }]);
    await rig.run(rig.open());
    expect(rig.log('t').damage).toBeUndefined();
    await rig.run(rig.appendSynced(rig.log('t'), ...plain(1, 5)));
    await rig.run(rig.close());
    expect((await served(rig)).map(Number)).toEqual(numbers(6, [3, 4]));
  });

  test.each([1, 2, 3, 5])(
    'keeps every outcome when offset %i is lost, also for a replica that copies the log',
    async (offset) => {
      const rig = await leftWith(TRANSACTIONS);
      flipInBatch(rig, offset, 62);
      await repair(rig);
      expect(await served(rig)).toEqual(['kept', 'last']);
      const copy = await leftWith(splitBatches(rig.drive.readFile(rig.files(/\.log$/)[0])));
      expect(await served(copy)).toEqual(['kept', 'last']);
    },
  );

  test('aborts a transaction whose outcome is lost with the index of aborts, and says so', async () => {
    const rig = await leftWith(TRANSACTIONS);
    flipInBatch(rig, 3, 62);
    rig.drive.remove(rig.files(/\.aborted$/)[0]);
    expect(await repair(rig)).toContainEqual(
      expect.objectContaining({ status: 'lost', part: 'transaction', startOffset: 3 }),
    );
    expect(await verify(rig)).toEqual([]);
    expect(await served(rig)).toEqual(['kept', 'last']);
    await rig.run(rig.open());
    expect(await rig.run(scanAborts(rig.log('t'), 0, 6))).toMatchObject([
      { firstOffset: 2, markerOffset: 3 },
    ]);
  });
});

describe('a compaction swap whose commit is damaged', () => {
  test.each([
    ['before later commits', 'fault'],
    ['at the end of the journal, where it looks torn', 'note'],
  ])('loses no record %s', async (_, status) => {
    const rig = new Rig(1, { ...JOURNAL_ONLY, retentionIntervalMs: 500 });
    await rig.run(rig.open());
    const log = await rig.create('t', compacted({}, { segmentBytes: 1024 }));
    const batches = numbers(8).map((index) => batchOf([{ key: `${index % 2}`, value: textOf(index) }]));
    await rig.run(rig.appendSynced(log, ...batches));
    await rig.run(untilClean(rig, log));
    await rig.run(rig.sleep(50));
    const records = await rig.run(recordsFrom(rig, log));
    expect(records.map(({ offset }) => offset)).toEqual([6, 7]);
    rig.process.kill();
    const [path] = rig.files(/00\.journal$/);
    const journal = rig.drive.readFile(path);
    const at = journal.lastIndexOf('"segment":');
    rig.drive.flipByte(path, at);
    if (status === 'note') rig.drive.flipByte(path, journal.indexOf('"cleanOffset":', at) - 50);
    expect(await verify(rig)).toContainEqual(expect.objectContaining({ status, part: 'journal' }));

    expect((await repair(rig)).filter(({ part }) => part === 'records')).toMatchObject([
      { status: 'repaired' },
    ]);
    expect((await verify(rig)).filter(({ status }) => status !== 'note')).toEqual([]);
    await rig.run(rig.open());
    expect(await rig.run(recordsFrom(rig, rig.log('t')))).toEqual(records);
  });
});

describe('a damaged journal', () => {
  async function damagedAt(value, limits) {
    const rig = new Rig(1, { ...JOURNAL_ONLY, ...limits });
    await rig.run(rig.open());
    await rig.run(rig.directory.noteRegistration('cluster', 7));
    await rig.store.setLabel(await rig.create('empty'), 'sole');
    await rig.run(rig.appendSynced(await rig.create('t'), ...plain(6)));
    await rig.run(rig.sleep(200));
    rig.process.kill();
    const [path] = rig.files(/00\.journal$/);
    rig.drive.flipByte(path, rig.drive.readFile(path).indexOf(textOf(value)));
    expect(await verify(rig)).toMatchObject([{ status: 'fault', part: 'journal' }]);
    return rig;
  }

  test('loses only the damaged commit, and leaves the replicas unsure', async () => {
    const rig = await damagedAt(2);
    const lost = (await repair(rig)).filter(({ part }) => part === 'records');
    expect(lost).toMatchObject([{ status: 'lost', startOffset: 2, endOffset: 3 }]);
    expect(await verify(rig)).toEqual([]);
    expect((await served(rig)).map(Number)).toEqual(numbers(6, [2]));
    expect(rig.directory.identity.brokerEpoch).toBeLessThan(7);
    expect(rig.files(/damaged\..*journal$/)).toHaveLength(4);
  });

  test('comes to the same wherever a power cut interrupts its repair', async () => {
    for (let afterCalls = 1, isCut = true; isCut; afterCalls += 11) {
      const rig = await damagedAt(2);
      const outcome = await repairTwice(rig, afterCalls);
      isCut = outcome.isCut;
      expect(outcome.findings).toContainEqual(expect.objectContaining({ status: 'lost', startOffset: 2 }));
      expect((await served(rig)).map(Number)).toEqual(numbers(6, [2]));
    }
  });

  test('puts no hole in a partition that has other replicas', async () => {
    const rig = await damagedAt(2);
    const report = async () => {};
    const isReplicated = (label) => label !== 'sole';
    await using(rig, (directory) => directory.repair({ acceptsLoss: true, report, isReplicated }));
    expect((await served(rig)).map(Number)).toEqual([0, 1]);
  });

  test.each([{}, { tailMs: 50 }])(
    'joins no later epoch to records whose truncation was lost, with %o',
    async (limits) => {
      const rig = Object.assign(new Rig(1, { ...JOURNAL_ONLY, ...limits }), { commitsAlone: false });
      await rig.run(rig.open());
      await rig.store.setLabel(await rig.create('empty'), 'sole');
      const log = await rig.create('t');
      await rig.run(rig.appendSynced(log, ...plain(3)));
      await rig.run(rig.store.truncate(log, 2));
      for (const batch of plain(3, 12)) await rig.run(rig.append(log, batch, 1).then(() => rig.synced(log)));
      await rig.run(rig.sleep(200));
      rig.process.kill();
      const [path] = rig.files(/00\.journal$/);
      for (const text of ['keptBytes', textOf(12)])
        rig.drive.flipByte(path, rig.drive.readFile(path).indexOf(text));

      const isReplicated = (label) => label !== 'sole';
      await using(rig, (directory) =>
        directory.repair({ acceptsLoss: true, report: async () => {}, isReplicated }),
      );
      await rig.run(rig.open());
      // Its leader can see that offset 2 is not its own only while the log ends in that epoch.
      expect([rig.log('t').end.offset, rig.log('t').lastEpoch]).toEqual([3, 0]);
    },
  );

  test('loses nothing that had reached a segment', async () => {
    const rig = await damagedAt(2, { tailMs: 50 });
    await repair(rig);
    expect((await served(rig)).map(Number)).toEqual(numbers(6));
  });

  test.each([{ acceptsLoss: false }, { isReplicated: true }])('is left alone with %o', async (options) => {
    const rig = await damagedAt(2);
    const before = rig.contents();
    expect(await repair(rig, options)).toMatchObject([{ status: 'fault', part: 'journal' }]);
    expect(rig.contents()).toEqual(before);
  });
});
