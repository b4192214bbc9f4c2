import { MAX_BATCH_BYTES } from '@tailrace/records/header';

/** A topic's settings with the defaults filled in. A limit that is off is `Infinity`. */
export interface TopicSettings {
  readonly retentionMs: number;
  readonly retentionBytes: number;
  readonly segmentMs: number;
  readonly segmentBytes: number;
  readonly maxMessageBytes: number;
  /** Absent unless the topic is compacted. */
  readonly compaction?: CompactionSettings;
}

export interface CompactionSettings {
  readonly deleteRetentionMs: number;
  readonly minLagMs: number;
  readonly maxLagMs: number;
  readonly minDirtyRatio: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** The default of `min.insync.replicas` depends on the replica count: see `minInSyncOf`. */
export const DEFAULT_TOPIC_CONFIG = {
  'retention.ms': '-1',
  'retention.bytes': '-1',
  'segment.ms': String(7 * DAY_MS),
  'segment.bytes': String(2 ** 30),
  // Room for a value of 1 MiB with its key, its headers and the batch's own fields.
  'max.message.bytes': String(2 ** 20 + 2 ** 16),
  'cleanup.policy': 'delete',
  'delete.retention.ms': String(DAY_MS),
  'min.compaction.lag.ms': '0',
  'max.compaction.lag.ms': String(7 * DAY_MS),
  'min.cleanable.dirty.ratio': '0.5',
} as const;

export const MAX_MESSAGE_BYTES_CEILING = MAX_BATCH_BYTES;

/** Reads a config that the controller has already checked and reduced to plain numbers. */
export function topicSettings(config: Readonly<Record<string, string>>): TopicSettings {
  const limit = (name: keyof typeof DEFAULT_TOPIC_CONFIG) => {
    const value = Number(config[name] ?? DEFAULT_TOPIC_CONFIG[name]);
    return value < 0 ? Infinity : value;
  };
  const cleanup = (config['cleanup.policy'] ?? DEFAULT_TOPIC_CONFIG['cleanup.policy']).split(',');
  const deletes = cleanup.includes('delete');
  return {
    retentionMs: deletes ? limit('retention.ms') : Infinity,
    retentionBytes: deletes ? limit('retention.bytes') : Infinity,
    segmentMs: limit('segment.ms'),
    segmentBytes: limit('segment.bytes'),
    maxMessageBytes: limit('max.message.bytes'),
    ...(cleanup.includes('compact') && {
      compaction: {
        deleteRetentionMs: limit('delete.retention.ms'),
        minLagMs: limit('min.compaction.lag.ms'),
        maxLagMs: limit('max.compaction.lag.ms'),
        minDirtyRatio: limit('min.cleanable.dirty.ratio'),
      },
    }),
  };
}

/** The minimum in-sync set of a partition with this many replicas, not counting any that are being added. */
export function minInSyncOf(config: Readonly<Record<string, string>>, replicaCount: number): number {
  const given = config['min.insync.replicas'];
  if (given !== undefined) return Math.min(Number(given), replicaCount);
  return replicaCount >= 3 ? 2 : 1;
}
