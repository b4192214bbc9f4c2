import { MAX_BATCH_BYTES } from '@tailrace/records/header';

/** A topic's settings with the defaults filled in. A limit that is off is `Infinity`. */
export interface TopicSettings {
  readonly retentionMs: number;
  readonly retentionBytes: number;
  readonly segmentMs: number;
  readonly segmentBytes: number;
  readonly maxMessageBytes: number;
}

/** The default of `min.insync.replicas` depends on the replica count: see `minInSyncOf`. */
export const DEFAULT_TOPIC_CONFIG = {
  'retention.ms': '-1',
  'retention.bytes': '-1',
  'segment.ms': String(7 * 24 * 60 * 60 * 1000),
  'segment.bytes': String(2 ** 30),
  // Room for a value of 1 MiB with its key, its headers and the batch's own fields.
  'max.message.bytes': String(2 ** 20 + 2 ** 16),
  'cleanup.policy': 'delete',
} as const;

export const MAX_MESSAGE_BYTES_CEILING = MAX_BATCH_BYTES;

/** Reads a config that the controller has already checked and reduced to plain numbers. */
export function topicSettings(config: Readonly<Record<string, string>>): TopicSettings {
  const limit = (name: keyof typeof DEFAULT_TOPIC_CONFIG) => {
    const value = Number(config[name] ?? DEFAULT_TOPIC_CONFIG[name]);
    return value < 0 ? Infinity : value;
  };
  return {
    retentionMs: limit('retention.ms'),
    retentionBytes: limit('retention.bytes'),
    segmentMs: limit('segment.ms'),
    segmentBytes: limit('segment.bytes'),
    maxMessageBytes: limit('max.message.bytes'),
  };
}

/** The minimum in-sync set of a partition with this many replicas, not counting any that are being added. */
export function minInSyncOf(config: Readonly<Record<string, string>>, replicaCount: number): number {
  const given = config['min.insync.replicas'];
  if (given !== undefined) return Math.min(Number(given), replicaCount);
  return replicaCount >= 3 ? 2 : 1;
}
