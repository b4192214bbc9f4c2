import { describe, expect, test } from 'vitest';
import { locate } from './log/log-reader.js';
import { batchOf, JOURNAL_ONLY, Rig } from './store.fixture.js';

const BLOCK = 4096;
const JOURNAL = '/data/shard-0/journal/00.journal';
const VALUES = ['first', 'second', 'third'];

/** A crashed store whose records are only in the journal: one commit each, in blocks 1 to 3. */
async function crashedWithJournal() {
  const rig = new Rig(1, JOURNAL_ONLY);
  await rig.run(rig.open());
  const log = await rig.run(rig.create('a'));
  await rig.run(rig.appendSynced(log, ...VALUES.map((value) => batchOf([value]))));
  rig.machine.powerCut();
  return rig;
}

/** A cleanly stopped store with three segments of three batches. */
async function stoppedWithSegments() {
  const rig = new Rig();
  await rig.run(rig.open());
  const log = await rig.run(rig.create('a', { segmentBytes: 16_000 }));
  const values = Array.from({ length: 9 }, (_, index) => String(index).repeat(5000));
  await rig.run(rig.appendSynced(log, ...values.map((value) => batchOf([value]))));
  await rig.run(rig.close());
  return { rig, values, segments: rig.files(/\.log$/) };
}

async function expectRefusal(rig, code, message) {
  const before = rig.contents();
  await expect(rig.run(rig.open())).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(rig.contents()).toEqual(before);
  expect(rig.drive.openFiles).toBe(0);
}

describe('the journal', () => {
  const commitBytes = 36 + 17 + batchOf(['third']).length;

  test('refuses the start for any flipped byte in a commit that has a later one', async () => {
    for (let at = 0; at < commitBytes; at++) {
      const rig = await crashedWithJournal();
      rig.drive.flipByte(JOURNAL, 2 * BLOCK + at);
      await expectRefusal(rig, 'CORRUPT_DATA', /journal is damaged.*00\.journal.*Nothing was cut/);
    }
  });

  test('reports any flipped byte in its last commit as a torn write', async () => {
    for (let at = 0; at < commitBytes; at++) {
      const rig = await crashedWithJournal();
      rig.drive.flipByte(JOURNAL, 3 * BLOCK + at);
      await rig.run(rig.open());
      expect(rig.logged).toEqual([
        expect.stringMatching(/last commit.*00\.journal at byte 12288.*torn write/),
      ]);
      expect(await rig.run(rig.values(rig.log('a')))).toEqual(['first', 'second']);
    }
  });

  test('reports nothing when it is whole', async () => {
    const rig = await crashedWithJournal();
    await rig.run(rig.open());
    expect(await rig.run(rig.values(rig.log('a')))).toEqual(VALUES);
    expect(rig.logged).toEqual([]);
  });

  test.each([
    ['last', '00', -1],
    ['first', '01', 0],
  ])('notices a later commit when the damaged one is %s in its file', async (_, file, index) => {
    const rig = new Rig(1, { ...JOURNAL_ONLY, journalFileBytes: 16 * BLOCK });
    await rig.run(rig.open());
    const log = await rig.run(rig.create('a'));
    await rig.run(rig.appendSynced(log, ...Array.from({ length: 18 }, () => batchOf(['x']))));
    rig.machine.powerCut();
    rig.drive.flipByte(`/data/shard-0/journal/${file}.journal`, (index === 0 ? 1 : 15) * BLOCK + 3);
    await expectRefusal(rig, 'CORRUPT_DATA', /journal is damaged/);
  });

  test('does not take a damaged last commit for a torn write when a segment holds its records', async () => {
    const rig = new Rig(1, { ...JOURNAL_ONLY, tailBytes: 1 });
    await rig.run(rig.open());
    const log = await rig.run(rig.create('a'));
    await rig.run(rig.appendSynced(log, ...VALUES.map((value) => batchOf([value]))));
    await rig.run(rig.sleep(20));
    rig.process.kill();
    rig.drive.flipByte(JOURNAL, 3 * BLOCK + 100);
    await expectRefusal(rig, 'CORRUPT_DATA', /\.log goes on past offset 2/);
  });

  test.each(['/data/shard-0/journal', JOURNAL, '/data/shard-0/journal/03.journal'])(
    'refuses the start without %s',
    async (path) => {
      const rig = await crashedWithJournal();
      rig.drive.remove(path);
      await expectRefusal(rig, 'WRONG_DATA_DIRECTORY', /journal file .* is missing/);
    },
  );

  test("refuses the start when it is another directory's", async () => {
    const rig = await crashedWithJournal();
    for (let position = 16; position < 32; position++) rig.drive.flipByte(JOURNAL, position);
    await expectRefusal(rig, 'WRONG_DATA_DIRECTORY', /belongs to another data directory/);
  });

  test.each([0, 12, 20, 100])('takes a flip at byte %i of its first block for damage', async (position) => {
    const rig = await crashedWithJournal();
    rig.drive.flipByte(JOURNAL, position);
    await expectRefusal(rig, 'CORRUPT_DATA', /first block .* is damaged/);
  });

  test('refuses the start when it has been cut short', async () => {
    const rig = await crashedWithJournal();
    rig.drive.truncate(JOURNAL, 2 * BLOCK);
    await expectRefusal(rig, 'CORRUPT_DATA', /cut short/);
  });
});

describe('state files', () => {
  test.each(['/data/shard-0/checkpoint', '/data/identity'])(
    'any flipped byte in %s refuses the start',
    async (path) => {
      const { rig } = await stoppedWithSegments();
      for (let at = 0; at < rig.drive.readFile(path).length; at += 7) {
        rig.drive.flipByte(path, at);
        await expect(rig.run(rig.open())).rejects.toThrow(`${path} is damaged`);
        rig.drive.flipByte(path, at);
      }
    },
  );

  test.each(['/data/shard-0/checkpoint', '/data/identity', '/data/shard-0'])(
    'a missing %s refuses the start',
    async (path) => {
      const { rig } = await stoppedWithSegments();
      rig.drive.remove(path);
      await expectRefusal(rig, 'WRONG_DATA_DIRECTORY', /is missing/);
    },
  );
});

describe('segments', () => {
  test.each([
    ['missing', (rig, path) => rig.drive.remove(path), /is missing/],
    ['cut short', (rig, path) => rig.drive.truncate(path, 6000), /has 6000 of its \d+ bytes/],
  ])('one that is %s is reported, and the others can be read', async (_, damage, message) => {
    const { rig, values, segments } = await stoppedWithSegments();
    damage(rig, segments[1]);
    await rig.run(rig.open());
    const log = rig.log('a');
    expect(rig.logged).toEqual([expect.stringMatching(message)]);
    expect(log.damage.message).toMatch(message);
    await expect(rig.run(rig.values(log))).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
    expect(await rig.run(rig.values(log, 6))).toEqual(values.slice(6));
  });

  test('one that replay has written past stays reported, though its size is right again', async () => {
    const { rig, segments } = await stoppedWithSegments();
    await rig.run(rig.open());
    await rig.run(rig.appendSynced(rig.log('a'), batchOf(['late'])));
    rig.machine.powerCut();
    rig.drive.truncate(segments[2], 100);
    for (let start = 0; start < 2; start++) {
      await rig.run(rig.open());
      expect(rig.log('a').damage.message).toContain(segments[2]);
      await rig.run(rig.close());
    }
  });

  test('a damaged header is named, and costs only the batches up to the next index entry', async () => {
    const { rig, values, segments } = await stoppedWithSegments();
    rig.drive.flipByte(segments[0], batchOf([values[0]]).length + 7);
    await rig.run(rig.open());
    const log = rig.log('a');
    await expect(rig.run(locate(log, 1))).rejects.toThrow(/batch at offset 1 is damaged.*0\.log/);
    expect(await rig.run(rig.values(log, 2))).toEqual(values.slice(2));
  });

  test('a folder that no log owns is set aside, not deleted', async () => {
    const { rig } = await stoppedWithSegments();
    const { disk } = rig.machine.start();
    await rig.run(disk.makeFolder('/data/shard-0/logs/stranger'));
    await rig.run(disk.open('/data/shard-0/logs/stranger/file', 'write').then((file) => file.close()));
    await rig.run(rig.open());
    expect(rig.files(/stranger/)).toEqual([expect.stringMatching(/set-aside\/stranger\.\d+\/file$/)]);
    expect(rig.logged).toEqual([expect.stringContaining('stranger')]);
  });
});

describe('a failing disk', () => {
  test('a failed journal sync is never retried, and nothing after it is acknowledged', async () => {
    const rig = new Rig();
    await rig.run(rig.open());
    const log = await rig.run(rig.create('a'));
    await rig.run(rig.appendSynced(log, batchOf(['safe'])));
    rig.drive.fail((call) => call.operation === 'write' && call.path === JOURNAL);
    await rig.run(rig.append(log, batchOf(['unsafe'])));
    await rig.simulation.runFor(5000);

    expect(rig.failures).toMatchObject([{ code: 'DISK_FAILED', message: expect.stringContaining(JOURNAL) }]);
    expect(log.synced.offset).toBe(1);
    await expect(rig.append(log, batchOf(['later']))).rejects.toBe(rig.failures[0]);
    await rig.run(rig.close());
    expect(log.synced.offset).toBe(1);
  });

  test.each(['EIO', 'ENOSPC'])(
    'a segment sync that fails with %s stops the store and loses nothing',
    async (code) => {
      const rig = new Rig();
      await rig.run(rig.open());
      const log = await rig.run(rig.create('a'));
      rig.drive.fail((call) => call.operation === 'sync' && call.path.endsWith('.log'), code);
      await rig.run(rig.appendSynced(log, ...VALUES.map((value) => batchOf([value]))));
      await rig.simulation.runFor(5000);
      expect(rig.failures).toMatchObject([{ code: 'DISK_FAILED' }]);

      await rig.run(rig.close());
      rig.machine.powerCut();
      await rig.run(rig.open());
      expect(await rig.run(rig.values(rig.log('a')))).toEqual(VALUES);
    },
  );
});
