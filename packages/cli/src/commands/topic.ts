import type { OffsetsDescription, PartitionName, TopicDescription } from '@tailrace/admin';
import { UsageError } from '../failure.js';
import { type Cells, formatConfig, formatCount, formatPartition, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { FOLLOW_HINT, followMoves } from './follow-moves.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface CreateFlags extends AdminFlags {
  partitions: number;
  replicas?: number;
  config?: Record<string, string>;
  ifNotExists?: boolean;
}

interface AlterFlags extends AdminFlags {
  config?: Record<string, string>;
  reset?: string[];
  partitions?: number;
  replicas?: number;
  detach?: boolean;
}

export async function create(name: string, flags: CreateFlags): Promise<void> {
  const { partitions, replicas, config, ifNotExists } = flags;
  const topic = await withAdmin(flags, (admin) =>
    admin.createTopic({ name, partitions, replicas, config, ifNotExists }),
  );
  if (flags.json) return printJson(topic);
  const count = formatCount(topic.partitionCount, 'partition');
  note(topic.created ? `Created ${name} with ${count}.` : `${name} exists already, with ${count}.`);
}

export async function list(flags: AdminFlags): Promise<void> {
  const topics = await withAdmin(flags, (admin) => admin.listTopics());
  if (flags.json) return printJson(topics);
  if (topics.length === 0) return note('There are no topics. "tailrace topic create NAME" makes one.');
  const rows = topics.map((topic) => [
    topic.name,
    topic.partitionCount,
    topic.replicaCount,
    formatConfig(topic.config),
  ]);
  await print(formatTable([['NAME', 'PARTITIONS', 'REPLICAS', 'SETTINGS'], ...rows]));
}

export async function describe(name: string, flags: AdminFlags): Promise<void> {
  const topic = await withAdmin(flags, (admin) => admin.describeTopic(name));
  if (flags.json) return printJson(topic);
  await print(`Topic ${topic.name}, id ${topic.id}\n\n${settingsTable(topic)}\n\n${partitionsTable(topic)}`);
  warnOfErrors(topic.partitions);
}

export async function alter(name: string, flags: AlterFlags): Promise<void> {
  const { config, reset = [], partitions, replicas, detach } = flags;
  const changesSettings = config !== undefined || reset.length > 0;
  if (!changesSettings && !partitions && !replicas) {
    throw new UsageError('Say what to change, with --config, --reset, --partitions or --replicas.');
  }
  const both = reset.find((key) => config?.[key] !== undefined);
  if (both) throw new UsageError(`${both} is in both --config and --reset. Keep one.`);

  const changes = { ...config, ...Object.fromEntries(reset.map((key) => [key, null])) };
  const topic = await withAdmin(flags, async (admin) => {
    const altered = await admin.alterTopic(name, { config: changes, partitions, replicas });
    if (replicas && !detach) await followMoves(admin, { topic: name });
    return altered;
  });
  if (flags.json) return printJson(topic);
  if (changesSettings) note(`${name} now has ${formatConfig(topic.config) || 'the default settings'}.`);
  if (partitions)
    note(`${name} now has ${formatCount(partitions, 'partition')}. A key may go to another one than before.`);
  if (replicas) {
    const count = formatCount(replicas, 'replica');
    note(detach ? `${name} is changing to ${count}. ${FOLLOW_HINT}` : `${name} now has ${count}.`);
  }
}

export async function offsets(
  name: string,
  flags: AdminFlags & { partition?: number; time?: number },
): Promise<void> {
  const { partition, time: timestamp } = flags;
  const partitions = partition === undefined ? undefined : [partition];
  const found = await withAdmin(flags, (admin) => admin.listOffsets(name, { partitions, timestamp }));
  if (flags.json) return printJson(found);
  const rows = found.map(({ partition, startOffset, endOffset, offsetAtTime = '' }) => [
    partition,
    startOffset ?? '?',
    endOffset ?? '?',
    ...(timestamp === undefined ? [] : [offsetAtTime]),
  ]);
  const heading = ['PARTITION', 'START', 'END', ...(timestamp === undefined ? [] : ['AT TIME'])];
  await print(formatTable(withStableOffsets([heading, ...rows], found)));
  warnOfErrors(found);
}

export async function deleteRecords(
  name: PartitionName,
  flags: AdminFlags & { before: number },
): Promise<void> {
  const outcome = await withAdmin(flags, (admin) =>
    admin.deleteRecords({ ...name, beforeOffset: flags.before }),
  );
  if (flags.json) return printJson(outcome);
  note(`${formatPartition(name)} now starts at offset ${outcome.startOffset}.`);
}

export async function remove(name: string, flags: AdminFlags): Promise<void> {
  await withAdmin(flags, (admin) => admin.deleteTopic(name));
  if (flags.json) return printJson({ name, deleted: true });
  note(`Deleted ${name}.`);
}

function warnOfErrors(partitions: readonly OffsetsDescription[]): void {
  for (const { partition, error } of partitions) {
    if (error) note(`warning: partition ${partition}: ${error}`);
  }
}

function settingsTable({ settings, config }: TopicDescription): string {
  const rows = Object.entries(settings).map(([key, value]) => [
    key,
    value,
    key in config ? 'topic' : 'default',
  ]);
  return formatTable([['SETTING', 'VALUE', 'SOURCE'], ...rows]);
}

function partitionsTable({ partitions }: TopicDescription): string {
  const rows = partitions.map(({ partition, leader, replicas, inSync, startOffset, endOffset }) => [
    partition,
    leader ?? 'none',
    replicas.join(),
    inSync.join(),
    startOffset ?? '?',
    endOffset ?? '?',
  ]);
  const heading = ['PARTITION', 'LEADER', 'REPLICAS', 'IN SYNC', 'START', 'END'];
  return formatTable(withStableOffsets([heading, ...rows], partitions));
}

/** Adds a column while some partition's last stable offset is before its end. */
function withStableOffsets(table: Cells, partitions: readonly OffsetsDescription[]): Cells {
  if (partitions.every(({ stableOffset }) => stableOffset === undefined)) return table;
  const column = ['STABLE', ...partitions.map(({ stableOffset, endOffset }) => stableOffset ?? endOffset)];
  return table.map((row, index) => [...row, column[index] ?? '?']);
}
