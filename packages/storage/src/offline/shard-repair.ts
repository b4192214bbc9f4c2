import { TailraceError } from '@tailrace/errors';
import { type Checkpoint, readCheckpoint, type ShardFolders } from '../checkpoint-file.js';
import type { StorageContext } from '../context.js';
import type { PartitionLog } from '../log/partition-log.js';
import { LogStore } from '../log-store.js';
import type { Report } from './finding.js';
import { LogRepair } from './log-repair.js';
import { JournalSalvage } from './salvage-journal.js';
import { ShardView } from './shard-view.js';
import { journalFindings, type Totals, verifyLog } from './verify.js';

const HEALS =
  'The partition has other replicas, so this is left as it is: start the broker, and it heals from them.';
const SHARD_HEALS =
  'Every partition here has other replicas, so this is left as it is: start the broker, and it copies them again.';
const NEEDS_CONSENT = 'Restore it from a backup, or give up what is lost with --accept-data-loss.';

export interface ShardRepairOptions {
  readonly folders: ShardFolders;
  readonly acceptsLoss: boolean;
  readonly report: Report;
  readonly totals: Totals;
  isSelected(log: PartitionLog): boolean;
  isReplicated(log: PartitionLog): boolean;
  /** Durably sees to it that the directory's replicas lead only after their ends have been compared with others'. */
  markUnsure(): Promise<void>;
}

interface Job {
  readonly logId: number;
  readonly fillsHoles: boolean;
}

/** Changes nothing in a shard where there is nothing that it may repair. */
export async function repairShard(
  context: StorageContext,
  options: ShardRepairOptions,
  checkpoint: Checkpoint,
): Promise<void> {
  const { folders, report } = options;
  let view = await ShardView.open(context, folders, checkpoint);
  if (view.journalFault) {
    await view.close();
    if (!(await salvage(view, context, options, checkpoint))) return;
    view = await ShardView.open(context, folders, await readCheckpoint(context.disk, folders));
  }
  const jobs = await findJobs(view, options).finally(() => view.close());
  if (jobs.length === 0) return;

  // The broker would have reported the torn commit that is about to be dropped.
  if (view.isTorn) await options.markUnsure();
  const repair = new LogRepair(context, folders, await emptyJournal(context, folders), report);
  try {
    for (const { logId, fillsHoles } of jobs) {
      if (fillsHoles) await repair.fillHoles(logId);
      await repair.rebuildIndexes(logId);
    }
  } finally {
    await repair.close();
  }
}

async function salvage(
  view: ShardView,
  context: StorageContext,
  options: ShardRepairOptions,
  checkpoint: Checkpoint,
) {
  const { acceptsLoss, report, isReplicated } = options;
  const heals = view.logs.length > 0 && view.logs.every(isReplicated);
  const proceeds = acceptsLoss && !heals;
  for (const fault of journalFindings(view)) {
    const advice = heals ? SHARD_HEALS : NEEDS_CONSENT;
    await report(
      proceeds ? { ...fault, status: 'note' } : { ...fault, message: `${fault.message} ${advice}` },
    );
  }
  if (!proceeds) return false;
  await options.markUnsure();
  await new JournalSalvage(context, { ...options, checkpoint }).run();
  return true;
}

async function findJobs(view: ShardView, options: ShardRepairOptions): Promise<Job[]> {
  const { acceptsLoss, report, totals, isSelected, isReplicated } = options;
  const jobs: Job[] = [];
  for (const log of view.logs.filter(isSelected)) {
    // A hole would pass for sound, and could then be copied over the replicas that have the records.
    const mayFill = acceptsLoss && !isReplicated(log);
    let [fillsHoles, rebuilds] = [false, false];
    for await (const fault of verifyLog(view.context.disk, log, totals)) {
      if (fault.part !== 'records') rebuilds = true;
      else if (mayFill) fillsHoles = true;
      else
        await report({ ...fault, message: `${fault.message} ${isReplicated(log) ? HEALS : NEEDS_CONSENT}` });
    }
    if (fillsHoles || rebuilds) jobs.push({ logId: log.id, fillsHoles });
  }
  return jobs;
}

/** Does what a start and a clean stop would, and gives the checkpoint that is left. */
async function emptyJournal(context: StorageContext, folders: ShardFolders): Promise<Checkpoint> {
  const store = await LogStore.open({ ...context, folders, onFailure() {} });
  await store.close();
  const checkpoint = await readCheckpoint(context.disk, folders);
  const view = await ShardView.open(context, folders, checkpoint);
  await view.close();
  if (!view.hasCommits) return checkpoint;
  throw new TailraceError(
    'DISK_FAILED',
    `The journal could not be written out to ${folders.data}. Is that disk full?`,
  );
}
