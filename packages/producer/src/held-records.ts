import type { TailraceError } from '@tailrace/errors';
import { BatchReader, type BatchRecord, type RecordDraft, sealBatch } from '@tailrace/records';
import { Batch } from './batch.js';
import { type Outcome, Placements } from './outcome.js';
import { SendError } from './send-error.js';
import type { Sender } from './sender.js';

const RUN_BYTES = 256 * 1024;

interface Run {
  readonly batch: Batch;
  /** The partition that each record asked for. */
  readonly partitions: (number | undefined)[];
}

/** Copies of the records that were sent to a topic before its partitions were known, in order. */
export class HeldRecords {
  readonly #sender: Sender;
  readonly #topic: string;
  #runs: Run[] = [];

  constructor(sender: Sender, topic: string) {
    this.#sender = sender;
    this.#topic = topic;
  }

  get outcomes(): Outcome[] {
    return this.#runs.map(({ batch }) => batch.outcome);
  }

  /** Of the oldest record; `Infinity` when there is none. */
  get deadlineMs(): number {
    return this.#runs[0]?.batch.outcome.deadlineMs ?? Infinity;
  }

  add(draft: RecordDraft, partition: number | undefined): Outcome {
    let run = this.#runs.at(-1);
    if (!run?.batch.tryAppend(draft, RUN_BYTES)) {
      run = {
        batch: new Batch(this.#sender.pool, this.#sender.newOutcome(this.#topic), draft),
        partitions: [],
      };
      this.#runs.push(run);
    }
    run.partitions.push(partition);
    return run.batch.outcome;
  }

  /** Hands every record to `place`, which must copy it. The records keep their deadlines. */
  moveAll(place: (record: BatchRecord, partition: number | undefined) => Outcome): void {
    for (const { batch, partitions } of this.#takeRuns()) {
      const reader = new BatchReader(sealBatch(batch.close()));
      const placements = new Placements(partitions.length);
      for (let record = reader.next(); record; record = reader.next()) {
        const outcome = place(record, partitions[record.offset]);
        outcome.deadlineMs = Math.min(outcome.deadlineMs, batch.outcome.deadlineMs);
        placements.setNewest(record.offset, outcome);
      }
      batch.outcome.move(placements);
      batch.release();
    }
  }

  failAll(cause: TailraceError): void {
    for (const { batch } of this.#takeRuns()) {
      this.#sender.fail(batch.outcome, new SendError(cause, false));
      batch.release();
    }
  }

  #takeRuns(): Run[] {
    const runs = this.#runs;
    this.#runs = [];
    return runs;
  }
}
