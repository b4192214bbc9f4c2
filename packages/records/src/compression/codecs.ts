import { promisify } from 'node:util';
import { gunzipSync, gzip, gzipSync } from 'node:zlib';
import { type Codec, inflate, inOneChunk } from './codec.js';
import { lz4 } from './lz4.js';
import type { Compression } from './names.js';
import { snappy } from './snappy.js';
import { zstd } from './zstd.js';

export * from './names.js';

const CODECS: Record<Compression, Codec> = {
  none: {
    compress: (plain) => [plain],
    compressInBackground: async (plain) => [plain],
    minBackgroundBytes: Infinity,
    decompress: (stored) => stored,
  },
  gzip: {
    compress: (plain) => [gzipSync(plain)],
    compressInBackground: async (plain) => [await promisify(gzip)(plain, inOneChunk(plain))],
    minBackgroundBytes: 2 * 1024,
    decompress: (compressed, maxBytes) => inflate(gunzipSync, compressed, maxBytes),
  },
  snappy,
  lz4,
  zstd,
};

export function compress(compression: Compression, plain: Buffer): Uint8Array[] {
  return CODECS[compression].compress(plain);
}

export function compressInBackground(compression: Compression, plain: Buffer): Promise<Uint8Array[]> {
  return CODECS[compression].compressInBackground(plain);
}

/** Whether compressing this much takes long enough to be worth a trip to the thread pool. */
export function isSlowToCompress(compression: Compression, sizeBytes: number): boolean {
  return sizeBytes >= CODECS[compression].minBackgroundBytes;
}

export function decompress(compression: Compression, compressed: Buffer, maxBytes: number): Buffer {
  return CODECS[compression].decompress(compressed, maxBytes);
}
