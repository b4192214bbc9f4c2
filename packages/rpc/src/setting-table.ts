import { quote } from './quote.js';
import {
  atLeast,
  cleanupPolicy,
  limit,
  MAX_LONG,
  orHuge,
  plainNumber,
  quantity,
  type Reduce,
  trueOrFalse,
  wholeNumber,
} from './setting-values.js';
import { MAX_REPLICAS } from './topic-rules.js';
import { DEFAULT_TOPIC_CONFIG, MAX_MESSAGE_BYTES_CEILING } from './topic-settings.js';
import { parseDurationMs, parseSizeBytes } from './units.js';

export type SettingType = 'boolean' | 'string' | 'int' | 'long' | 'double' | 'list';

export interface TopicSetting {
  /** A `fixed` one takes only the value that describes what Tailrace does. An `inert` one has nothing to act on. */
  readonly effect: 'applied' | 'fixed' | 'inert';
  readonly type: SettingType;
  /** Undefined for `min.insync.replicas`: see `minInSyncOf`. */
  readonly defaultValue: string | undefined;
  readonly reduce: Reduce;
  /** What it does, if it is applied. */
  readonly meaning?: string;
  /** Why it is not applied. */
  readonly reason?: string;
}

type Row = readonly [name: string, setting: TopicSetting];

const MAX_INT = 2 ** 31 - 1;
const NEVER = String(MAX_LONG);

function applied(
  name: keyof typeof DEFAULT_TOPIC_CONFIG | 'min.insync.replicas',
  type: SettingType,
  reduce: Reduce,
  meaning: string,
): Row {
  const defaultValue = name === 'min.insync.replicas' ? undefined : DEFAULT_TOPIC_CONFIG[name];
  return [name, { effect: 'applied', type, defaultValue, reduce, meaning }];
}

function fixed(name: string, type: SettingType, value: string, reason: string): Row {
  const reduce: Reduce = (text) => {
    if ((type === 'boolean' ? trueOrFalse(text) : text.trim()) === value) return value;
    throw new Error(`${quote(text)} is not supported. ${reason} Give "${value}", or leave the setting out.`);
  };
  return [name, { effect: 'fixed', type, defaultValue: value, reduce, reason }];
}

function inert(name: string, type: SettingType, defaultValue: string, reduce: Reduce, reason: string): Row {
  return [name, { effect: 'inert', type, defaultValue, reduce, reason }];
}

function size(minBytes: number, maxBytes: number, range: string): Reduce {
  return quantity(parseSizeBytes, (value) => value >= minBytes && value <= maxBytes, range);
}

const AS_SENT = 'Batches are stored as their producer compressed them.';
const ANY_TIME = 'Records keep the timestamps that their producer gave them.';
const THROTTLE = "Catching up is limited by each broker's --catch-up-rate.";
const SYNCED = 'Every write is synced before it is acknowledged.';
const FILES = 'Tailrace lays out, rolls and removes its files in its own way.';
const LOCAL = 'There is no tiered storage.';

/** Every topic setting of Kafka 4.4. Any other name is refused. */
export const TOPIC_SETTINGS: ReadonlyMap<string, TopicSetting> = new Map([
  applied('retention.ms', 'long', limit(parseDurationMs), 'Age past which whole segments are deleted.'),
  applied(
    'retention.bytes',
    'long',
    limit(parseSizeBytes),
    'Size of a partition past which its oldest segments are deleted.',
  ),
  applied('segment.ms', 'long', atLeast(1, parseDurationMs), 'Age at which a new segment starts.'),
  applied(
    'segment.bytes',
    'int',
    size(2 ** 10, 2 ** 30, '1KiB to 1GiB'),
    'Size at which a new segment starts.',
  ),
  applied(
    'max.message.bytes',
    'int',
    size(2 ** 7, MAX_MESSAGE_BYTES_CEILING, `128B to ${MAX_MESSAGE_BYTES_CEILING / 2 ** 20}MiB`),
    'Largest record batch.',
  ),
  applied('cleanup.policy', 'list', cleanupPolicy, 'Whether retention applies, compaction, both or neither.'),
  applied(
    'delete.retention.ms',
    'long',
    atLeast(0, parseDurationMs),
    'How long a tombstone stays after compaction has reached it.',
  ),
  applied(
    'min.compaction.lag.ms',
    'long',
    atLeast(0, parseDurationMs),
    'Age below which a record is not compacted.',
  ),
  applied(
    'max.compaction.lag.ms',
    'long',
    limit(parseDurationMs),
    'Age at which a record is compacted, however little is new. Not below min.compaction.lag.ms if both are set.',
  ),
  applied(
    'min.cleanable.dirty.ratio',
    'double',
    quantity(plainNumber, (value) => value >= 0 && value <= 1, 'a number from 0 to 1'),
    'Share of a partition that must be new before it is compacted again.',
  ),
  applied(
    'min.insync.replicas',
    'int',
    wholeNumber(1, MAX_REPLICAS, "1 to the topic's replica count"),
    'Writes are refused while fewer replicas are in sync. By default 2 with three or more replicas, else 1.',
  ),

  fixed('compression.type', 'string', 'producer', AS_SENT),
  fixed('max.decompressed.message.bytes', 'int', '2147483639', AS_SENT),
  fixed('message.timestamp.type', 'string', 'CreateTime', ANY_TIME),
  fixed('message.timestamp.before.max.ms', 'long', NEVER, ANY_TIME),
  fixed('message.timestamp.after.max.ms', 'long', NEVER, ANY_TIME),
  fixed('unclean.leader.election.enable', 'boolean', 'false', 'Only an operator can accept data loss.'),
  fixed('leader.replication.throttled.replicas', 'list', '', THROTTLE),
  fixed('follower.replication.throttled.replicas', 'list', '', THROTTLE),
  fixed('remote.storage.enable', 'boolean', 'false', LOCAL),
  fixed('errors.deadletterqueue.group.enable', 'boolean', 'false', 'There are no share groups.'),

  inert('flush.messages', 'long', '1', orHuge(wholeNumber(1, Number.MAX_SAFE_INTEGER)), SYNCED),
  inert('flush.ms', 'long', '0', atLeast(0, parseDurationMs), SYNCED),
  inert('compression.gzip.level', 'int', '-1', wholeNumber(-1, 9), AS_SENT),
  inert('compression.lz4.level', 'int', '9', wholeNumber(1, 17), AS_SENT),
  inert('compression.zstd.level', 'int', '3', wholeNumber(-131_072, 22), AS_SENT),
  inert('preallocate', 'boolean', 'false', trueOrFalse, FILES),
  inert('index.interval.bytes', 'int', '4096', size(0, MAX_INT, 'less than 2GiB'), FILES),
  inert('segment.index.bytes', 'int', '10485760', size(4, MAX_INT, '4B to less than 2GiB'), FILES),
  inert('segment.jitter.ms', 'long', '0', atLeast(0, parseDurationMs), FILES),
  inert('file.delete.delay.ms', 'long', '60000', atLeast(0, parseDurationMs), FILES),
  inert('local.retention.ms', 'long', '-2', atLeast(-2, parseDurationMs), LOCAL),
  inert('local.retention.bytes', 'long', '-2', atLeast(-2, parseSizeBytes), LOCAL),
  inert('remote.copy.lag.ms', 'long', '0', atLeast(-1, parseDurationMs), LOCAL),
  inert('remote.copy.lag.bytes', 'long', '-1', atLeast(-1, parseSizeBytes), LOCAL),
  inert('remote.log.copy.disable', 'boolean', 'false', trueOrFalse, LOCAL),
  inert('remote.log.delete.on.disable', 'boolean', 'false', trueOrFalse, LOCAL),
]);
