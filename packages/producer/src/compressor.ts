import { failureFields } from '@tailrace/connection';
import { hasCode } from '@tailrace/errors';
import { Queue } from '@tailrace/platform';
import { compressBatch, compressBatchInBackground, isSlowToCompress } from '@tailrace/records';
import type { Batch } from './batch.js';
import { PRODUCER_EVENTS } from './events.js';
import type { ProducerSettings } from './options.js';

/** Below this, a codec's framing and the call to it cost more than they save. */
const MIN_COMPRESSED_BYTES = 512;
/** A batch that keeps more of its size than this is not worth its readers' decompressing. */
const MAX_RATIO = 0.9;
const MAX_SKIPPED_BATCHES = 31;
/** Enough to keep the thread pool busy through a turn of the event loop. Each job has a codec's working memory. */
const MAX_JOBS = 32;

/** One partition's luck with compression. The more batches in a row fail to shrink, the more are not even tried. */
export class CompressionBackoff {
  #nextSkipCount = 0;
  #skipsLeft = 0;

  shouldTry(): boolean {
    if (this.#skipsLeft === 0) return true;
    this.#skipsLeft--;
    return false;
  }

  note(hasShrunk: boolean): void {
    this.#skipsLeft = hasShrunk ? 0 : this.#nextSkipCount;
    this.#nextSkipCount = hasShrunk ? 0 : Math.min(MAX_SKIPPED_BATCHES, this.#nextSkipCount * 2 + 1);
  }
}

interface Job {
  readonly batch: Batch;
  readonly plain: Buffer;
  readonly backoff: CompressionBackoff;
  readonly onFinished: () => void;
}

/** Gives closed batches their final bytes. Those that would hold up the event loop go to the thread pool, in turn. */
export class Compressor {
  readonly #settings: ProducerSettings;
  /** Bounded by the memory pool, whose blocks the jobs hold. */
  readonly #waiting = new Queue<Job>();
  #runningCount = 0;
  #isMissingCodecReported = false;

  constructor(settings: ProducerSettings) {
    this.#settings = settings;
  }

  /** `onFinished` is called only if the batch is not finished when this returns. */
  finish(batch: Batch, backoff: CompressionBackoff, onFinished: () => void): void {
    const { compression } = this.#settings;
    const plain = batch.close();
    if (compression === 'none' || plain.length < MIN_COMPRESSED_BYTES || !backoff.shouldTry()) {
      batch.bytes = plain;
      return;
    }
    const job = { batch, plain, backoff, onFinished };
    if (!isSlowToCompress(compression, plain.length)) {
      keepIfSmaller(job, this.#compressNow(plain));
      return;
    }
    batch.hold();
    this.#waiting.push(job);
    if (this.#runningCount < MAX_JOBS) void this.#work();
  }

  async #work(): Promise<void> {
    this.#runningCount++;
    for (let job = this.#waiting.shift(); job; job = this.#waiting.shift()) {
      if (!job.batch.outcome.isSettled) keepIfSmaller(job, await this.#compressLater(job.plain));
      job.batch.release();
      job.onFinished();
    }
    this.#runningCount--;
  }

  #compressNow(plain: Buffer): Buffer {
    try {
      return compressBatch(plain, this.#settings.compression);
    } catch (error) {
      return this.#withoutCodec(plain, error);
    }
  }

  #compressLater(plain: Buffer): Promise<Buffer> {
    const { compression, hasThreads, platform } = this.#settings;
    if (!hasThreads)
      return new Promise((resolve) => platform.clock.defer(() => resolve(this.#compressNow(plain))));
    return compressBatchInBackground(plain, compression).catch((error) => this.#withoutCodec(plain, error));
  }

  /** A codec can fail to load for a passing reason, such as a shortage of descriptors, and the batch is still good. */
  #withoutCodec(plain: Buffer, error: unknown): Buffer {
    if (!hasCode(error, 'UNAVAILABLE')) throw error;
    if (!this.#isMissingCodecReported) {
      this.#settings.diagnostics.report(PRODUCER_EVENTS.codecMissing, () => failureFields(error));
    }
    this.#isMissingCodecReported = true;
    return plain;
  }
}

/** The result goes into the batch's own block, which the pool accounts for. */
function keepIfSmaller({ batch, plain, backoff }: Job, compressed: Buffer): void {
  const hasShrunk = compressed.length <= plain.length * MAX_RATIO;
  backoff.note(hasShrunk);
  batch.bytes = hasShrunk ? plain.subarray(0, compressed.copy(plain)) : plain;
}
