import { isRegExp } from 'node:util/types';
import {
  CLIENT_RULES,
  type ClientOptions,
  type ClientSettings,
  checkOptions,
  checkValue,
  clientSettings,
  is,
  MAX_DELAY_MS,
  type Rule,
  type Rules,
  SEEK_TARGET_RULE,
  SERDES_RULE,
  type SeekTarget,
} from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { MAX_BATCH_BYTES } from '@tailrace/records';
import type { FetchLimits } from '@tailrace/rpc';
import type { RecordSerdes } from '@tailrace/serde';
import type { PartitionOffset } from './errors.js';
import { GROUP_RULES, type GroupOptions, type GroupSettings, groupSettings } from './group/options.js';

export { SEEK_TARGET_RULE, type SeekTarget };

export interface TopicChoice {
  readonly topic: string;
  /** By default, all of them. */
  readonly partitions?: readonly number[] | undefined;
}

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

/** One partition, or without `partition` every partition of the topic that the consumer reads. */
export interface PartitionSelector {
  readonly topic: string;
  readonly partition?: number | undefined;
}

export interface ConsumerOptions<K = Buffer, V = Buffer> extends ClientOptions, GroupOptions {
  /** Patterns need a group, and chosen partitions rule one out. */
  readonly topics: readonly (string | RegExp | TopicChoice)[];
  /** Decodes keys and values, and gives records their types. By default they are Buffers. */
  readonly serde?: RecordSerdes<K, V> | undefined;
  /** Where each partition starts, unless `seek` or a commit has placed it. Default: `'earliest'`. */
  readonly from?: SeekTarget | undefined;
  /** What to do when retention has removed the next record: fail, or move there. Default: `'error'`. */
  readonly onOffsetLost?: 'error' | 'earliest' | 'latest' | undefined;
  /** With `'uncommitted'` it also reads the records of open and aborted transactions. Default: `'committed'`. */
  readonly isolation?: 'committed' | 'uncommitted' | undefined;
  /** A shard waits until it has this much to send, or for `maxWaitMs`. Default: 1. */
  readonly minBytes?: number | undefined;
  /** Default: 500. */
  readonly maxWaitMs?: number | undefined;
  /** The most that a shard sends at once, and that one batch holds. A larger record still arrives. Default: 4 MiB. */
  readonly maxBytes?: number | undefined;
  /** The most that a shard sends from one partition before it turns to the next. Default: 1 MiB. */
  readonly maxPartitionBytes?: number | undefined;
  /** The most records in one batch. Default: 1,000. */
  readonly maxRecords?: number | undefined;
  /** How long to keep trying a partition that cannot be reached before failing with the reason. Default: 1 minute. */
  readonly retryTimeoutMs?: number | undefined;
}

export interface ConsumerCallOptions {
  readonly signal?: AbortSignal | undefined;
}

export interface ReadOptions extends ConsumerCallOptions {
  /** Ends the loop at the readable ends that the partitions have at the call. */
  readonly untilEnd?: boolean | undefined;
}

export interface BatchesOptions extends ReadOptions {
  /** With `'auto'`, the default, a group commits what the loop has given once the application asks for more. */
  readonly commit?: 'auto' | 'manual' | undefined;
  /** Reads only these partitions, and ends when each has come to its offset, which is left out. Not in a group. */
  readonly until?: readonly PartitionOffset[] | undefined;
}

export interface CloseOptions {
  /** How long work under way may take to finish. Default: 8 seconds. */
  readonly drainMs?: number | undefined;
}

export interface ConsumerSettings extends ClientSettings {
  readonly topics: readonly TopicChoice[];
  readonly patterns: readonly RegExp[];
  readonly group: GroupSettings | undefined;
  readonly from: SeekTarget;
  readonly onOffsetLost: 'error' | 'earliest' | 'latest';
  readonly readsUncommitted: boolean;
  readonly limits: FetchLimits;
  readonly maxRecords: number;
  readonly retryTimeoutMs: number;
}

export const DEFAULT_DRAIN_MS = 8000;

const MIB = 1024 * 1024;
const naturalNumber = is.integer(0);
const POSITIONS_RULE: Rule = {
  expected: 'an array of { topic, partition, offset }',
  accepts: (value) => Array.isArray(value) && [...value].every(is.object.accepts),
};

export const CALL_RULES: Rules<ConsumerCallOptions> = { signal: is.signal };
export const READ_RULES: Rules<ReadOptions> = { ...CALL_RULES, untilEnd: is.boolean };
export const BATCHES_RULES: Rules<BatchesOptions> = {
  ...READ_RULES,
  commit: is.oneOf('auto', 'manual'),
  until: POSITIONS_RULE,
};
export const CLOSE_RULES: Rules<CloseOptions> = { drainMs: is.integer(0, MAX_DELAY_MS) };

const CHOICE_RULES: Rules<TopicChoice> = {
  topic: is.required(is.text),
  partitions: is.listOf(naturalNumber),
};

const CONSUMER_RULES: Rules<ConsumerOptions> = {
  ...CLIENT_RULES,
  ...GROUP_RULES,
  serde: SERDES_RULE,
  topics: is.required(
    is.listOf({
      ...is.either(is.text, is.object),
      expected: "a topic's name or { topic, partitions }, or a RegExp",
    }),
  ),
  from: SEEK_TARGET_RULE,
  onOffsetLost: is.oneOf('error', 'earliest', 'latest'),
  isolation: is.oneOf('committed', 'uncommitted'),
  minBytes: is.integer(0, MAX_BATCH_BYTES),
  maxWaitMs: is.integer(0, MAX_DELAY_MS),
  maxBytes: is.integer(1, MAX_BATCH_BYTES),
  maxPartitionBytes: is.integer(1, MAX_BATCH_BYTES),
  maxRecords: is.integer(1),
  retryTimeoutMs: naturalNumber,
};

export function consumerSettings(options: ConsumerOptions<unknown, unknown>): ConsumerSettings {
  checkOptions('Consumer', options, CONSUMER_RULES);
  const { minBytes = 1, maxWaitMs = 500, maxPartitionBytes = MIB } = options;
  const { maxBytes = Math.max(minBytes, 4 * MIB) } = options;
  if (minBytes > maxBytes) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `The Consumer option minBytes (${minBytes}) must not be more than maxBytes (${maxBytes}).`,
    );
  }
  const topics = topicChoices(options.topics.flatMap((item) => (isRegExp(item) ? [] : [item])));
  const patterns = options.topics.filter(isRegExp);
  return {
    ...clientSettings(options, 'consumer'),
    topics,
    patterns,
    group: groupSettings(options, topics, patterns),
    from: options.from ?? 'earliest',
    onOffsetLost: options.onOffsetLost ?? 'error',
    readsUncommitted: options.isolation === 'uncommitted',
    limits: { minBytes, maxWaitMs, maxBytes, maxPartitionBytes },
    maxRecords: options.maxRecords ?? 1000,
    retryTimeoutMs: options.retryTimeoutMs ?? 60_000,
  };
}

export function checkPositions(subject: string, positions: readonly PartitionOffset[]): void {
  checkValue(subject, positions, POSITIONS_RULE);
  for (const { partition, offset } of positions) {
    checkValue('The partition', partition, naturalNumber);
    checkValue('The offset', offset, naturalNumber);
  }
}

export function timestampOf(target: SeekTarget): number | undefined {
  return typeof target === 'object' && 'timestamp' in target ? Number(target.timestamp) : undefined;
}

function topicChoices(topics: readonly (string | TopicChoice)[]): TopicChoice[] {
  const choices = new Map<string, TopicChoice>();
  for (const item of topics) {
    const choice = typeof item === 'string' ? { topic: item } : item;
    checkOptions('Consumer topic', choice, CHOICE_RULES);
    if (choices.has(choice.topic)) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        `The Consumer option topics names ${JSON.stringify(choice.topic)} twice. List each topic once.`,
      );
    }
    choices.set(choice.topic, choice);
  }
  return [...choices.values()];
}
