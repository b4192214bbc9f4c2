import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { type Codec, inflate, inOneChunk, lazy, requireModule } from './codec.js';

/** In `node:zlib` from Node 22.15. */
interface NativeZstd {
  zstdCompressSync(plain: Buffer): Buffer;
  zstdCompress(plain: Buffer, options: object, done: (error: Error | null, result: Buffer) => void): void;
  zstdDecompressSync(compressed: Buffer, options: { maxOutputLength: number }): Buffer;
}

function nativeCodec(native: NativeZstd): Codec {
  return {
    compress: (plain) => [native.zstdCompressSync(plain)],
    compressInBackground: async (plain) => [await promisify(native.zstdCompress)(plain, inOneChunk(plain))],
    minBackgroundBytes: 8 * 1024,
    decompress: (compressed, maxBytes) => inflate(native.zstdDecompressSync, compressed, maxBytes),
  };
}

interface EmscriptenModule {
  calledRun?: boolean;
  instantiateWasm?(imports: object, receive: (instance: object) => void): void;
  init(): void;
}

declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object, imports: object) => object;
};

/** The package's own `init` is asynchronous. Emscripten's `instantiateWasm` hook starts the same module at once. */
const wasm = lazy((): typeof import('@bokuweb/zstd-wasm') => {
  const entry = requireModule.resolve('@bokuweb/zstd-wasm');
  const runtime: EmscriptenModule = requireModule(join(dirname(entry), 'module.js')).Module;
  if (!runtime.calledRun) {
    const code = new WebAssembly.Module(readFileSync(join(dirname(entry), 'zstd.wasm')));
    runtime.instantiateWasm = (imports, receive) => receive(new WebAssembly.Instance(code, imports));
    runtime.init();
  }
  return requireModule(entry);
});

/** The package allocates the size that the first frame states, and takes our bound only if it states none. */
const EMPTY_UNSIZED_FRAME = Buffer.from('28b52ffd0000010000', 'hex');

const wasmCodec: Codec = {
  compress: (plain) => [wasm().compress(plain)],
  // WebAssembly runs only on the calling thread.
  compressInBackground: async (plain) => wasmCodec.compress(plain),
  minBackgroundBytes: Infinity,
  decompress(compressed, maxBytes) {
    const frames = Buffer.concat([EMPTY_UNSIZED_FRAME, compressed]);
    const { decompress } = wasm();
    try {
      const plain = decompress(frames, { defaultHeapSize: maxBytes });
      return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
    } catch (cause) {
      throw new RangeError(`its zstd frame is malformed or expands to more than ${maxBytes} bytes`, {
        cause,
      });
    }
  },
};

export const zstd = 'zstdCompressSync' in zlib ? nativeCodec(zlib as unknown as NativeZstd) : wasmCodec;
