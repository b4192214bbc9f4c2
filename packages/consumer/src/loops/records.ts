import type { PartitionRecord } from '@tailrace/records';
import type { Decoder } from './batches.js';
import type { Loop } from './loop.js';

type Step<T> = IteratorResult<T, undefined>;

const DONE = Object.freeze({ done: true, value: undefined });

/** Gives a record at a time. It is written by hand since a generator costs several promises for each. */
export class RecordIterator<T> implements AsyncIterableIterator<T, undefined> {
  readonly #open: () => Loop | undefined;
  readonly #decode: Decoder<T>;
  #loop: Loop | undefined;
  /** A call that is waiting. Later ones queue behind it. */
  #waiting: Promise<Step<T>> | undefined;
  #isOver = false;

  constructor(open: () => Loop | undefined, decode: Decoder<T>) {
    this.#open = open;
    this.#decode = decode;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Step<T>> {
    if (this.#waiting) {
      const again = () => this.next();
      return this.#waiting.then(again, again);
    }
    if (this.#loop) {
      this.#loop.handout.finish();
      const record = readyRecord(this.#loop);
      if (record) {
        try {
          return Promise.resolve(this.#stepOf(record));
        } catch (error) {
          return this.#fail(error);
        }
      }
    }
    this.#waiting = this.#wait().finally(() => {
      this.#waiting = undefined;
    });
    return this.#waiting;
  }

  /** The record that was given last is not finished, so the next loop starts with it. */
  async return(): Promise<Step<T>> {
    const loop = this.#loop;
    this.#isOver = true;
    this.#loop = undefined;
    await loop?.end();
    return DONE;
  }

  #stepOf(record: PartitionRecord): Step<T> {
    return { done: false, value: this.#decode ? this.#decode(record) : (record as T) };
  }

  async #wait(): Promise<Step<T>> {
    if (this.#isOver) return DONE;
    try {
      this.#loop ??= this.#open();
      const record = this.#loop && (await nextRecord(this.#loop));
      if (record) return this.#stepOf(record);
    } catch (error) {
      if (!this.#isOver) return this.#fail(error);
    }
    return this.return();
  }

  async #fail(error: unknown): Promise<never> {
    await this.return();
    throw error;
  }
}

/** The next record, if it can be given without waiting. */
export function readyRecord({ tap, handout }: Loop): PartitionRecord | undefined {
  return tap.isStopped || tap.hindrance ? undefined : handout.giveRecord(tap.claims);
}

/** Undefined at the end. */
export async function nextRecord({ tap, handout }: Loop): Promise<PartitionRecord | undefined> {
  while (!tap.isStopped && tap.hindrance) await tap.cleared();
  let record = tap.isStopped ? undefined : handout.giveRecord(tap.claims);
  record ??= await tap.next((crop) => {
    handout.load(crop, tap.claims);
    return handout.giveRecord(tap.claims);
  });
  return record;
}
