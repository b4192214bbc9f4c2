import { Writable } from 'node:stream';
import { type Outcome, worstFailure } from './outcome.js';
import type { Sender } from './sender.js';

type Done = (error?: Error | null) => void;

/** A Node stream that takes records of one type. */
export interface RecordWritable<Input> extends Writable {
  write(record: Input, done?: Done): boolean;
  write(record: Input, encoding: BufferEncoding, done?: Done): boolean;
  /** Nothing can call this. It makes the type fit `pipe` and `pipeline`, which expect a stream of bytes. */
  write(bytes: never, ...rest: never[]): boolean;
}

export interface StreamTarget<Input> {
  readonly sender: Sender;
  /** The record is the newest of the outcome that this returns. */
  accept(record: Input): Outcome;
  ready(): Promise<void>;
}

/** A write is done once the producer has copied the record and has room for more. Acknowledgements are awaited by batch. */
export class RecordStream<Input> extends Writable implements RecordWritable<Input> {
  readonly #target: StreamTarget<Input>;
  /** Bounded by the producer's buffer. */
  readonly #undelivered = new Set<Outcome>();

  constructor(target: StreamTarget<Input>, signal: AbortSignal | undefined) {
    super({ objectMode: true, signal });
    this.#target = target;
  }

  override _write(record: Input, _encoding: BufferEncoding, done: Done): void {
    const { sender, accept, ready } = this.#target;
    const outcome = accept(record);
    // A refusal holds no record. Nothing that follows it may be sent.
    if (outcome.count === 0) {
      void worstFailure([outcome]).then(done);
      return;
    }
    if (!this.#undelivered.has(outcome)) void this.#follow(outcome);
    if (sender.isTurnLong || sender.pool.isFull) ready().then(() => done(), done);
    else done();
  }

  override _final(done: Done): void {
    void this.#target.sender.hurry(worstFailure([...this.#undelivered])).then(done);
  }

  async #follow(outcome: Outcome): Promise<void> {
    this.#undelivered.add(outcome);
    const failure = await worstFailure([outcome]);
    this.#undelivered.delete(outcome);
    if (failure) this.destroy(failure);
  }
}
