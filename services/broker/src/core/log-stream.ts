import { TailraceError } from '@tailrace/errors';
import type { AbortedTransaction } from '@tailrace/protocol';
import type { EpochRange } from '@tailrace/rpc';
import { type LogPoint, type LogRun, locate, readRun, readStableRun, verifyBatch } from '@tailrace/storage';
import type { Loan } from '../shard/loan.js';
import type { Leader } from './leader.js';

export interface StreamRun extends Omit<LogRun, 'aborted'> {
  readonly start: LogPoint;
  /** Those that overlap the run, in order of first offset. None unless the stream is `committedOnly`. */
  readonly aborted: readonly AbortedTransaction[];
}

export interface StreamOptions {
  /** What the reader knows of the record before its first. */
  readonly lastEpoch?: EpochRange | undefined;
  /** Stops at the last stable offset, and names the aborted transactions in each run. */
  readonly committedOnly?: boolean;
}

export interface StreamRead {
  readonly maxBytes: number;
  /** The size above which even the first batch is left unread. */
  readonly maxFirstBatchBytes: number;
  readonly memory: Loan;
  /** The run is to be a buffer, never a range of a file. */
  readonly copies?: boolean;
}

/** A reader's place in a partition. It yields a gap-free run of committed batches, until it fails. */
export class LogStream {
  readonly leader: Leader;
  readonly committedOnly: boolean;
  /** Unknown until `open` has found the batch that holds the first offset. */
  #point: LogPoint | undefined;
  #offset: number;
  readonly #lastEpoch: EpochRange | undefined;
  #failure: TailraceError | undefined;
  #stoppedBy: TailraceError | undefined;

  constructor(leader: Leader, offset: number, { lastEpoch, committedOnly = false }: StreamOptions = {}) {
    this.committedOnly = committedOnly;
    this.#lastEpoch = lastEpoch;
    this.leader = leader;
    this.#offset = offset;
  }

  /** Where the next read starts. */
  get offset(): number {
    return this.#offset;
  }

  get failure(): TailraceError | undefined {
    return this.#stoppedBy ?? this.#failure ?? this.leader.resignation;
  }

  /** The offset at which reads stop for now. */
  get readableEnd(): number {
    return this.leader.readableEnd(this.committedOnly);
  }

  /** Exact at the end of the log, and an estimate among compacted segments. */
  get readableBytes(): number {
    const limit = this.#limit;
    return this.#point && this.#offset < limit.offset
      ? Math.max(1, limit.position - this.#point.position)
      : 0;
  }

  /** No less than the size of the next batch, unless the topic's limit has been lowered since that was written. */
  get nextBatchBoundBytes(): number {
    return Math.min(this.readableBytes, this.leader.maxMessageBytes);
  }

  async open(): Promise<void> {
    this.#failure = this.leader.resignation ?? this.#divergence() ?? this.leader.refusalToRead(this.#offset);
    if (this.#failure) return;
    try {
      this.#point = await locate(this.leader.log, this.#offset);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Fails the stream for good. A read that is under way gives nothing. */
  stop(reason: TailraceError): void {
    this.#stoppedBy = reason;
  }

  /** Fails the stream if the next batch is not as it was written. */
  async verifyNext(): Promise<void> {
    if (this.failure || this.readableBytes === 0) return;
    await verifyBatch(this.leader.log, this.#offset).catch((error) => this.#fail(error));
  }

  /** Undefined when there is nothing to read, the first batch is over its limit, or the stream has failed. */
  async read({
    maxBytes,
    maxFirstBatchBytes,
    memory,
    copies = false,
  }: StreamRead): Promise<StreamRun | undefined> {
    const start = this.#point;
    if (!start || this.failure || this.readableBytes === 0) return undefined;
    this.#failure = this.leader.refusalToRead(this.#offset);
    if (this.#failure) return undefined;
    try {
      const run = await (this.committedOnly ? readStableRun : readRun)(this.leader.log, {
        from: start,
        limit: this.#limit,
        maxBytes,
        maxFirstBatchBytes,
        copies,
        allocate: memory.take,
      });
      if (!run || this.failure) {
        run?.release?.();
        return undefined;
      }
      const { replica, log } = this.leader;
      replica.context.tallies.noteRead(log.name.topic, run.end.offset - this.#offset, run.sizeBytes);
      this.#point = run.end;
      this.#offset = run.end.offset;
      return { ...run, start, aborted: run.aborted ?? [] };
    } catch (error) {
      this.#fail(error);
      return undefined;
    }
  }

  get #limit(): LogPoint {
    return this.committedOnly ? this.leader.stableEnd : this.leader.highWatermark;
  }

  /** Readers see only committed records, so only a forced election can take away one that they have passed. */
  #divergence(): TailraceError | undefined {
    const { log } = this.leader;
    const [offset, expected] = [this.#offset, this.#lastEpoch];
    if (!expected || offset <= log.start.offset) return undefined;
    const [found] = offset <= log.end.offset ? log.epochsBetween(offset - 1, offset) : [];
    if (found && found.epoch >= expected.min && found.epoch <= expected.max) return undefined;
    return new TailraceError(
      'LOG_DIVERGED',
      `The partition has lost committed records, as after \`cluster elect --accept-data-loss\`: ` +
        `offset ${offset - 1} ${found ? 'now holds another record' : 'no longer exists'}.`,
    );
  }

  /** A read that lost a race with retention or a deletion is reported as that, whatever the file system said. */
  #fail(error: unknown): void {
    this.#failure = this.leader.refusalToRead(this.#offset) ?? this.leader.explainReadFailure(error);
  }
}
