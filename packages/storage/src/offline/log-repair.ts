import { hasCode } from '@tailrace/errors';
import { mustSync } from '@tailrace/platform';
import {
  asideFolder,
  type Checkpoint,
  logsFolder,
  type ShardFolders,
  writeCheckpoint,
} from '../checkpoint-file.js';
import type { StorageContext } from '../context.js';
import { FileCache } from '../file-cache.js';
import { type Abort, AbortFile } from '../log/abort-file.js';
import type { LogState } from '../log/log-state.js';
import { PartitionLog } from '../log/partition-log.js';
import type { Segment } from '../log/segment.js';
import { giveUp, HoleFilling } from './fill-holes.js';
import type { Finding, Report } from './finding.js';
import { HoleSurvey } from './holes.js';
import { redoLostSwaps } from './lost-swaps.js';
import { verifyIndexes } from './verify.js';

/** Repairs the logs of a shard whose checkpoint covers its whole journal. Each change takes effect with a new checkpoint. */
export class LogRepair {
  readonly #files: FileCache;
  readonly #folders: ShardFolders;
  readonly #report: Report;
  #checkpoint: Checkpoint;

  constructor(context: StorageContext, folders: ShardFolders, checkpoint: Checkpoint, report: Report) {
    this.#files = new FileCache(context);
    this.#folders = folders;
    this.#checkpoint = checkpoint;
    this.#report = report;
  }

  async fillHoles(logId: number): Promise<void> {
    const log = this.#open(logId);
    await redoLostSwaps(this.#files, log, this.#report);
    const holes = await HoleSurvey.run(this.#files.context.disk, log);
    const state = await new HoleFilling(this.#files, log).write(holes);
    const parent = logsFolder(this.#folders);
    await mustSync(parent, this.#files.context.disk.syncFolder(parent));
    // First, so that no interruption can leave a loss untold.
    for (const hole of holes) await giveUp(this.#files, log, hole, asideFolder(this.#folders), this.#report);
    await this.#commit(state);
    for (const segment of new Set(holes.map((hole) => hole.segment))) await segment.remove();
  }

  async rebuildIndexes(logId: number): Promise<void> {
    const log = this.#open(logId);
    for (const segment of log.segments) {
      for await (const fault of verifyIndexes(log, segment)) {
        try {
          await (fault.part === 'aborts'
            ? this.#rebuildAborts(log, segment)
            : this.#rebuildIndex(log, segment, fault));
          await this.#report({
            ...fault,
            status: 'repaired',
            message: `${fault.message} It was made again from the log.`,
          });
        } catch (error) {
          if (!hasCode(error, 'CORRUPT_DATA')) throw error;
          const message = `${fault.message} It cannot be made again while the records are damaged too.`;
          await this.#report({ ...fault, message });
        }
      }
    }
  }

  close(): Promise<void> {
    return this.#files.close();
  }

  async #rebuildIndex(log: PartitionLog, segment: Segment, { file }: Finding): Promise<void> {
    await this.#files.context.disk.remove(file);
    // Not the segment itself, which has the old file open.
    const fresh = this.#open(log.id).segmentAt(segment.baseOffset);
    if (file.endsWith('.timeindex')) await fresh.pointBeforeTime(Infinity);
    else
      await fresh.locate(fresh.baseOffset + 1).catch((error) => {
        if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      });
  }

  /** The file is absent while the checkpoint changes, so its entries are never read by another count than their own. */
  async #rebuildAborts(log: PartitionLog, segment: Segment): Promise<void> {
    const { disk } = this.#files.context;
    const { path } = segment.aborts.file;
    const aborts: Abort[] = await log.aborts.rescan(segment.aborts);
    const rebuilt = new AbortFile(this.#files, `${path}.tmp`, segment.baseOffset, undefined);
    await disk.remove(rebuilt.file.path);
    for (const abort of aborts) rebuilt.add(abort);
    if (rebuilt.summary) await rebuilt.save();
    await disk.remove(path);
    await mustSync(log.folder, disk.syncFolder(log.folder));
    const state = this.#stateOf(log.id);
    const segments = state.segments.map((each) =>
      each.baseOffset === segment.baseOffset ? { ...each, aborts: rebuilt.summary } : each,
    );
    await this.#commit({ ...state, segments });
    if (rebuilt.summary) await disk.rename(rebuilt.file.path, path);
    await mustSync(log.folder, disk.syncFolder(log.folder));
  }

  #stateOf(logId: number): LogState {
    return this.#checkpoint.logs.find(({ id }) => id === logId) as LogState;
  }

  #open(logId: number): PartitionLog {
    return new PartitionLog(this.#files, logsFolder(this.#folders), this.#stateOf(logId));
  }

  async #commit(state: LogState): Promise<void> {
    const logs = this.#checkpoint.logs.map((log) => (log.id === state.id ? state : log));
    this.#checkpoint = { ...this.#checkpoint, logs };
    await writeCheckpoint(this.#files.context.disk, this.#folders, this.#checkpoint);
  }
}
