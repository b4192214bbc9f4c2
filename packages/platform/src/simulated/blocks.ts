import { BLOCK_BYTES } from '../disk.js';

/** Stands for every block that is allocated and has not been written. */
const ZEROS = Buffer.alloc(BLOCK_BYTES);

/** The bytes of a sparse file. */
export class Blocks {
  sizeBytes = 0;
  readonly #blocks = new Map<number, Buffer>();

  get allocatedBytes(): number {
    return this.#blocks.size * BLOCK_BYTES;
  }

  /** How far from `start` towards `end` a write gets when `freeBytes` are left for new blocks. */
  reach(start: number, end: number, freeBytes: number): number {
    let left = freeBytes;
    for (let index = Math.floor(start / BLOCK_BYTES); index * BLOCK_BYTES < end; index++) {
      if (this.#blocks.has(index)) continue;
      left -= BLOCK_BYTES;
      if (left < 0) return Math.max(start, index * BLOCK_BYTES);
    }
    return end;
  }

  read(target: Buffer, position: number): number {
    const length = Math.max(Math.min(target.length, this.sizeBytes - position), 0);
    for (let done = 0; done < length; ) {
      const at = position + done;
      done += (this.#blocks.get(Math.floor(at / BLOCK_BYTES)) ?? ZEROS).copy(
        target.subarray(0, length),
        done,
        at % BLOCK_BYTES,
      );
    }
    return length;
  }

  write(bytes: Buffer, position: number): void {
    for (let done = 0; done < bytes.length; ) {
      const at = position + done;
      done += bytes.copy(this.#writable(Math.floor(at / BLOCK_BYTES)), at % BLOCK_BYTES, done);
      this.sizeBytes = Math.max(this.sizeBytes, position + done);
    }
  }

  allocate(sizeBytes: number): void {
    for (let index = 0; index * BLOCK_BYTES < sizeBytes; index++) {
      if (!this.#blocks.has(index)) this.#blocks.set(index, ZEROS);
    }
    this.sizeBytes = Math.max(this.sizeBytes, sizeBytes);
  }

  truncate(sizeBytes: number): void {
    if (sizeBytes < this.sizeBytes) {
      for (const index of this.#blocks.keys()) {
        if (index * BLOCK_BYTES >= sizeBytes) this.#blocks.delete(index);
      }
      this.#blocks.get(Math.floor(sizeBytes / BLOCK_BYTES))?.fill(0, sizeBytes % BLOCK_BYTES);
    }
    this.sizeBytes = sizeBytes;
  }

  clone(): Blocks {
    const copy = new Blocks();
    copy.sizeBytes = this.sizeBytes;
    for (const [index, block] of this.#blocks)
      copy.#blocks.set(index, block === ZEROS ? ZEROS : Buffer.from(block));
    return copy;
  }

  #writable(index: number): Buffer {
    const block = this.#blocks.get(index);
    if (block && block !== ZEROS) return block;
    const fresh = Buffer.alloc(BLOCK_BYTES);
    this.#blocks.set(index, fresh);
    return fresh;
  }
}
