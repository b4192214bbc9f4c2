import type { GroupDescription, GroupPartition, PartitionName } from '@tailrace/admin';
import { printable } from '@tailrace/errors';
import { formatAge, formatCount, formatPartition, formatSample, formatTables } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

export async function describe(name: string, flags: AdminFlags): Promise<void> {
  const group = await withAdmin(flags, (admin) => admin.describeGroup(name));
  if (flags.json) return printJson(group);
  const tables = formatTables([membersTable(group), partitionsTable(group), stuckTable(group)]);
  await print([heading(group), ...tables].join('\n\n'));
  warnOfTrouble(group);
}

function heading({ name, state, memberCount, lag, lagMs }: GroupDescription): string {
  const behind =
    lag === null || lagMs === null
      ? 'lag unknown'
      : `${formatCount(lag, 'record')}${lag > 0 ? ` and ${formatAge(lagMs)}` : ''} behind`;
  return `Group ${printable(name)}: ${state}, ${formatCount(memberCount, 'member')}, ${behind}`;
}

function membersTable({ members }: GroupDescription) {
  const rows = members.map(({ id, clientId, instanceId, address, away, partitions }) => [
    id,
    clientId ?? '-',
    instanceId ?? '-',
    away ? 'away' : (address ?? '?'),
    formatRanges(partitions),
  ]);
  return [['MEMBER', 'CLIENT', 'INSTANCE', 'ADDRESS', 'PARTITIONS'], ...rows];
}

function partitionsTable({ partitions }: GroupDescription) {
  const rows = partitions.map(({ topic, partition, committedOffset, endOffset, lag, lagMs, owner }) => [
    topic,
    partition,
    committedOffset ?? '-',
    endOffset ?? '?',
    lag ?? '?',
    lagMs === null ? '?' : formatAge(lagMs),
    owner ?? '-',
  ]);
  return [['TOPIC', 'PARTITION', 'COMMITTED', 'END', 'LAG', 'TIME LAG', 'OWNER'], ...rows];
}

function stuckTable({ partitions }: GroupDescription) {
  const rows = partitions.flatMap(({ stuck, owner, ...name }) => {
    if (!stuck) return [];
    const { offset, sinceMs, attempts, lastError } = stuck;
    // Unlike toISOString, toJSON survives a member whose clock is beyond any date.
    const since = new Date(sinceMs).toJSON() ?? '?';
    return [[formatPartition(name), offset, owner ?? '-', since, attempts, lastError ?? '-']];
  });
  return [['STUCK', 'AT OFFSET', 'OWNER', 'SINCE', 'ATTEMPTS', 'LAST ERROR'], ...rows];
}

/** `a/0-3,7 b/1`. The partitions are in order. */
function formatRanges(partitions: readonly PartitionName[]): string {
  const follows = (index: number) => {
    const [before, at] = [partitions[index - 1], partitions[index]];
    return before && before.topic === at?.topic && before.partition + 1 === at.partition;
  };
  const parts = partitions.map(({ topic, partition }, index) => {
    if (follows(index)) return follows(index + 1) ? '' : `-${partition}`;
    return partitions[index - 1]?.topic === topic ? `,${partition}` : ` ${topic}/${partition}`;
  });
  return parts.join('').trim() || '-';
}

/** A line for each kind, however many partitions it concerns. */
function warnOfTrouble(group: GroupDescription): void {
  const byTrouble = new Map<string, PartitionName[]>();
  for (const partition of group.partitions) {
    const trouble = troubleOf(partition);
    if (!trouble) continue;
    if (!byTrouble.has(trouble)) byTrouble.set(trouble, []);
    byTrouble.get(trouble)?.push(partition);
  }
  for (const [trouble, partitions] of byTrouble)
    note(`warning: ${formatSample({ count: partitions.length, partitions })}: ${printable(trouble)}`);
}

function troubleOf(partition: GroupPartition): string | undefined {
  const { error, committedOffset, startOffset, endOffset, stableOffset } = partition;
  if (committedOffset === stableOffset)
    return 'The group has come to an open transaction. "tailrace txn partitions" shows whose it is.';
  if (committedOffset === null || startOffset === null || endOffset === null) return error;
  const remedy = '"tailrace group reset" moves the group on.';
  if (committedOffset < startOffset) return `Records were removed before the group handled them. ${remedy}`;
  return committedOffset > endOffset ? `The committed offset is past the end. ${remedy}` : undefined;
}
