import { invariant } from '@tailrace/errors';
import type { FileView } from '@tailrace/platform';
import koffi from 'koffi';
import { mmap, munmap, type OpenFile } from './libc.js';

/** Touching unmapped memory kills the process and Node cannot detach it, so the memory never leaves this class. */
export class MappedView implements FileView {
  readonly #address: number;
  readonly #mappedBytes: number;
  #memory: DataView | undefined;

  constructor(file: OpenFile, capacityBytes: number) {
    // An empty map is refused.
    this.#mappedBytes = Math.max(capacityBytes, 1);
    this.#address = mmap(file, 0, this.#mappedBytes);
    this.#memory = new DataView(koffi.view(BigInt(this.#address), this.#mappedBytes));
  }

  uint32(position: number): number {
    return this.#mapped().getUint32(position, true);
  }

  float64(position: number): number {
    return this.#mapped().getFloat64(position, true);
  }

  unmap(): void {
    this.#memory = undefined;
    munmap(this.#address, this.#mappedBytes);
  }

  #mapped(): DataView {
    invariant(this.#memory, 'a view is not used after its file is closed');
    return this.#memory;
  }
}
