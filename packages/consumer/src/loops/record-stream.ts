import { Readable } from 'node:stream';
import type { Decoder } from './batches.js';
import type { Loop } from './loop.js';
import { nextRecord } from './records.js';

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

  override _read(): void {
    this.#pushNext().catch((error) => {
      this.#failure = error;
      this.#failIfEmpty();
    });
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
    const item = record && this.#decode ? this.#decode(record) : record;
    if (record) this.#loop.handout.finish();
    this.push(item ?? null);
  }

  #failIfEmpty(): void {
    if (this.readableLength === 0) this.destroy(this.#failure);
  }
}
