import { Queue } from '../queue.js';

/** Buffers, read as one stream. They are not copied until they are taken. */
export class ByteQueue {
  sizeBytes = 0;
  readonly #buffers = new Queue<Buffer>();
  #takenOfFirst = 0;

  push(buffer: Buffer): void {
    this.#buffers.push(buffer);
    this.sizeBytes += buffer.length;
  }

  /** Moves as many bytes as there are and as fit, and returns their number. */
  takeInto(target: Buffer): number {
    let count = 0;
    for (let first = this.#buffers.at(0); first && count < target.length; first = this.#buffers.at(0)) {
      const copied = first.copy(target, count, this.#takenOfFirst);
      count += copied;
      this.#takenOfFirst += copied;
      if (this.#takenOfFirst < first.length) break;
      this.#takenOfFirst = 0;
      this.#buffers.shift();
    }
    this.sizeBytes -= count;
    return count;
  }

  clear(): void {
    this.#buffers.drain();
    this.sizeBytes = 0;
    this.#takenOfFirst = 0;
  }
}
