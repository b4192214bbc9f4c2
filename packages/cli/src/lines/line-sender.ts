import { TailraceError } from '@tailrace/errors';
import { type Producer, SendError, SendManyError } from '@tailrace/producer';
import { formatCount } from '../terminal/format.js';
import type { Destination } from './destination.js';
import { LineError } from './line-error.js';
import type { Slice } from './record-reader.js';

/** Sends slices to a topic, and keeps account of which lines were acknowledged. */
export class LineSender {
  readonly #producer: Producer;
  readonly #to: Destination;
  readonly #failed = new AbortController();
  /** Slices are accounted for in order, so the first failure seen is that of the earliest line. */
  #accounted: Promise<void> = Promise.resolve();
  #failure: LineError | undefined;
  /** Records after the failed line that are in the log, or may be. */
  #strayRecords = 0;

  constructor(producer: Producer, to: Destination) {
    this.#producer = producer;
    this.#to = to;
  }

  /** Aborts when a line has failed. */
  get failed(): AbortSignal {
    return this.#failed.signal;
  }

  /** Resolves when there is room for the next slice. */
  async send({ records, ...slice }: Slice): Promise<void> {
    const { topic, partition } = this.#to;
    const sent = this.#producer.sendMany(topic, records, { partition }).then(
      () => undefined,
      (error: unknown) => {
        this.#failed.abort();
        return error;
      },
    );
    this.#accounted = this.#accounted.then(async () => this.#account(slice, await sent));
    // A line that is refused must not leave a gap, so none follows it until it is known to be taken.
    await (slice.endsWithTrial ? sent : this.#producer.ready());
  }

  /** Waits for every record sent. Fails with the first line not acknowledged, which may be the one that was not read. */
  async finish(unread: LineError | undefined): Promise<void> {
    await this.#accounted;
    const failure = this.#failure ?? unread;
    if (!failure) return;
    const before = failure.line === 1 ? '' : 'Every line before it was acknowledged. ';
    const after =
      this.#strayRecords === 0
        ? 'No later line was written.'
        : `${formatCount(this.#strayRecords, 'later line')} may have been written.`;
    const reason = /[.?]$/.test(failure.message) ? failure.message : `${failure.message}.`;
    const message = `Line ${failure.line} was not acknowledged. ${reason} ${before}${after}`;
    throw new TailraceError(failure.code, message, { cause: failure });
  }

  #account({ lineNumbers, sizeBytes }: Omit<Slice, 'records'>, error: unknown): void {
    if (error === undefined) {
      this.#to.count({ lineNumbers, sizeBytes });
      if (this.#failure) this.#strayRecords += lineNumbers.length;
      return;
    }
    if (!(error instanceof SendManyError)) throw error;
    for (const [index, line] of lineNumbers.entries()) {
      const outcome = error.outcomes[index];
      if (!this.#failure) {
        if (outcome instanceof SendError) this.#failure = new LineError(line, outcome);
      } else if (!(outcome instanceof SendError) || outcome.mayHaveBeenWritten) {
        this.#strayRecords++;
      }
    }
  }
}
