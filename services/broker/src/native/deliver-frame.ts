import type { TailraceError } from '@tailrace/errors';
import type { SendPart } from '@tailrace/platform';
import { type DeliverEntry, encodeDeliverTable } from '@tailrace/protocol';
import type { Leader } from '../core/leader.js';
import type { LogStream, StreamRun } from '../core/log-stream.js';
import type { BodyPool } from '../shard/body-pool.js';
import { Loan } from '../shard/loan.js';

const MAX_ENTRIES = 10_000;
/** Each keeps a file open until the frame has left, however slowly the client reads. */
const MAX_FILE_RANGES = 32;

/** A deliver or replicate frame as it is gathered. */
export class DeliverFrame {
  batchBytes = 0;
  readonly memory: Loan;
  readonly #entries: DeliverEntry[] = [];
  readonly #parts: SendPart[] = [];
  readonly #releases: (() => void)[] = [];

  constructor(bodies: BodyPool) {
    this.memory = new Loan(bodies);
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  get isFull(): boolean {
    return this.#entries.length >= MAX_ENTRIES || this.#releases.length >= MAX_FILE_RANGES;
  }

  addRun(streamId: number, leader: Leader, run: StreamRun, readableEnd = leader.highWatermark.offset): void {
    const { start, end, aborted, sizeBytes, part, release } = run;
    this.#entries.push({
      streamId,
      error: undefined,
      startOffset: leader.log.startOffset,
      highWatermark: leader.highWatermark.offset,
      readableEnd,
      baseOffset: start.offset,
      endOffset: end.offset,
      epochs: leader.log.epochsBetween(start.offset, end.offset),
      aborted,
      sizeBytes,
    });
    this.#parts.push(part);
    if (release) this.#releases.push(release);
    this.batchBytes += sizeBytes;
  }

  addError(streamId: number, source: LogStream | undefined, error: TailraceError): void {
    const leader = source?.leader;
    this.#entries.push({
      streamId,
      error,
      startOffset: leader?.log.startOffset ?? -1,
      highWatermark: leader?.highWatermark.offset ?? -1,
      readableEnd: source?.readableEnd ?? -1,
      baseOffset: -1,
      endOffset: -1,
      epochs: [],
      aborted: [],
      sizeBytes: 0,
    });
  }

  body(): SendPart[] {
    return [encodeDeliverTable(this.#entries), ...this.#parts];
  }

  release(): void {
    for (const release of this.#releases) release();
    this.memory.giveBack();
  }
}
