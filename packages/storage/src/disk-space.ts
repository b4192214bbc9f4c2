import { TailraceError } from '@tailrace/errors';
import type { StorageContext } from './context.js';

const MAX_RESERVED_SHARE = 1 / 20;
/** Of the reserve. Less than compaction may use, so that it can still win the room back. */
const ESSENTIAL_SHARE = 1 / 4;
/** Of the reserve. Small, since each shard has an overdraft of its own. */
const OVERDRAFT_SHARE = 1 / 16;

/**
 * Refuses records before the disk is full. A recycled journal would go on accepting them, but they could never reach
 * their segments, and checkpoints and deletions need room too.
 */
export class DiskSpace {
  measured = { availableBytes: 0, totalBytes: 0 };
  readonly #context: StorageContext;
  readonly #folder: string;
  /** Bytes that have been accepted and take no room in a segment yet. */
  readonly #unwrittenBytes: () => number;
  #reserveBytes = 0;
  /** Above the reserve, when last measured. */
  #spareBytes = 0;
  #takenBytes = 0;
  /** Since the disk last had room. */
  #overdrawnBytes = 0;
  #measuring: Promise<void> | undefined;
  #reportedFull = false;

  constructor(context: StorageContext, folder: string, unwrittenBytes: () => number) {
    this.#context = context;
    this.#folder = folder;
    this.#unwrittenBytes = unwrittenBytes;
  }

  get isFull(): boolean {
    return this.#takenBytes >= this.#spareBytes;
  }

  refusal(): TailraceError {
    return new TailraceError(
      'DISK_FULL',
      `The disk that holds ${this.#folder} is nearly full, so the broker accepts no records. Free some space, ` +
        "delete a topic or shorten a topic's retention.ms; writes resume by themselves.",
    );
  }

  /** `reserveShare` is how much of the reserve may be used too. */
  take(sizeBytes: number, reserveShare = 0): void {
    if (!this.#fits(sizeBytes, reserveShare)) throw this.refusal();
    this.#count(sizeBytes);
  }

  /**
   * For offsets and markers. Some are accepted even when another program has taken the reserve: the journal has its blocks
   * already, and keeps them until there is room.
   */
  takeEssential(sizeBytes: number): void {
    if (!this.#fits(sizeBytes, ESSENTIAL_SHARE)) {
      if (this.#overdrawnBytes + sizeBytes > OVERDRAFT_SHARE * this.#reserveBytes) throw this.refusal();
      this.#overdrawnBytes += sizeBytes;
    }
    this.#count(sizeBytes);
  }

  /** A write has failed for lack of room, whatever was measured. */
  markFull(): void {
    this.#spareBytes = 0;
    this.#report();
  }

  measure(): Promise<void> {
    this.#measuring ??= this.#measure()
      .catch(this.#context.fail)
      .finally(() => {
        this.#measuring = undefined;
      });
    return this.#measuring;
  }

  async #measure(): Promise<void> {
    const { disk, limits } = this.#context;
    const takenBefore = this.#takenBytes;
    const unwrittenBytes = this.#unwrittenBytes();
    this.measured = await disk.space(this.#folder);
    const { availableBytes, totalBytes } = this.measured;
    this.#reserveBytes = Math.min(limits.reserveBytes, totalBytes * MAX_RESERVED_SHARE);
    this.#spareBytes = availableBytes - unwrittenBytes - this.#reserveBytes;
    this.#takenBytes -= takenBefore;
    if (!this.isFull) this.#overdrawnBytes = 0;
    this.#report();
  }

  #count(sizeBytes: number): void {
    this.#takenBytes += sizeBytes;
    // Other shards and programs fill the same disk, so a measurement is not trusted for long.
    if (this.#takenBytes > this.#reserveBytes / 8) void this.measure();
  }

  #fits(sizeBytes: number, reserveShare: number): boolean {
    return this.#takenBytes + sizeBytes <= this.#spareBytes + reserveShare * this.#reserveBytes;
  }

  #report(): void {
    if (this.isFull === this.#reportedFull) return;
    this.#reportedFull = this.isFull;
    const { logger } = this.#context;
    if (this.isFull) logger.error(`The disk that holds ${this.#folder} is nearly full. Records are refused.`);
    else logger.info(`The disk that holds ${this.#folder} has room again. Records are accepted.`);
  }
}
