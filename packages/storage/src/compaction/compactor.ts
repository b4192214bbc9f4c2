import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { StorageContext } from '../context.js';
import { isShortage } from '../faults.js';
import type { PartitionLog } from '../log/partition-log.js';
import { KeyMap } from './key-map.js';
import { OffsetSet } from './offset-set.js';
import { Pacer } from './pacer.js';
import { type CompactionHost, Pass, type PassTools } from './pass.js';
import { type Plan, planCompaction } from './rules.js';

/** After a failure, a log is left alone for this long. */
const RETRY_MS = 30_000;
/** Of the memory for keys, and on top of it: 16 offsets for each key that fits. */
const OFFSET_SET_SHARE = 1 / 16;

export interface CompactorHost extends CompactionHost {
  checkpoint(): Promise<void>;
}

interface Due {
  readonly log: PartitionLog;
  readonly plan: Plan;
  /** As it was when the plan was made. */
  readonly truncations: number;
}

/** Compacts a shard's logs in the background, one at a time. */
export class Compactor {
  readonly #context: StorageContext;
  readonly #host: CompactorHost;
  readonly #stopping = new AbortController();
  readonly #pacer: Pacer;
  readonly #retryAtMs = new WeakMap<PartitionLog, number>();
  #running: Promise<void> | undefined;

  constructor(context: StorageContext, host: CompactorHost) {
    this.#context = context;
    this.#host = host;
    this.#pacer = new Pacer(context.clock, context.limits.compactionBytesPerSecond, this.#stopping.signal);
  }

  /** Starts on the logs that are due, unless the last round is still going. */
  review(logs: Iterable<PartitionLog>): void {
    if (this.#running) return;
    const due: Due[] = [];
    for (const log of logs) {
      const plan = this.#plan(log);
      if (plan) due.push({ log, plan, truncations: log.truncations });
    }
    if (due.length === 0) return;
    this.#running = this.#round(due)
      .catch(this.#context.fail)
      .finally(() => {
        this.#running = undefined;
      });
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new TailraceError('UNAVAILABLE', 'The broker is stopping.'));
    await this.#running;
  }

  #plan(log: PartitionLog): Plan | undefined {
    const { clock } = this.#context;
    const { compaction, segmentMs } = log.policy;
    if (!compaction || log.damage || log.removed) return undefined;
    if (clock.monotonic() < (this.#retryAtMs.get(log) ?? -Infinity)) return undefined;
    const nowMs = clock.now();
    const active = log.segments.at(-1);
    // A quiet log has no next batch to roll it.
    if (active && nowMs - active.firstAppendMs >= Math.min(segmentMs, compaction.maxLagMs))
      active.isSealed = true;
    return planCompaction(log, compaction, nowMs);
  }

  async #round(due: readonly Due[]): Promise<void> {
    const { limits, random } = this.#context;
    // Replay must never write to a segment that compaction has replaced.
    const isCheckpointed = ({ log, plan }: Due) => plan.endOffset <= log.checkpointed.offset;
    if (!due.every(isCheckpointed)) await this.#host.checkpoint();
    const tools = {
      keys: new KeyMap(limits.compactionKeyBytes, random.bytes(4).readInt32LE()),
      displaced: new OffsetSet(Math.floor(limits.compactionKeyBytes * OFFSET_SET_SHARE)),
      pacer: this.#pacer,
    };
    for (const { log, plan, truncations } of due.filter(isCheckpointed)) {
      if (this.#stopping.signal.aborted) return;
      if (log.removed || log.truncations !== truncations) continue;
      log.compacting = this.#compact(log, plan, tools);
      await log.compacting;
    }
  }

  async #compact(log: PartitionLog, plan: Plan, tools: PassTools): Promise<void> {
    try {
      do {
        await new Pass(this.#host, tools, log, plan).run();
        log.onCompacted?.();
      } while (log.compaction.cleanOffset < plan.endOffset);
    } catch (error) {
      if (hasCode(error, 'OFFSET_LOST')) return;
      const isOfOneLog = hasCode(error, 'DISK_FULL', 'CORRUPT_DATA', 'RECORD_TOO_LARGE', 'UNAVAILABLE');
      if (!isShortage(error) && !isOfOneLog) throw error;
      if (this.#stopping.signal.aborted) return;
      const { clock, logger } = this.#context;
      this.#retryAtMs.set(log, clock.monotonic() + RETRY_MS);
      logger.warn(`${log.name.topic}/${log.name.partition} cannot be compacted for now. ${messageOf(error)}`);
      if (hasCode(error, 'CORRUPT_DATA')) log.onDamage?.(error as Error);
    }
  }
}
