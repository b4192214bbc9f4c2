import { Simulation } from '@tailrace/platform/simulated';
import { crc32c } from '@tailrace/records/checksum';
import { expect, test } from 'vitest';
import { openFileStore } from './file-store.js';

const FOLDER = '/data/controller';
const HEAD = `${FOLDER}/metadata.head`;
const LOG = `${FOLDER}/metadata-0.log`;
const ORDINARY = { essential: false };

function setUp(seed = 1) {
  const simulation = new Simulation(seed);
  const machine = simulation.machine('controller');
  const open = async (platform = machine.start()) => {
    const store = await openFileStore({ folder: FOLDER, platform });
    return { store, term: await store.tryLead() };
  };
  return { run: (work) => simulation.run(work), machine, drive: machine.drive, open };
}

/** A closed store with two writes in it. */
async function written() {
  const world = setUp();
  const { store, term } = await world.run(world.open());
  for (const key of ['a', 'b']) await world.run(term.write([{ key, value: '1' }], ORDINARY));
  await world.run(store.close());
  return world;
}

test.each(['powerCut', 'kill'])(
  'a %s at any disk call keeps each acknowledged write, and all or none of the next',
  async (fault) => {
    // Large enough to grow the logs and to fill each of them.
    const operationsOf = (n) => [
      { key: 'large', value: `${n}`.repeat(n === 1 ? 10 : 110_000) },
      { key: 'count', value: `${n}` },
    ];
    let finished = false;
    for (let callNumber = 1; !finished; callNumber++) {
      const { run, machine, drive, open } = setUp(callNumber);
      const process = machine.start();
      drive.when(
        (call) => call.number === callNumber && !finished,
        () => (fault === 'kill' ? process.kill() : machine.powerCut()),
      );
      let acknowledged = 0;
      const writeAll = async () => {
        const { store, term } = await open(process);
        for (; acknowledged < 9; acknowledged++) await term.write(operationsOf(acknowledged + 1), ORDINARY);
        await store.close();
        finished = true;
      };
      await run(Promise.race([writeAll(), process.killed]));

      const found = await (await run(open())).term.load();
      const count = Number(found.get('count') ?? 0);
      expect([acknowledged, acknowledged + 1]).toContain(count);
      expect(found.get('large')).toBe(count === 0 ? undefined : operationsOf(count)[0].value);
      // What recovery has shown must itself be durable.
      machine.powerCut();
      expect(await (await run(open())).term.load()).toEqual(found);
      if (finished) expect(drive.readFile(`${FOLDER}/metadata-1.log`)[0]).not.toBe(0);
    }
  },
);

test.each([
  { name: 'a flipped byte in the first write', damage: (drive) => drive.flipByte(LOG, 2) },
  { name: 'a flipped byte in the last write', damage: (drive) => drive.flipByte(LOG, 4096 + 2) },
  { name: 'a log cut short', damage: (drive) => drive.truncate(LOG, 4096) },
  { name: 'a missing log', damage: (drive) => drive.remove(LOG) },
  { name: 'a missing head', damage: (drive) => drive.remove(HEAD) },
  { name: 'an empty head', damage: (drive) => drive.truncate(HEAD, 0) },
])('$name is reported, every time', async ({ damage }) => {
  const { run, drive, open } = await written();
  damage(drive);
  for (let i = 0; i < 2; i++) await expect(run(open())).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
  expect(drive.openFiles).toBe(0);
});

test('each copy of the head restores the other', async () => {
  const { run, drive, open } = await written();
  for (const position of [20, 4096 + 20, 20]) {
    drive.flipByte(HEAD, position);
    const { store, term } = await run(open());
    expect([...(await term.load()).keys()]).toEqual(['a', 'b']);
    await run(store.close());
  }
});

test('a newer format is refused', async () => {
  const { run, machine, drive, open } = await written();
  const block = drive.readFile(HEAD).subarray(0, 4096);
  block.writeUInt32LE(2, 4);
  block.writeUInt32LE(crc32c(block.subarray(4)), 0);
  const file = await run(machine.start().disk.open(HEAD, 'write'));
  await run(file.write([block, block], 0));
  await expect(run(open())).rejects.toMatchObject({ code: 'UNSUPPORTED_VERSION' });
});

test('a folder in use is refused', async () => {
  const { run, open } = setUp();
  await run(open());
  await expect(run(open())).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
});

test('a failed sync is never tried again', async () => {
  const { run, drive, open } = await written();
  const { store, term } = await run(open());
  drive.fail((call) => call.operation === 'sync', 'ENOSPC');
  const failure = { code: 'DISK_FAILED' };
  for (let i = 0; i < 2; i++)
    await expect(run(term.write([{ key: 'a' }], ORDINARY))).rejects.toMatchObject(failure);
  await term.resign();
  await expect(store.tryLead()).rejects.toMatchObject(failure);
});

test('a write that finds no room changes nothing and takes no space', async () => {
  const { run, drive, open } = await written();
  const { term } = await run(open());
  const { usedBytes } = drive;
  const large = [{ key: 'c', value: 'x'.repeat(2 ** 20) }];
  drive.capacityBytes = usedBytes + 3 * 2 ** 20;
  await expect(run(term.write(large, ORDINARY))).rejects.toMatchObject({ code: 'DISK_FULL' });
  expect([drive.usedBytes, (await term.load()).size]).toEqual([usedBytes, 2]);
  drive.capacityBytes *= 10;
  await run(term.write(large, ORDINARY));
});

test('small writes to a large store cost about a block each', async () => {
  const { run, machine, open } = setUp();
  const process = machine.start();
  let writtenBytes = 0;
  const countingOpen = async (path, mode) => {
    const file = await process.disk.open(path, mode);
    const write = file.write.bind(file);
    file.write = (sources, position) => {
      if (path !== HEAD) writtenBytes += Buffer.concat(sources).length;
      return write(sources, position);
    };
    return file;
  };
  const { term } = await run(open({ disk: { ...process.disk, open: countingOpen } }));
  await run(term.write([{ key: 'large', value: 'x'.repeat(500_000) }], ORDINARY));
  writtenBytes = 0;
  for (let i = 0; i < 500; i++) await run(term.write([{ key: 'small', value: `${i}` }], ORDINARY));
  expect(writtenBytes / 500).toBeLessThan(2 * 4096);
});
