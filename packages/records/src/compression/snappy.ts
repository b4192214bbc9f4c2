import { addBlock, type Codec, joinBlocks, lazy, requireModule, tooLarge } from './codec.js';

const library = lazy((): typeof import('snappy') => requireModule('snappy'));

/** Java writes this, two int32 versions, and then blocks that each follow their int32 size. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;
/** Snappy's densest element is three bytes that copy 64. */
const MAX_EXPANSION = 22;

/** Writes one raw block, as librdkafka does. Every Kafka client reads that as well as Java's framing. */
export const snappy: Codec = {
  compress: (plain) => [library().compressSync(plain)],
  compressInBackground: async (plain) => [await library().compress(plain)],
  minBackgroundBytes: 24 * 1024,

  decompress(compressed, maxBytes) {
    const isXerial = XERIAL_MAGIC.equals(compressed.subarray(0, XERIAL_MAGIC.length));
    const plain: Buffer[] = [];
    let totalBytes = 0;
    for (const block of isXerial ? xerialBlocks(compressed) : [compressed]) {
      // The library allocates whatever a block states, and aborts the process if it cannot.
      totalBytes += statedBytes(block);
      if (totalBytes > maxBytes) throw tooLarge(maxBytes);
      addBlock(plain, library().uncompressSync(block, { asBuffer: true }) as Buffer);
    }
    return joinBlocks(plain);
  },
};

function* xerialBlocks(stream: Buffer): Generator<Buffer> {
  for (let at = XERIAL_HEADER_BYTES; at < stream.length; ) {
    const start = at + 4;
    if (start <= stream.length) at = start + stream.readUInt32BE(at);
    if (start > stream.length || at > stream.length) throw new RangeError('a snappy block is cut short');
    yield stream.subarray(start, at);
  }
}

/** A block starts with its plain size, as an unsigned varint of up to five bytes. */
function statedBytes(block: Buffer): number {
  let size = 0;
  for (const [index, byte] of block.subarray(0, 5).entries()) {
    size += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80 && size <= block.length * MAX_EXPANSION) return size;
    if (byte < 0x80) break;
  }
  throw new RangeError('a snappy block states an impossible size');
}
