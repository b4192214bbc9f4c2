import { describe, expect, test } from 'vitest';
import { createFile } from '../contract.fixture.js';
import { BLOCK_BYTES } from '../disk.js';
import { durableFile, oneMachine, outcomes } from './simulation.fixture.js';

const sectors = (letters: string) => Buffer.concat([...letters].map((letter) => Buffer.alloc(512, letter)));

/** One letter a sector: `.` for zeros, `?` for one that is not all alike. */
function lettersOf(content: Buffer) {
  const pieces =
    content
      .toString('latin1')
      .replaceAll('\0', '.')
      .match(/.{1,512}/g) ?? [];
  return pieces.map((piece) => (piece === piece[0].repeat(512) ? piece[0] : '?')).join('');
}

describe('a power cut', () => {
  test('keeps what was synced, and any sectors of an unsynced overwrite', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      const file = await durableFile(process, '/f', sectors('aaa'));
      await file.write([sectors('BB')], 512);
      machine.powerCut();
      return lettersOf(drive.readFile('/f'));
    });
    expect(seen).toEqual(['aBB', 'aBa', 'aaB', 'aaa']);
  });

  test('keeps the size and the content of appends independently', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      const file = await durableFile(process, '/f', sectors('a'));
      await file.write([sectors('b')], 512);
      await file.write([sectors('c')], 1024);
      machine.powerCut();
      return lettersOf(drive.readFile('/f'));
    });
    expect(seen).toEqual(['a', 'a.', 'a..', 'a.c', 'ab', 'ab.', 'abc']);
  });

  test('may undo a truncation', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      await (await durableFile(process, '/f', sectors('ab'))).truncate(512);
      machine.powerCut();
      return lettersOf(drive.readFile('/f'));
    });
    expect(seen).toEqual(['a', 'ab']);
  });

  test('may lose a write that finished after the sync began', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      const file = await durableFile(process, '/f', sectors('a'));
      const write = file.write([sectors('b')], 0);
      drive.latencyMs = 1000;
      await Promise.all([write, file.sync()]);
      machine.powerCut();
      return lettersOf(drive.readFile('/f'));
    });
    expect(seen).toEqual(['a', 'b']);
  });

  test('keeps a finished write-through write, and tears one in flight', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      await (await durableFile(process, '/f', '')).allocate(2 * BLOCK_BYTES);
      const file = await process.disk.open('/f', 'write-through');
      await file.write([process.disk.allocateAligned(BLOCK_BYTES).fill('a')], 0);
      file.write([process.disk.allocateAligned(BLOCK_BYTES).fill('b')], BLOCK_BYTES);
      machine.powerCut();
      return lettersOf(drive.readFile('/f'));
    });
    for (const letters of seen) expect(letters).toMatch(/^a{8}([b.]{8})?$/);
    expect(seen).toEqual(
      expect.arrayContaining(['aaaaaaaa', 'aaaaaaaabbbbbbbb', expect.stringMatching(/\.b/)]),
    );
  });

  test('forgets unsynced creations, renames and removals independently, even of synced files', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      await durableFile(process, '/old', 'x');
      await durableFile(process, '/removed', 'x');
      await (await createFile(process, '/created', 'x')).sync();
      await process.disk.rename('/old', '/new');
      await process.disk.remove('/removed');
      machine.powerCut();
      return drive.listFiles('/').join('');
    });
    expect(seen).toHaveLength(8);
    for (const names of seen) expect(names).toMatch(/^(\/created)?(\/new|\/old)(\/removed)?$/);
  });

  test('takes a synced folder away with its unsynced parent', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      await process.disk.makeFolder('/folder');
      await createFile(process, '/folder/f', 'x');
      await process.disk.syncFolder('/folder');
      machine.powerCut();
      return drive.listFiles('/').join();
    });
    expect(seen).toEqual(['', '/folder/f']);
  });

  test('leaves a file that moved between folders in exactly one', async () => {
    const seen = await outcomes(async ({ machine, drive, process }) => {
      await process.disk.makeFolder('/to');
      await process.disk.syncFolder('/');
      await createFile(process, '/f', 'x');
      await process.disk.rename('/f', '/to/f');
      await process.disk.syncFolder('/to');
      machine.powerCut();
      return drive.listFiles('/').join();
    });
    expect(seen).toEqual(['/to/f']);
  });
});

test('a kill keeps the cache and frees locks, and a later power cut can still lose it', async () => {
  const seen = await outcomes(async ({ machine, drive, process }) => {
    await process.disk.lock('/');
    const file = await durableFile(process, '/f', sectors('a'));
    await file.write([sectors('b')], 0);
    file.view(512);
    expect([drive.openFiles, drive.openViews]).toEqual([1, 1]);
    process.kill();
    expect([drive.openFiles, drive.openViews, lettersOf(drive.readFile('/f'))]).toEqual([0, 0, 'b']);
    await machine.start().disk.lock('/');
    machine.powerCut();
    return lettersOf(drive.readFile('/f'));
  });
  expect(seen).toEqual(['a', 'b']);
});

test('a kill can leave a folder half removed', async () => {
  const seen = await outcomes(async ({ drive, process }) => {
    await process.disk.makeFolder('/d');
    await createFile(process, '/d/1', '');
    await createFile(process, '/d/2', '');
    drive.when(({ operation }) => operation === 'remove', process.kill);
    await Promise.race([process.disk.remove('/d'), process.killed]);
    return drive.listFiles('/').join();
  });
  expect(seen).toEqual(['', '/d/1,/d/2', '/d/2']);
});

test('concurrent calls finish in any order, and see their buffers only then', async () => {
  const seen = await outcomes(async ({ drive, process }) => {
    const file = await process.disk.open('/f', 'write');
    const reused = Buffer.from('a');
    const writes = [file.write([reused], 0), file.write([Buffer.from('b')], 0)];
    reused.fill('!');
    await Promise.all(writes);
    return String(drive.readFile('/f'));
  });
  expect(seen).toEqual(['!', 'b']);
});

test('a failed sync drops the data, though reads still see it and the next sync succeeds', async () => {
  const seen = await outcomes(async ({ machine, drive, process }) => {
    const file = await durableFile(process, '/f', sectors('a'));
    await file.write([sectors('bb')], 0);
    drive.fail(({ operation }) => operation === 'sync');
    await expect(file.sync()).rejects.toMatchObject({ code: 'EIO' });
    await file.sync();
    expect(lettersOf(drive.readFile('/f'))).toBe('bb');
    machine.powerCut();
    return lettersOf(drive.readFile('/f'));
  }, 20);
  expect(seen).toEqual(['a.']);
});

test('a chosen call fails once, and a failed write leaves any prefix', async () => {
  const seen = await outcomes(async ({ drive, process }) => {
    const file = await durableFile(process, '/f', sectors('aa'));
    const second = drive.callCount + 2;
    drive.fail(({ number }) => number === second);
    drive.fail(({ operation, path }) => operation === 'write' && path === '/f');
    await file.read(Buffer.alloc(1), 0);
    await expect(file.read(Buffer.alloc(1), 0)).rejects.toMatchObject({ code: 'EIO' });
    await file.read(Buffer.alloc(1), 0);
    await expect(file.write([sectors('bb')], 0)).rejects.toMatchObject({ code: 'EIO' });
    return lettersOf(drive.readFile('/f'));
  });
  expect(seen).toEqual(['aa', 'ba', 'bb']);
});

test('a full disk takes overwrites only, until room returns', async () => {
  const { simulation, drive, process } = oneMachine();
  const { disk } = process;
  const blocks = (count: number) => [Buffer.alloc(count * BLOCK_BYTES, 1)];
  const scenario = async () => {
    drive.capacityBytes = 3 * BLOCK_BYTES;
    const [journal, log] = [await disk.open('/journal', 'write'), await disk.open('/log', 'write')];
    await journal.allocate(2 * BLOCK_BYTES);
    await expect(log.write(blocks(2), 0)).rejects.toMatchObject({ code: 'ENOSPC' });
    await expect(log.allocate(2 * BLOCK_BYTES)).rejects.toMatchObject({ code: 'ENOSPC' });
    expect(await log.size()).toBe(BLOCK_BYTES);
    await journal.write(blocks(2), 0);

    await disk.remove('/journal');
    expect(await disk.space('/')).toEqual({ availableBytes: 0, totalBytes: 3 * BLOCK_BYTES });
    await journal.close();
    await log.write(blocks(3), 0);
    drive.capacityBytes += BLOCK_BYTES;
    await log.write(blocks(4), 0);
  };
  await simulation.run(scenario());
  expect(drive.usedBytes).toBe(4 * BLOCK_BYTES);
});

test('damage done directly outlasts a power cut', async () => {
  const seen = await outcomes(async ({ machine, drive, process }) => {
    await durableFile(process, '/f', Buffer.of(1, 2, 3));
    await durableFile(process, '/g', 'x');
    drive.flipByte('/f', 1);
    drive.truncate('/f', 2);
    drive.remove('/g');
    expect(() => drive.flipByte('/f', 2)).toThrow('no byte 2');
    machine.powerCut();
    return `${drive.listFiles('/')} ${drive.readFile('/f').toString('hex')}`;
  }, 20);
  expect(seen).toEqual(['/f 01fd']);
});

test.each([
  ['after it was closed', (file) => file.close().then(() => file.size())],
  ['closed twice', (file) => file.close().then(() => file.close())],
  ['a call on it was pending', (file) => Promise.all([file.sync(), file.close()])],
  ['view read past its end', (file) => file.view(100).float64(1)],
  ['outside its capacity', (file) => file.view(4).uint32(1)],
  [
    'view read after it was closed',
    (file) => Promise.all([file.view(8), file.close()]).then(([view]) => view.uint32(0)),
  ],
  ['shrank while it had a view', (file) => file.view(8) && file.truncate(4)],
  ['the position -1', (file) => file.read(Buffer.alloc(1), -1)],
  ['open for reading', async (_, disk) => (await disk.open('/f', 'read')).truncate(0)],
  ['not aligned', async (_, disk) => (await disk.open('/f', 'write-through')).write([Buffer.alloc(4096)], 0)],
  [
    'not aligned',
    async (_, disk) => (await disk.open('/f', 'write-through')).write([disk.allocateAligned(512)], 0),
  ],
  [
    'not aligned',
    async (_, disk) => (await disk.open('/f', 'write-through')).read(disk.allocateAligned(4096), 512),
  ],
])('misuse fails the run even when it is caught: %s', async (message, misuse) => {
  const { simulation, process } = oneMachine();
  const work = createFile(process, '/f', '12345678').then((file) => misuse(file, process.disk));
  await expect(simulation.run(work.catch(() => {}))).rejects.toThrow(message);
});
