import type { Sequence } from '../sequence.js';
import { MAX_BATCH_BYTES } from './batches.js';
import { byTopic, createTopic, placesOf, TIMEOUT_MS } from './known-topics.js';
import {
  idempotentProducer,
  type Log,
  produce,
  produceDisputed,
  produceUnacknowledged,
  produceWrongly,
} from './producing.js';
import { CONSUMER, fetch, fetchSession, LATEST, listOffsets, someLogs, WRONG_EPOCHS } from './reading.js';

/** Writes to a plain topic and a compacted one, and reads them in every way. */
export async function logs(s: Sequence): Promise<void> {
  const limit = { 'max.message.bytes': String(MAX_BATCH_BYTES) };
  const uncleaned = { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': '1.0' };
  const topics = [
    await createTopic(s, 'plain', 2, limit),
    await createTopic(s, 'compacted', 1, { ...limit, ...uncleaned }),
  ];
  const all = placesOf(topics).map((place) => ({ ...place, startOffset: 0, endOffset: 0 }));
  const producers = [await idempotentProducer(s, all), await idempotentProducer(s, all)];
  const steps = [
    ...[produce, produce, produceWrongly, produceWrongly, produceWrongly, produceUnacknowledged],
    ...[
      fetch,
      fetch,
      fetch,
      fetch,
      listOffsets,
      listOffsets,
      offsetForLeaderEpoch,
      deleteRecords,
      describeLogDirs,
    ],
  ].map((step) => () => step(s, all));
  await s.repeat(150, [...steps, ...producers, ...producers, fetchSession(s, all)]);
  await produceDisputed(s, all);
}

function offsetForLeaderEpoch(s: Sequence, all: Log[]) {
  const { mistake, asked } = someLogs(s, all, () => ({
    ...WRONG_EPOCHS,
    'an epoch that never was': { leaderEpoch: 5 },
    'no epoch': { leaderEpoch: -1 },
  }));
  const topics = byTopic(asked, ({ partition, change }) => ({
    partition,
    currentLeaderEpoch: s.pick([-1, 0]),
    leaderEpoch: 0,
    ...change,
  }));
  return s.call('OffsetForLeaderEpoch', { replicaId: CONSUMER, topics }, { mistake });
}

async function deleteRecords(s: Sequence, all: Log[]) {
  const { mistake, asked } = someLogs(s, all, ({ endOffset }) => ({
    'an offset past the end': { offset: endOffset + 100 },
    'a negative offset': { offset: -7 },
  }));
  const topics = byTopic(asked, ({ partition, endOffset, change }) => ({
    partitionIndex: partition,
    offset: s.random.chance(0.05) ? LATEST : s.random.below(endOffset / 3),
    ...change,
  }));
  const reply = await s.call('DeleteRecords', { topics, timeoutMs: TIMEOUT_MS }, { mistake });
  for (const log of all) {
    const results = reply?.topics.find(({ name }) => name === log.topic.name)?.partitions;
    const result = results?.find(({ partitionIndex }) => partitionIndex === log.partition);
    log.startOffset = Math.max(log.startOffset, result?.lowWatermark ?? 0);
  }
}

/** When deleted records leave the disk is a matter of timing, so only whole logs are measured. */
async function describeLogDirs(s: Sequence, all: Log[]) {
  const whole = all.filter(({ startOffset }) => startOffset === 0);
  if (whole.length === 0) return;
  const { mistake, asked } = someLogs(s, whole, () => ({}));
  const topics = byTopic(asked, ({ partition }) => partition);
  const asksAll = !mistake && whole.length === all.length && s.random.chance(0.5);
  await s.call('DescribeLogDirs', { topics: asksAll ? null : topics }, { mistake });
}
