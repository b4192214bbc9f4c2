import { BATCH_HEADER_BYTES, readBatchHeader } from '@tailrace/records';
import type { LogStream, StreamRun } from '../../core/log-stream.js';
import { Loan } from '../../shard/loan.js';
import type { DataContext } from './context.js';
import type { Bookmark, PartitionFetch } from './partition-fetch.js';

/** Each keeps a file open until the response has left, however slowly the client reads. Further ones are copied. */
const MAX_FILE_RANGES = 128;
/** A run ends at an index entry, up to 4 KiB short of its limit. Only under a small limit is the rest worth a read. */
const MAX_EXACT_BYTES = 64 * 1024;

/** Fills one response with the records of its open partitions. */
export class FetchRead {
  readonly #context: DataContext;
  readonly #memory: Loan;
  #leftBytes: number;
  #isEmpty = true;
  /** File ranges that are held, and reads under way that may give one. */
  #rangeCount = 0;

  constructor(maxBytes: number, context: DataContext) {
    this.#context = context;
    this.#memory = new Loan(context.core.bodies);
    context.releases.push(this.#memory.giveBack);
    this.#leftBytes = maxBytes;
  }

  /** One is read alone until there is a first batch, which may be of any size. Then all that are sure to fit overlap. */
  async fill(partitions: readonly PartitionFetch[]): Promise<void> {
    const servedAtMs = ({ bookmark }: PartitionFetch) => (bookmark as Bookmark).servedAtMs;
    const inTurn = partitions
      .filter(({ bookmark, failure }) => bookmark && !failure)
      .sort((a, b) => servedAtMs(a) - servedAtMs(b));
    let reads: Promise<void>[] = [];
    for (const partition of inTurn) {
      const wantedBytes = partition.readableBytes;
      if (this.#isEmpty || wantedBytes > this.#leftBytes) {
        await Promise.all(reads);
        reads = [];
      }
      const isLast = wantedBytes > this.#leftBytes && !this.#isEmpty;
      if (isLast && this.#leftBytes <= 0) break;
      const bookmark = partition.bookmark as Bookmark;
      // One at a time, since each is read into memory.
      if (bookmark.isNew) await bookmark.stream.verifyNext();
      bookmark.isNew = false;
      reads.push(this.#read(partition));
      if (isLast) break;
    }
    await Promise.all(reads);
  }

  async #read(partition: PartitionFetch): Promise<void> {
    const bookmark = partition.bookmark as Bookmark;
    const { stream } = bookmark;
    // Among compacted segments, `readableBytes` is only an estimate.
    const wantedBytes = stream.leader.log.isCompacted
      ? partition.wanted.partitionMaxBytes
      : partition.readableBytes;
    const limitBytes = Math.max(0, Math.min(wantedBytes, this.#leftBytes));
    const mayExceed = this.#isEmpty;
    this.#leftBytes -= limitBytes;

    const runs: StreamRun[] = [];
    let sizeBytes = 0;
    let hole: StreamRun | undefined;
    for (let more = true; more; ) {
      // The tail can be flushed during the read, which moves its start past the end of the run.
      const tailOffset = stream.leader.log.tail.start.offset;
      const run = await this.#readRun(stream, limitBytes - sizeBytes, mayExceed && runs.length === 0);
      if (!run) break;
      // Some clients do not move past empty batches by themselves, so a read in a hole goes on to the next records.
      if (runs.length === 0 && stream.leader.log.isCompacted && hasNoRecords(run)) {
        hole = run;
        continue;
      }
      runs.push(run);
      sizeBytes += run.sizeBytes;
      more = sizeBytes < limitBytes && (limitBytes <= MAX_EXACT_BYTES || isAtSeam(stream, tailOffset));
    }
    if (hole && runs.length === 0 && stream.readableBytes === 0) {
      runs.push(hole);
      sizeBytes = hole.sizeBytes;
    }

    this.#leftBytes += limitBytes - sizeBytes;
    if (runs.length > 0) {
      this.#isEmpty = false;
      partition.runs = runs;
      bookmark.servedAtMs = this.#context.core.clock.monotonic();
    }
    partition.noteFailure();
  }

  async #readRun(stream: LogStream, maxBytes: number, mayExceed: boolean): Promise<StreamRun | undefined> {
    const copies = ++this.#rangeCount > MAX_FILE_RANGES;
    const maxFirstBatchBytes = mayExceed ? Infinity : 0;
    const run = await stream.read({ maxBytes, maxFirstBatchBytes, memory: this.#memory, copies });
    if (run?.release) this.#context.releases.push(run.release);
    else this.#rangeCount--;
    return run;
  }
}

/** Whether the last run may have ended because its segment did. */
function isAtSeam({ leader: { log }, offset }: LogStream, tailOffset: number): boolean {
  return offset >= tailOffset || log.segmentAt(offset).baseOffset === offset;
}

function hasNoRecords({ part }: StreamRun): boolean {
  if (!Buffer.isBuffer(part)) return false;
  for (let at = 0; at < part.length; at += BATCH_HEADER_BYTES) {
    if (at + BATCH_HEADER_BYTES > part.length || readBatchHeader(part, at).recordCount !== 0) return false;
  }
  return true;
}
