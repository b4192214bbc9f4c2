import { join } from 'node:path';
import { hasCode, TailraceError } from '@tailrace/errors';
import { readStateFile, type Timer, writeStateFile } from '@tailrace/platform';
import pLimit from 'p-limit';
import { Pacer } from '../compaction/pacer.js';
import type { StorageContext } from '../context.js';
import { isShortage } from '../faults.js';
import { FORMAT_VERSIONS } from '../format-versions.js';
import type { PartitionLog } from '../log/partition-log.js';
import type { LogSet } from '../log-set.js';
import { isPassing, SegmentCheck } from './segment-check.js';

const FORMAT = { kind: 'scrub', version: FORMAT_VERSIONS.scrub };
/** A broker that has just started has its replicas to bring in sync first. */
const MAX_START_DELAY_MS = 60_000;
const SAVE_INTERVAL_MS = 10_000;
/** What opening a segment counts as, so that thousands of small ones are paced too. */
const SEGMENT_COST_BYTES = 32 * 1024;

/** The round has been through the logs with lower ids, and through this one up to the offset. */
interface Place {
  readonly logId: number;
  readonly offset: number;
}

const BEGINNING: Place = { logId: 0, offset: 0 };

/** Reads all of a shard's segments, slowly and in rounds, so that damage is found while other replicas can undo it. */
export class Scrubber {
  readonly #context: StorageContext;
  readonly #logs: LogSet;
  readonly #path: string;
  readonly #stopping = new AbortController();
  readonly #proofs = pLimit(1);
  #timer: Timer | undefined;
  #running: Promise<void> | undefined;
  #savedAtMs = 0;
  #hasSavedPlace = false;

  constructor(context: StorageContext, logs: LogSet, folder: string) {
    this.#context = context;
    this.#logs = logs;
    this.#path = join(folder, 'scrub');
  }

  start(): void {
    const { scrubBytesPerSecond, scrubPauseMs } = this.#context.limits;
    if (scrubBytesPerSecond > 0) this.#startRoundAfter(Math.min(scrubPauseMs, MAX_START_DELAY_MS));
  }

  async stop(): Promise<void> {
    this.#stopping.abort(new TailraceError('UNAVAILABLE', 'The broker is stopping.'));
    this.#timer?.cancel();
    await Promise.all([this.#running, this.#proofs(() => {})]);
  }

  /** Checks one whole log now, at compaction's pace, and mends what it can. False unless it is then known to be sound. */
  proveSound(log: PartitionLog): Promise<boolean> {
    const { clock, limits, fail } = this.#context;
    const pacer = new Pacer(clock, limits.compactionBytesPerSecond, this.#stopping.signal);
    return this.#proofs(async () => {
      for (let offset = 0, { end } = log; !log.removed && !this.#stopping.signal.aborted; ) {
        offset = Math.max(offset, log.start.offset);
        if (offset >= Math.min(end.offset, log.end.offset)) return true;
        const segment = log.segmentAt(offset);
        try {
          if (!(await new SegmentCheck(this.#context, log, segment).run(pacer))) break;
          offset = segment.end.offset;
        } catch (error) {
          if (hasCode(error, 'OFFSET_LOST')) continue;
          if (!isPassing(error)) fail(error);
          break;
        }
      }
      return false;
    });
  }

  #startRoundAfter(delayMs: number): void {
    const { clock, limits, fail } = this.#context;
    if (this.#stopping.signal.aborted) return;
    const begin = () => {
      this.#running = this.#round()
        .catch((error) => isPassing(error) || fail(error))
        .then(() => this.#startRoundAfter(limits.scrubPauseMs));
    };
    this.#timer = clock.after(delayMs, begin, { background: true });
  }

  async #round(): Promise<void> {
    const { clock, disk, limits } = this.#context;
    const pacer = new Pacer(clock, limits.scrubBytesPerSecond, this.#stopping.signal);
    const place = await this.#load();
    this.#savedAtMs = clock.monotonic();
    const logs = [...this.#logs.byId.values()].filter(({ id }) => id >= place.logId);
    for (const log of logs.sort((a, b) => a.id - b.id))
      await this.#scrub(log, log.id === place.logId ? place.offset : 0, pacer);
    if (this.#hasSavedPlace) await disk.remove(this.#path);
  }

  async #scrub(log: PartitionLog, fromOffset: number, pacer: Pacer): Promise<void> {
    // What is appended meanwhile waits for the next round, or a busy log would keep the scrub to itself.
    const { end } = log;
    for (let offset = fromOffset; !log.removed; ) {
      offset = Math.max(offset, log.start.offset);
      if (offset >= Math.min(end.offset, log.end.offset)) return;
      const segment = log.segmentAt(offset);
      const check = new SegmentCheck(this.#context, log, segment);
      offset = segment.end.offset;
      await check.run(pacer).catch((error) => {
        if (!hasCode(error, 'OFFSET_LOST')) throw error;
      });
      await this.#save({ logId: log.id, offset });
      await pacer.spend(SEGMENT_COST_BYTES);
    }
  }

  async #load(): Promise<Place> {
    let place: Place | undefined;
    try {
      place = await readStateFile<Place>(this.#context.disk, this.#path, FORMAT);
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA', 'UNSUPPORTED_VERSION', 'EIO')) throw error;
      place = BEGINNING;
    }
    this.#hasSavedPlace = place !== undefined;
    return place ?? BEGINNING;
  }

  async #save(place: Place): Promise<void> {
    const { clock, disk } = this.#context;
    if (clock.monotonic() - this.#savedAtMs < SAVE_INTERVAL_MS) return;
    this.#savedAtMs = clock.monotonic();
    try {
      await writeStateFile(disk, this.#path, FORMAT, place);
      this.#hasSavedPlace = true;
    } catch (error) {
      if (!isShortage(error)) throw error;
    }
  }
}
