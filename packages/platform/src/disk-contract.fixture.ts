import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createFile, pattern, type RunScenario, type Scenario } from './contract.fixture.js';
import { BLOCK_BYTES, type DiskFile } from './disk.js';

async function contentOf(file: DiskFile) {
  const content = Buffer.alloc(await file.size());
  expect(await file.read(content, 0)).toBe(content.length);
  return content;
}

const scenarios: Record<string, Scenario> = {
  async 'only write mode creates a file, and it never empties one'(platform, folder) {
    const { disk } = platform;
    const path = join(folder, 'a');
    await expect(disk.open(path, 'read')).rejects.toMatchObject({ code: 'ENOENT' });
    await expect(disk.open(path, 'write-through')).rejects.toMatchObject({ code: 'ENOENT' });
    await expect(disk.open(join(folder, 'missing', 'a'), 'write')).rejects.toMatchObject({ code: 'ENOENT' });
    await (await createFile(platform, path, 'kept')).close();
    for (const mode of ['write', 'read'] as const) {
      const file = await disk.open(path, mode);
      expect([file.path, String(await contentOf(file))]).toEqual([path, 'kept']);
      await file.close();
    }
  },

  async 'a read stops at the end of the file'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), 'abcdef');
    const target = Buffer.from('.....');
    expect(await file.read(target, 4)).toBe(2);
    expect(await file.read(target, 6)).toBe(0);
    expect(await file.read(target, 9000)).toBe(0);
    expect(await file.read(Buffer.alloc(0), 0)).toBe(0);
    expect(String(target)).toBe('ef...');
    await file.close();
  },

  async 'writes overwrite, and leave zeros in a gap'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), 'abcd');
    await file.write([Buffer.from('X'), Buffer.from('Y')], 1);
    await file.write([Buffer.from('z')], 6);
    await file.write([], 100);
    await file.write([Buffer.alloc(0)], 100);
    await file.sync();
    expect(String(await contentOf(file))).toBe('aXYd\0\0z');
    await file.close();
  },

  async 'one write takes more buffers than one system call does'({ disk }, folder) {
    const file = await disk.open(join(folder, 'a'), 'write');
    const content = pattern(5000 * 7);
    const pieces = Array.from({ length: 5000 }, (_, index) => content.subarray(index * 7, index * 7 + 7));
    await file.write([...Array(1500).fill(Buffer.alloc(0)), ...pieces], 0);
    expect((await contentOf(file)).equals(content)).toBe(true);
    await file.close();
  },

  async 'positions go past 4 GiB'({ disk }, folder) {
    const file = await disk.open(join(folder, 'a'), 'write');
    const target = Buffer.alloc(3);
    await file.write([Buffer.from('far')], 2 ** 32 + 1);
    await file.warm(2 ** 32 + 1, 3);
    await file.read(target, 2 ** 32 + 1);
    expect([String(target), await file.size()]).toEqual(['far', 2 ** 32 + 4]);
    await file.close();
  },

  async 'truncated bytes do not come back when the file grows'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), 'abcdef');
    await file.truncate(2);
    await file.truncate(4);
    expect(String(await contentOf(file))).toBe('ab\0\0');
    await file.close();
  },

  async 'allocating adds zeros and never shrinks'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), 'abc');
    await file.allocate(2_500_001);
    await file.allocate(10);
    await file.allocate(0);
    expect((await contentOf(file)).equals(Buffer.concat([Buffer.from('abc')], 2_500_001))).toBe(true);
    await file.close();
  },

  async 'another handle sees what is written through'({ disk }, folder) {
    const path = join(folder, 'a');
    const plain = await disk.open(path, 'write');
    const through = await disk.open(path, 'write-through');
    await through.allocate(5 * BLOCK_BYTES);
    expect((await contentOf(plain)).equals(Buffer.alloc(5 * BLOCK_BYTES))).toBe(true);

    const blocks = disk.allocateAligned(3 * BLOCK_BYTES);
    pattern(blocks.length).copy(blocks);
    await through.write([blocks.subarray(0, BLOCK_BYTES), blocks.subarray(BLOCK_BYTES)], BLOCK_BYTES);
    const expected = Buffer.concat([Buffer.alloc(BLOCK_BYTES), blocks, Buffer.alloc(BLOCK_BYTES)]);
    expect((await contentOf(plain)).equals(expected)).toBe(true);

    expect(await through.read(blocks.fill(0), BLOCK_BYTES)).toBe(blocks.length);
    expect(blocks.equals(pattern(blocks.length))).toBe(true);
    await Promise.all([plain.close(), through.close()]);
  },

  async 'a view larger than its file shows later writes'({ disk }, folder) {
    const file = await disk.open(join(folder, 'a'), 'write');
    const view = file.view(1 << 20);
    file.view(0);
    const entry = Buffer.alloc(12);
    for (const [position, value] of [
      [0, 0xfffffffe],
      [70_001, 7],
      [0, 8],
    ]) {
      entry.writeUInt32LE(value, 0);
      entry.writeDoubleLE(value + 0.5, 4);
      await file.write([entry], position);
      expect([view.uint32(position), view.float64(position + 4)]).toEqual([value, value + 0.5]);
    }
    await file.close();
  },

  async 'warming takes any range, and any number at once'(platform, folder) {
    const file = await createFile(platform, join(folder, 'a'), pattern(100_000));
    const pastTheEnd = Array.from({ length: 400 }, (_, index) => file.warm(index * 301, 100_000));
    await expect(Promise.all([file.warm(0, 0), file.warm(5, 10), ...pastTheEnd])).resolves.toHaveLength(402);
    await file.close();
  },

  async 'a removed file stays readable while it is open'(platform, folder) {
    const path = join(folder, 'a');
    const file = await createFile(platform, path, 'still here');
    await platform.disk.remove(path);
    expect(await platform.disk.sizeOf(path)).toBeUndefined();
    expect(String(await contentOf(file))).toBe('still here');
    await file.close();
  },

  async 'folders are made, listed, renamed and removed'(platform, folder) {
    const { disk } = platform;
    await disk.makeFolder(join(folder, 'x', 'y'));
    for (const name of ['b', 'a', 'C'])
      await (await createFile(platform, join(folder, 'x', name), name)).close();
    await disk.makeFolder(join(folder, 'x'));
    await disk.rename(join(folder, 'x'), join(folder, 'z'));
    await disk.syncFolder(folder);
    expect(await disk.list(join(folder, 'z'))).toEqual(['C', 'a', 'b', 'y']);
    expect(await disk.sizeOf(join(folder, 'z'))).toBeTypeOf('number');

    await disk.remove(join(folder, 'z'));
    await disk.remove(join(folder, 'z', 'a'));
    expect(await disk.list(folder)).toEqual([]);
    for (const call of [disk.list, disk.syncFolder, disk.space, disk.lock]) {
      await expect(call(join(folder, 'z'))).rejects.toMatchObject({ code: 'ENOENT' });
    }
  },

  async 'a rename replaces its target'(platform, folder) {
    const { disk } = platform;
    const [from, to] = [join(folder, 'from'), join(folder, 'to')];
    await (await createFile(platform, from, 'longer')).close();
    await (await createFile(platform, to, 'old')).close();
    await disk.rename(from, to);
    expect([await disk.sizeOf(from), await disk.sizeOf(to)]).toEqual([undefined, 6]);
    await expect(disk.rename(from, to)).rejects.toMatchObject({ code: 'ENOENT' });
  },

  async 'space is counted in bytes'({ disk }, folder) {
    const { availableBytes, totalBytes } = await disk.space(folder);
    expect(availableBytes).toBeGreaterThan(1 << 20);
    expect(totalBytes).toBeGreaterThanOrEqual(availableBytes);
  },

  async 'a lock has one holder, by whatever path'({ disk }, folder) {
    await disk.makeFolder(join(folder, 'inner'));
    const first = await disk.lock(folder);
    await expect(disk.lock(`${folder}/inner/..`)).rejects.toMatchObject({
      code: 'DATA_DIRECTORY_IN_USE',
      message: expect.stringContaining(folder),
    });
    await (await disk.lock(join(folder, 'inner'))).release();
    await first.release();

    const second = await disk.lock(folder);
    await first.release();
    await expect(disk.lock(folder)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
    await second.release();
    expect(await disk.list(folder)).toEqual(['inner']);
  },
};

export function describeDiskContract(run: RunScenario) {
  describe('the Disk contract', () => {
    for (const [name, scenario] of Object.entries(scenarios)) test(name, () => run(scenario));
  });
}
