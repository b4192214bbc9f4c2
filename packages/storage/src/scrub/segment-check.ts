import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { withFile } from '@tailrace/platform';
import type { Pacer } from '../compaction/pacer.js';
import type { StorageContext } from '../context.js';
import { corrupt, isShortage, isUnreadable } from '../faults.js';
import type { PartitionLog } from '../log/partition-log.js';
import type { Segment } from '../log/segment.js';
import { describeGap, type Gap, type ReadBytes, SegmentScan } from '../log/segment-scan.js';
import { coldReader } from './cold-reader.js';
import { mend } from './mend.js';

/** One reading of all that a live segment's file holds, which mends what it can from other replicas. */
export class SegmentCheck {
  readonly #context: StorageContext;
  readonly #log: PartitionLog;
  readonly #segment: Segment;
  readonly #truncations: number;

  constructor(context: StorageContext, log: PartitionLog, segment: Segment) {
    this.#context = context;
    this.#log = log;
    this.#segment = segment;
    this.#truncations = log.truncations;
  }

  /**
   * Resolves with whether the segment is sound now; if not, the log's owner has been told. Fails with `OFFSET_LOST` when
   * the segment changes meanwhile.
   */
  async run(pacer: Pacer): Promise<boolean> {
    if (this.#segment.damage) return false;
    let damage: string | undefined;
    try {
      damage = await this.#findLastingDamage(pacer);
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      damage = `${this.#segment.file.path} is damaged: ${messageOf(error)}.`;
    }
    if (damage === undefined) return true;
    this.#checkUnchanged();
    const advice = 'No other replica could restore it. `tailrace log verify` shows all that is damaged.';
    this.#log.onDamage?.(corrupt(`${damage} ${advice}`));
    return false;
  }

  async #findLastingDamage(pacer: Pacer): Promise<string | undefined> {
    const { disk, logger } = this.#context;
    const { file, baseOffset, written, writtenBytes } = this.#segment;
    if (writtenBytes === 0) return undefined;
    const extent = {
      start: { offset: baseOffset, position: 0 },
      end: { offset: written.offset, position: writtenBytes },
      epochs: this.#log.epochs,
    };
    return withFile(disk, file.path, 'write-through', async (direct) => {
      const cold = coldReader(disk, direct, file, writtenBytes);
      const read: ReadBytes = async (position, lengthBytes) => {
        await pacer.spend(lengthBytes);
        this.#checkUnchanged();
        return cold(position, lengthBytes);
      };
      let damage: string | undefined;
      for await (const found of new SegmentScan(read, extent)) {
        if (Array.isArray(found)) continue;
        this.#checkUnchanged();
        const description = describeGap(file.path, found);
        if (await this.#mend(cold, found))
          logger.warn(`${description} It was restored from another replica.`);
        else damage ??= description;
      }
      return damage;
    });
  }

  async #mend(read: ReadBytes, gap: Gap): Promise<boolean> {
    const log = this.#log;
    const { file } = this.#segment;
    const write = async (bytes: Buffer, position: number) => {
      // A round and a proof can be in the same log, and a truncation waits for only one write.
      while (log.mending) await Promise.allSettled([log.mending]);
      this.#checkUnchanged();
      log.mending = file.write([bytes], position).finally(() => {
        log.mending = undefined;
      });
      await log.mending;
      await file.sync();
    };
    return mend({ log, read, write }, gap);
  }

  #checkUnchanged(): void {
    const log = this.#log;
    const { isReplaced, baseOffset } = this.#segment;
    if (log.removed || log.truncations !== this.#truncations || isReplaced || baseOffset < log.start.offset)
      throw new TailraceError('OFFSET_LOST', 'The log has changed under its check.');
  }
}

/** Whether a check that failed so has harmed nothing, and can be made again later. */
export function isPassing(error: unknown): boolean {
  return isShortage(error) || hasCode(error, 'OFFSET_LOST', 'UNAVAILABLE');
}
