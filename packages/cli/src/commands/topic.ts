import { Admin, type TopicDescription } from '@tailrace/admin';
import { UsageError } from '../failure.js';
import { formatCount, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';

interface TopicFlags {
  brokers: string[];
  admin?: string[];
  json?: boolean;
}

interface CreateFlags extends TopicFlags {
  partitions: number;
  replicas?: number;
  config?: Record<string, string>;
  ifNotExists?: boolean;
}

interface AlterFlags extends TopicFlags {
  config?: Record<string, string>;
  reset?: string[];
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

export async function list(flags: TopicFlags): Promise<void> {
  const topics = await withAdmin(flags, (admin) => admin.listTopics());
  if (flags.json) return printJson(topics);
  if (topics.length === 0) return note('There are no topics. "tailrace topic create NAME" makes one.');
  const rows = topics.map(({ name, partitionCount, config }) => [name, partitionCount, formatConfig(config)]);
  await print(formatTable([['NAME', 'PARTITIONS', 'SETTINGS'], ...rows]));
}

export async function describe(name: string, flags: TopicFlags): Promise<void> {
  const topic = await withAdmin(flags, (admin) => admin.describeTopic(name));
  if (flags.json) return printJson(topic);
  await print(`Topic ${topic.name}, id ${topic.id}\n\n${settingsTable(topic)}\n\n${partitionsTable(topic)}`);
  for (const { partition, error } of topic.partitions) {
    if (error) note(`warning: partition ${partition}: ${error}`);
  }
}

export async function alter(name: string, { config, reset = [], ...flags }: AlterFlags): Promise<void> {
  if (!config && reset.length === 0) throw new UsageError('Say what to change, with --config or --reset.');
  const both = reset.find((key) => config?.[key] !== undefined);
  if (both) throw new UsageError(`${both} is in both --config and --reset. Keep one.`);

  const changes = { ...config, ...Object.fromEntries(reset.map((key) => [key, null])) };
  const topic = await withAdmin(flags, (admin) => admin.alterTopic(name, { config: changes }));
  if (flags.json) return printJson(topic);
  note(`${name} now has ${formatConfig(topic.config) || 'the default settings'}.`);
}

export async function remove(name: string, flags: TopicFlags): Promise<void> {
  await withAdmin(flags, (admin) => admin.deleteTopic(name));
  if (flags.json) return printJson({ name, deleted: true });
  note(`Deleted ${name}.`);
}

async function withAdmin<T>(flags: TopicFlags, use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = new Admin({ brokers: flags.brokers, admin: flags.admin });
  try {
    return await use(admin);
  } finally {
    await admin.close();
  }
}

function formatConfig(config: Readonly<Record<string, string>>): string {
  return Object.entries(config)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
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
  return formatTable([['PARTITION', 'LEADER', 'REPLICAS', 'IN SYNC', 'START', 'END'], ...rows]);
}
