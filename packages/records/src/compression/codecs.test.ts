import { createCipheriv } from 'node:crypto';
import { compressFrameSync, compressSync, decompressFrameSync } from 'lz4-napi';
import { describe, expect, test } from 'vitest';
import { compress, compressInBackground, decompress } from './codecs.js';

const MIB = 1024 * 1024;
const noise = (sizeBytes) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(sizeBytes));
const packed = (compression, plain) => Buffer.concat(compress(compression, plain));
/** Longer than the largest LZ4 block, and its second block does not shrink. */
const mixed = Buffer.concat([Buffer.alloc(4 * MIB, 'tailrace '), noise(100_000)]);

describe.each(['gzip', 'snappy', 'lz4', 'zstd'])('%s', (compression) => {
  test('data of exactly the bound comes back', () => {
    expect(decompress(compression, packed(compression, mixed), mixed.length).equals(mixed)).toBe(true);
  });

  test('data compressed on the thread pool comes back', async () => {
    const compressed = Buffer.concat(await compressInBackground(compression, mixed));
    expect(decompress(compression, compressed, mixed.length).equals(mixed)).toBe(true);
  });

  test('data past the bound is refused', () => {
    expect(() => decompress(compression, packed(compression, mixed), mixed.length - 1)).toThrow(
      /expands to more than/,
    );
  });
});

test("the library's own LZ4 frame calls agree with ours, checksums included", () => {
  expect(decompressFrameSync(packed('lz4', mixed)).equals(mixed)).toBe(true);
  const frame = compressFrameSync(mixed, { blockChecksums: true, contentChecksum: true });
  expect(decompress('lz4', frame, 8 * MIB).equals(mixed)).toBe(true);
});

test('an LZ4 frame that states no size is bounded too', () => {
  expect(() => decompress('lz4', compressFrameSync(Buffer.alloc(8 * MIB)), MIB)).toThrow();
});

test('an LZ4 frame that is cut at a block boundary is refused', () => {
  expect(() => decompress('lz4', packed('lz4', mixed).subarray(0, -4), 8 * MIB)).toThrow(/cut short/);
});

test('a forged size is refused before anything is allocated for it', () => {
  const frame = packed('lz4', Buffer.alloc(1000)).fill(0x7f, 6, 14);
  expect(() => decompress('lz4', frame, MIB)).toThrow(/expands to more than/);
  expect(() => decompress('snappy', Buffer.from('ffffffff0f0000', 'hex'), MIB)).toThrow(/impossible size/);
});

test("snappy blocks in Java's framing are joined, and share one bound", () => {
  const block = packed('snappy', Buffer.alloc(1000, 'x'));
  const sized = Buffer.concat([Buffer.from([0, 0, 0, block.length]), block]);
  const stream = Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), sized, sized]);
  expect(decompress('snappy', stream, 2000)).toEqual(Buffer.alloc(2000, 'x'));
  expect(() => decompress('snappy', stream, 1999)).toThrow(/expands to more than/);
});

test('a run of short LZ4 blocks cannot reserve far more than the bound', () => {
  const block = compressSync(noise(300));
  block.writeUInt32LE(block.length - 4);
  const frameOf = (count) =>
    Buffer.concat([Buffer.from('04224d18604082', 'hex'), ...Array(count).fill(block), Buffer.alloc(4)]);
  expect(decompress('lz4', frameOf(10), MIB)).toHaveLength(3000);
  expect(() => decompress('lz4', frameOf(100), MIB)).toThrow(/expands to more than/);
});

test.each([
  ['lz4', '04224d18604082', '00000080', '00000000'],
  ['snappy', '82534e41505059000000000100000001', '0000000100', ''],
])('%s refuses a flood of empty blocks', (compression, head, block, tail) => {
  const read = (count) => decompress(compression, Buffer.from(head + block.repeat(count) + tail, 'hex'), MIB);
  expect(read(10)).toHaveLength(0);
  expect(() => read(65_537)).toThrow('more than 65536 compressed blocks');
});
