import type { TailraceError } from '@tailrace/errors';
import { BatchReader, type RecordDraft, sealBatch } from '@tailrace/records';
import { Batch } from './batch.js';
import { type Outcome, Placements } from './outcome.js';
import type { PlainRecord } from './record.js';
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
    if (run?.batch.expectedOffset !== undefined || !run?.batch.tryAppend(draft, RUN_BYTES)) {
      run = {
        batch: new Batch(this.#sender.pool, this.#sender.newOutcome(this.#topic), draft),
        partitions: [],
      };
      this.#runs.push(run);
    }
    run.partitions.push(partition);
    return run.batch.outcome;
  }

  /** For a whole batch with an expected offset. */
  addConditional(batch: Batch, partitions: (number | undefined)[]): void {
    this.#runs.push({ batch, partitions });
  }

  /**
   * Hands every record to `place`, which must copy it: those of a conditional batch together, and others one at a time.
   * The records keep their deadlines.
   */
  moveAll(place: (records: PlainRecord[], expectedOffset: number | undefined) => Outcome): void {
    for (const run of this.#takeRuns()) {
      const { batch } = run;
      const { expectedOffset, outcome: held } = batch;
      const move = (records: PlainRecord[]) => {
        const outcome = place(records, expectedOffset);
        outcome.deadlineMs = Math.min(outcome.deadlineMs, held.deadlineMs);
        return outcome;
      };
      if (expectedOffset === undefined) {
        const placements = new Placements(held.count);
        let at = 0;
        for (const record of recordsOf(run)) placements.setNewest(at++, move([record]));
        held.move(placements);
      } else {
        held.move(Placements.all(held.count, move([...recordsOf(run)])));
      }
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

function* recordsOf({ batch, partitions }: Run): Generator<PlainRecord> {
  const reader = new BatchReader(sealBatch(batch.close()));
  for (let record = reader.next(); record; record = reader.next()) {
    const { key, value, headers, timestamp, offset } = record;
    yield { key, value, headers, timestamp, partition: partitions[offset] };
  }
}
