import { type GroupReset, partialList, type ReplayCounts } from '@tailrace/admin';
import type { SeekTarget } from '@tailrace/consumer';
import { didYouMean } from '@tailrace/errors';
import { UsageError } from '../failure.js';
import { shutdownSignal } from '../signals.js';
import { formatCount, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface ResetFlags extends AdminFlags {
  to: SeekTarget;
  topic?: string;
  partition?: number;
  execute?: boolean;
}

interface ReplayFlags extends AdminFlags {
  to: string;
  sourceTopic?: string;
  startOver?: boolean;
}

export async function list(flags: AdminFlags): Promise<void> {
  const { found: groups, error } = await withAdmin(flags, (admin) => partialList(admin.listGroups()));
  const rows = groups.map(({ name, state, memberCount }) => [name, state, memberCount]);
  if (flags.json) await printJson(groups);
  else if (rows.length > 0) await print(formatTable([['NAME', 'STATE', 'MEMBERS'], ...rows]));
  else if (!error) note('There are no groups. "tailrace consume TOPIC --group NAME" makes one.');
  if (error) throw error;
}

export async function reset(group: string, flags: ResetFlags): Promise<void> {
  const { topic, partition, to, execute } = flags;
  if (partition !== undefined && topic === undefined) throw new UsageError('--partition needs --topic.');
  await withAdmin(flags, async (admin) => {
    const outcome = await admin.resetGroup({ group, topic, partition, to, execute });
    if (flags.json) await printJson(outcome);
    else await print(resetTable(outcome));
    if (outcome.newGroup) {
      const others = (await partialList(admin.listGroups())).found
        .map(({ name }) => name)
        .filter((name) => name !== group);
      note(`${group} is a new group.${didYouMean(group, others)}`);
    }
    note(resetSummary(outcome));
  });
}

export async function remove(name: string, flags: AdminFlags): Promise<void> {
  await withAdmin(flags, (admin) => admin.deleteGroup(name));
  if (flags.json) return printJson({ name, deleted: true });
  note(`Deleted ${name}.`);
}

export async function replay(from: string, flags: ReplayFlags): Promise<void> {
  const { to, sourceTopic, startOver } = flags;
  let counts: ReplayCounts = { replayedCount: 0, skippedCount: 0 };
  const onProgress = (latest: ReplayCounts) => {
    counts = latest;
  };
  const summary = () => {
    const skipped = counts.skippedCount > 0 ? ` Skipped ${formatCount(counts.skippedCount, 'record')}.` : '';
    return `Replayed ${formatCount(counts.replayedCount, 'record')} from ${from} to ${to}.${skipped}`;
  };
  const options = { onProgress, signal: shutdownSignal() };
  const outcome = await withAdmin(flags, (admin) =>
    withProgress(summary, () => admin.replayDeadLetters({ from, to, sourceTopic, startOver }, options)),
  ).catch((error) => {
    if (counts.replayedCount > 0) note(`${summary()} Another replay goes on from there.`);
    throw error;
  });
  if (flags.json) return printJson(outcome);
  note(summary());
  if (outcome.replayedCount === 0 && !startOver)
    note('--start-over also sends what earlier replays have sent.');
}

function resetTable({ partitions }: GroupReset): string {
  const rows = partitions.map(({ topic, partition, oldOffset, newOffset, difference }) => [
    topic,
    partition,
    oldOffset ?? '-',
    newOffset,
    difference === null ? '-' : `${difference > 0 ? '+' : ''}${difference}`,
  ]);
  return formatTable([['TOPIC', 'PARTITION', 'OLD', 'NEW', 'DIFFERENCE'], ...rows]);
}

function resetSummary({ group, executed, liveMemberCount, partitions }: GroupReset): string {
  if (executed) return `Reset ${formatCount(partitions.length, 'partition')} of ${group}.`;
  const first =
    liveMemberCount > 0 ? `Stop the group's ${formatCount(liveMemberCount, 'live member')}, then add` : 'Add';
  return `Nothing was changed. ${first} --execute to move the offsets.`;
}
