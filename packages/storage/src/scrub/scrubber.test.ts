import { expect, test } from 'vitest';
import { batchOf, Rig } from '../store.fixture.js';

const BYTES_PER_SECOND = 16 * 1024;

/** Twelve segments of one batch each. */
async function filled() {
  const rig = new Rig(1, {
    scrubBytesPerSecond: BYTES_PER_SECOND,
    scrubPauseMs: 5000,
    retentionIntervalMs: 1e9,
    tailMs: 500,
  });
  await rig.run(rig.open());
  const log = await rig.create('t', { segmentBytes: 10_000 });
  await rig.run(rig.appendSynced(log, ...Array.from({ length: 12 }, () => batchOf(['x'.repeat(9000)]))));
  await rig.run(rig.close());
  return rig;
}

/** The segments that a run of this length opens, and the damage that it finds. */
async function runFor(rig, durationMs) {
  const [paths, damage] = [[], []];
  await rig.run(rig.open());
  const { disk } = rig.process;
  const { open } = disk;
  disk.open = (path, mode) => {
    if (mode === 'write-through' && path.endsWith('.log')) paths.push(path);
    return open.call(disk, path, mode);
  };
  rig.log('t').onDamage = (error) => damage.push(error.message);
  await rig.run(rig.sleep(durationMs));
  await rig.run(rig.close());
  return { paths, damage };
}

test('the scrub keeps to its rate, goes on after a restart, and names what it cannot mend', async () => {
  const rig = await filled();
  const segments = rig.files(/\.log$/);
  rig.drive.flipByte(segments[11], 5000);

  const first = await runFor(rig, 24_000);
  expect(first.paths).toEqual(segments.slice(0, first.paths.length));
  expect(first.paths.length).toBeLessThan(12);
  const second = await runFor(rig, 28_000);
  expect(second.paths[0]).not.toBe(segments[0]);
  expect(new Set([...first.paths, ...second.paths]).size).toBe(12);
  expect(second.damage).toEqual([
    expect.stringMatching(/0011\.log is damaged from byte 0 .*offsets 11 to 11/),
  ]);
  expect(rig.failures).toEqual([]);
});

test("a peer's batch is taken only if it is the one that was there", async () => {
  const rig = await filled();
  const [path] = rig.files(/\.log$/);
  const sound = Buffer.from(rig.drive.readFile(path));
  rig.drive.flipByte(path, 5000);
  await rig.run(rig.open());
  const isMendedBy = (batches, isCompacted) => {
    rig.log('t').peerCopies = () => [async () => ({ batches, isCompacted })];
    return rig.run(rig.store.proveSound(rig.log('t')));
  };
  const ofAnotherEpoch = Buffer.from(sound).fill(1, 15, 16);
  const compactedOtherwise = batchOf(['y'.repeat(9000)]).fill(0, 12, 16);

  expect(await isMendedBy(ofAnotherEpoch, false)).toBe(false);
  expect(await isMendedBy(compactedOtherwise, true)).toBe(false);
  expect(await isMendedBy(sound, true)).toBe(true);
  expect(rig.drive.readFile(path).equals(sound)).toBe(true);
});

test('a log is not cut under a slow mend, even when a second check has met the same damage', async () => {
  const rig = await filled();
  const [path] = rig.files(/\.log$/);
  const batches = Buffer.from(rig.drive.readFile(path));
  rig.drive.flipByte(path, 5000);
  await rig.run(rig.open());
  const log = rig.log('t');
  log.peerCopies = () => [async () => ({ batches, isCompacted: false })];
  const { file } = log.segments[0];
  const write = file.write.bind(file);
  const delaysMs = [12_000];
  const cutsAtWrite = new Set();
  file.write = async (...parts) => {
    await rig.sleep(delaysMs.pop() ?? 0);
    cutsAtWrite.add(log.truncations);
    await write(...parts);
  };

  const proof = rig.store.proveSound(log);
  await rig.run(rig.sleep(8000));
  await rig.run(Promise.all([rig.store.truncate(log, 0), proof]));
  expect([...cutsAtWrite]).toEqual([0]);
  expect(rig.failures).toEqual([]);
});
