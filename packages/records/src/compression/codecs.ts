import { gunzipSync, gzipSync } from 'node:zlib';
import type { Codec } from './codec.js';
import { lz4 } from './lz4.js';
import type { Compression } from './names.js';
import { snappy } from './snappy.js';
import { zstd } from './zstd.js';

export * from './names.js';

const CODECS: Record<Compression, Codec> = {
  none: { compress: (plain) => [plain], decompress: (stored) => stored },
  gzip: {
    compress: (plain) => [gzipSync(plain)],
    decompress: (compressed, maxBytes) => gunzipSync(compressed, { maxOutputLength: maxBytes }),
  },
  snappy,
  lz4,
  zstd,
};

export function compress(compression: Compression, plain: Buffer): Uint8Array[] {
  return CODECS[compression].compress(plain);
}

export function decompress(compression: Compression, compressed: Buffer, maxBytes: number): Buffer {
  return CODECS[compression].decompress(compressed, maxBytes);
}
