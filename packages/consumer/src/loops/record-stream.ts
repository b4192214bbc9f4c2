import { Readable } from 'node:stream';
import type { PartitionRecord } from '@tailrace/records';
import type { Decoder } from './batches.js';
import type { Loop } from './loop.js';
import { nextRecord, readyRecord } from './records.js';

/** Records as an object stream. An error waits until the records before it have been read. */
export class RecordStream<T> extends Readable {
  readonly #loop: Loop;
  readonly #decode: Decoder<T>;
  #failure: Error | undefined;

  constructor(loop: Loop, decode: Decoder<T>, signal: AbortSignal | undefined) {
    super({ objectMode: true, signal });
    this.#loop = loop;
    this.#decode = decode;
    this.once('end', () => {
      loop.readsAhead = false;
    });
  }

  /** Records that have arrived are pushed at once, since a promise for each would cost more than all the rest. */
  override _read(): void {
    if (this.#failure) return;
    try {
      let record = readyRecord(this.#loop);
      if (!record) this.#pushNext().catch((error) => this.#fail(error));
      while (record && this.#push(record)) record = readyRecord(this.#loop);
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  override read(size?: number): T | null {
    const record = super.read(size);
    if (this.#failure) queueMicrotask(() => this.#failIfEmpty());
    return record;
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#loop.end().then(() => done(error), done);
  }

  async #pushNext(): Promise<void> {
    const record = await nextRecord(this.#loop);
    if (record) this.#push(record);
    else this.push(null);
  }

  /** Whether there is room for another. */
  #push(record: PartitionRecord): boolean {
    const item = this.#decode ? this.#decode(record) : record;
    this.#loop.handout.finish();
    return this.push(item);
  }

  #fail(error: Error): void {
    this.#failure = error;
    this.#failIfEmpty();
  }

  #failIfEmpty(): void {
    if (this.readableLength === 0) this.destroy(this.#failure);
  }
}
