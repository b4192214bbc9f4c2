import { addBlock, type Codec, joinBlocks, lazy, requireModule, tooLarge } from './codec.js';

const library = lazy((): typeof import('lz4-napi') => requireModule('lz4-napi'));

/**
 * An LZ4 frame, little-endian:
 *
 *   uint32 magic, uint8 flags, uint8 block size code << 4, [uint64 plain size], uint8 checksum of those after the magic
 *   blocks: uint32 size, with the top bit set if stored plain; the bytes; [uint32 checksum]
 *   uint32 0, [uint32 checksum]
 *
 * The library's own frame calls are slower and take no bound, so only its block calls are used. Their blocks follow
 * a uint32 plain size. The frame's checksums are not verified, since the batch's CRC covers the same bytes.
 */
const MAGIC = 0x184d2204;
const Flag = { version: 0x40, independent: 0x20, blockChecksum: 0x10, plainSize: 0x08, checksum: 0x04 };
const OPTIONAL_FLAGS = Flag.blockChecksum | Flag.plainSize | Flag.checksum;
const REQUIRED_FLAGS = Flag.version | Flag.independent;
const STORED = 0x8000_0000;
const MIN_SIZE_CODE = 4;
const MAX_SIZE_CODE = 7;
const END_MARK = Buffer.alloc(4);
/** Each further byte of a match's length adds 255 to it. */
const MAX_EXPANSION = 255;

function blockBytesOf(sizeCode: number): number {
  return 1 << (8 + 2 * sizeCode);
}

export const lz4: Codec = {
  compress(plain) {
    const blocks = piecesOf(plain).map((piece) => library().compressSync(piece));
    return frameOf(plain, blocks);
  },

  async compressInBackground(plain) {
    return frameOf(plain, await Promise.all(piecesOf(plain).map((piece) => library().compress(piece))));
  },

  minBackgroundBytes: 24 * 1024,

  decompress(frame, maxBytes) {
    let at = 0;
    const take = (count: number): number => {
      if (at + count > frame.length) throw new RangeError('its LZ4 frame is cut short');
      at += count;
      return at - count;
    };

    if (frame.readUInt32LE(take(4)) !== MAGIC) throw new RangeError('it holds no LZ4 frame');
    const flags = frame.readUInt8(take(1));
    const sizeCode = frame.readUInt8(take(1)) >> 4;
    if (
      (flags & ~OPTIONAL_FLAGS) !== REQUIRED_FLAGS ||
      sizeCode < MIN_SIZE_CODE ||
      sizeCode > MAX_SIZE_CODE
    ) {
      throw new RangeError("its LZ4 frame is not of Kafka's kind, with independent blocks and no dictionary");
    }
    const statedBytes = flags & Flag.plainSize ? Number(frame.readBigUInt64LE(take(8))) : undefined;
    const limitBytes = statedBytes ?? maxBytes;
    if (limitBytes > maxBytes) throw tooLarge(maxBytes);
    take(1);

    const blocks: Buffer[] = [];
    let totalBytes = 0;
    let reservedBytes = 0;
    for (let word = frame.readUInt32LE(take(4)); word !== 0; word = frame.readUInt32LE(take(4))) {
      const stored = frame.subarray(take(word % STORED), at);
      const roomBytes = Math.min(
        blockBytesOf(sizeCode),
        limitBytes - totalBytes,
        stored.length * MAX_EXPANSION,
      );
      // A block keeps all its room however little of it is filled, so a run of short blocks needs a bound too.
      reservedBytes += roomBytes;
      if (reservedBytes > 2 * maxBytes) throw tooLarge(maxBytes);
      const block = word >= STORED ? stored : decompressBlock(stored, roomBytes);
      totalBytes += block.length;
      if (totalBytes > limitBytes) throw tooLarge(limitBytes);
      addBlock(blocks, block);
      if (flags & Flag.blockChecksum) take(4);
    }
    if (flags & Flag.checksum) take(4);
    if (at !== frame.length || totalBytes !== (statedBytes ?? totalBytes)) {
      throw new RangeError('its LZ4 frame has the wrong size');
    }
    return joinBlocks(blocks);
  },
};

const SCRATCH_BYTES = 1024 * 1024;
/** Reused for each block, since every 64 MiB of new buffers can cost a full garbage collection. */
const scratch = lazy(() => Buffer.allocUnsafeSlow(SCRATCH_BYTES));

/** The library allocates what the prefix states and fails if the block needs more, so the prefix is the bound. */
function decompressBlock(block: Buffer, roomBytes: number): Buffer {
  const sizeBytes = 4 + block.length;
  const prefixed =
    sizeBytes > SCRATCH_BYTES ? Buffer.allocUnsafe(sizeBytes) : scratch().subarray(0, sizeBytes);
  prefixed.writeUInt32LE(roomBytes);
  prefixed.set(block, 4);
  return library().uncompressSync(prefixed);
}

/** One block where that is possible, with its size stated: the reader then allocates once and copies nothing. */
function sizeCodeFor(plain: Buffer): number {
  let sizeCode = MIN_SIZE_CODE;
  while (sizeCode < MAX_SIZE_CODE && blockBytesOf(sizeCode) < plain.length) sizeCode++;
  return sizeCode;
}

function piecesOf(plain: Buffer): Buffer[] {
  const blockBytes = blockBytesOf(sizeCodeFor(plain));
  const pieces = [];
  for (let at = 0; at < plain.length; at += blockBytes) pieces.push(plain.subarray(at, at + blockBytes));
  return pieces;
}

/** `blocks` are what the library made of the pieces of `plain`. */
function frameOf(plain: Buffer, blocks: Buffer[]): Buffer[] {
  const parts = [frameHeader(sizeCodeFor(plain), plain.length)];
  for (const [index, piece] of piecesOf(plain).entries()) {
    const block = blocks[index] as Buffer;
    const shrank = block.length - 4 < piece.length;
    block.writeUInt32LE(shrank ? block.length - 4 : STORED + piece.length);
    parts.push(...(shrank ? [block] : [block.subarray(0, 4), piece]));
  }
  return [...parts, END_MARK];
}

function frameHeader(sizeCode: number, plainBytes: number): Buffer {
  const header = Buffer.allocUnsafe(15);
  header.writeUInt32LE(MAGIC, 0);
  header[4] = REQUIRED_FLAGS | Flag.plainSize;
  header[5] = sizeCode << 4;
  header.writeUInt32LE(plainBytes, 6);
  header.writeUInt32LE(0, 10);
  header[14] = shortXxHash32(header, 4, 14) >> 8;
  return header;
}

const PRIME_1 = 0x9e3779b1;
const PRIME_2 = 0x85ebca77;
const PRIME_3 = 0xc2b2ae3d;
const PRIME_4 = 0x27d4eb2f;
const PRIME_5 = 0x165667b1;

/** xxHash32 with seed 0, for fewer than 16 bytes. */
function shortXxHash32(bytes: Buffer, start: number, end: number): number {
  const rotate = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));
  let hash = PRIME_5 + end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(rotate(hash + Math.imul(bytes.readInt32LE(at), PRIME_3), 17), PRIME_4);
  }
  for (; at < end; at++)
    hash = Math.imul(rotate(hash + Math.imul(bytes.readUInt8(at), PRIME_5), 11), PRIME_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return hash ^ (hash >>> 16);
}
