import { expect, test } from 'vitest';
import { oneMachine, outcomes } from './simulated/simulation.fixture.js';
import { makeDurableFolder, readStateFile, writeStateFile } from './state-file.js';

const format = { kind: 'example', version: 1 };

test('a power cut at any step leaves the old state or the new', async () => {
  const seen = await outcomes(async ({ simulation, machine, drive, process }) => {
    await writeStateFile(process.disk, '/state', format, 'old');
    const fatal = drive.callCount + 1 + simulation.random.below(7);
    drive.when(
      ({ number }) => number === fatal,
      () => machine.powerCut(),
    );
    await Promise.race([writeStateFile(process.disk, '/state', format, 'new'), process.killed]);
    return String(await readStateFile(machine.start().disk, '/state', format));
  }, 500);
  expect(seen).toEqual(['new', 'old']);
});

test('a finished write in a new folder survives a power cut', async () => {
  const seen = await outcomes(async ({ machine, process }) => {
    await makeDurableFolder(process.disk, '/a/b/c');
    await writeStateFile(process.disk, '/a/b/c/state', format, 'kept');
    machine.powerCut();
    return String(await readStateFile(machine.start().disk, '/a/b/c/state', format));
  });
  expect(seen).toEqual(['kept']);
});

test('every flipped byte and every cut is reported', async () => {
  const { simulation, drive, process } = oneMachine();
  const read = () => simulation.run(readStateFile(process.disk, '/state', format));
  expect(await read()).toBeUndefined();
  await simulation.run(writeStateFile(process.disk, '/state', format, { name: 'é' }));
  expect(await read()).toEqual({ name: 'é' });
  const { length } = drive.readFile('/state');
  for (let position = 0; position < length; position++) {
    drive.flipByte('/state', position);
    await expect(read()).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
    drive.flipByte('/state', position);
  }
  for (let sizeBytes = length - 1; sizeBytes >= 0; sizeBytes--) {
    drive.truncate('/state', sizeBytes);
    await expect(read()).rejects.toMatchObject({ code: 'CORRUPT_DATA' });
  }
  expect(drive.openFiles).toBe(0);
});

test('a newer format is told from damage', async () => {
  const { simulation, process } = oneMachine();
  await simulation.run(writeStateFile(process.disk, '/state', { ...format, version: 2 }, {}));
  await expect(simulation.run(readStateFile(process.disk, '/state', format))).rejects.toMatchObject({
    code: 'UNSUPPORTED_VERSION',
  });
});

test.each(['sync', 'syncFolder'])('a failed %s is DISK_FAILED, whatever its code', async (failing) => {
  const { simulation, drive, process } = oneMachine();
  drive.fail(({ operation }) => operation === failing, 'ENOSPC');
  await expect(simulation.run(writeStateFile(process.disk, '/state', format, {}))).rejects.toMatchObject({
    code: 'DISK_FAILED',
  });
});
