import type { ResponseOf } from '@tailrace/kafka-protocol';
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import { FIRST_TIMESTAMP, MAX_BATCH_BYTES, TIMESTAMP_SPAN_MS } from './batches.js';
import { byTopic, createTopic, type Place, placesOf, TIMEOUT_MS, wrongPlaces } from './known-topics.js';
import {
  idempotentProducer,
  type Log,
  produce,
  produceDisputed,
  produceUnacknowledged,
  produceWrongly,
} from './producing.js';

const [LATEST, EARLIEST, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED, EARLIEST_PENDING] = [
  -1, -2, -3, -4, -5, -6,
];
const CONSUMER = -1;
const FIRST_SESSION_VERSION = 7;
const ROOMY_BYTES = 2 ** 20;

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

type Asked = Log & { readonly change?: object };

/** Some of the logs. With a mistake, the first is a wrong place or has wrong fields. */
function someLogs(s: Sequence, all: Log[], wrongFields: (log: Log) => Record<string, object>) {
  const [first, ...others] = s.some(all) as [Log, ...Log[]];
  const changes = Object.entries(wrongFields(first)).map(([name, change]) => [name, { change }]);
  const [mistake, wrong] = s.mistake<Partial<Place>>(0.35, {
    ...wrongPlaces(s, first.topic),
    ...Object.fromEntries(changes),
  });
  return { mistake, asked: [{ ...first, ...wrong }, ...others] as Asked[] };
}

const WRONG_EPOCHS = {
  'a future leader epoch': { currentLeaderEpoch: 5 },
  'a negative leader epoch': { currentLeaderEpoch: -5 },
};

async function fetch(s: Sequence, all: Log[]) {
  const { mistake, asked } = someLogs(s, all, ({ endOffset }) => ({
    ...WRONG_EPOCHS,
    'an offset past the end': { fetchOffset: endOffset + 100 },
    'a negative offset': { fetchOffset: -1 },
    'a last epoch from the future': { lastFetchedEpoch: 5 },
    'a last epoch that ended sooner': { lastFetchedEpoch: 0, fetchOffset: endOffset + 100 },
  }));
  const [sessionMistake, session] = s.mistake(mistake ? 0 : 0.1, {
    'a wish for a session': { sessionId: 0, sessionEpoch: 0 },
    'an unknown session': { sessionId: 77, sessionEpoch: 3 },
    'closing an unknown session': { sessionId: 77, sessionEpoch: -1 },
  });
  const someLimit = () => s.pick([ROOMY_BYTES, ROOMY_BYTES, ROOMY_BYTES, 0, 1, 100 + s.random.below(900)]);
  const request = {
    maxWaitMs: s.pick([0, 5]),
    minBytes: s.pick([0, 1, ROOMY_BYTES]),
    maxBytes: someLimit(),
    isolationLevel: s.pick([0, 1]),
    ...session,
    topics: byTopic(asked, ({ partition, endOffset, change }) => ({
      partition,
      fetchOffset: s.random.below(endOffset + 1),
      currentLeaderEpoch: s.pick([-1, 0]),
      lastFetchedEpoch: s.pick([-1, -1, 0]),
      partitionMaxBytes: someLimit(),
      ...change,
    })),
  };
  const limits = request.topics.flatMap(({ partitions }) => partitions.map((each) => each.partitionMaxBytes));
  const isTight = Math.min(request.maxBytes, ...limits) < ROOMY_BYTES;
  const isFresh = isTight && s.random.chance(0.6);
  const clientId = isFresh ? `fetcher${s.random.below(2 ** 30)}` : 'main';
  s.situation = isTight && !isFresh ? 'a tight fetch follows others' : undefined;
  await s.call('Fetch', request, { mistake: mistake ?? sessionMistake, clientId });
  s.situation = undefined;
}

/** Gives a step that opens a session, and then fetches in it: responses hold only the partitions that have news. */
function fetchSession(s: Sequence, all: Log[]) {
  const version = s.version('Fetch', FIRST_SESSION_VERSION);
  const ids = new Map<Side, number>();
  let epoch = 0;
  return async () => {
    const [mistake, sessionEpoch = epoch] = s.mistake(epoch > 0 ? 0.2 : 0, {
      'a wrong session epoch': epoch + 5,
    });
    const [first, ...others] = s.some(all) as [Log, ...Log[]];
    const topics = byTopic([first, ...others.slice(1)], ({ partition, endOffset }) => ({
      partition,
      fetchOffset: endOffset,
      partitionMaxBytes: ROOMY_BYTES,
    }));
    const forgottenTopicsData = byTopic(others.slice(0, epoch > 0 ? 1 : 0), ({ partition }) => partition);
    const request = { maxWaitMs: 0, minBytes: 1, sessionEpoch, topics, forgottenTopicsData };
    const options = { mistake, version, clientId: 'session' };
    const sent = s.send('Fetch', (side) => ({ ...request, sessionId: ids.get(side) ?? 0 }), options);
    await s.compare([sent]);
    if (mistake) return;
    epoch++;
    for (const [at, side] of s.sides.entries())
      ids.set(side, ((await sent.replies[at]) as ResponseOf<'Fetch'>).sessionId);
  };
}

function listOffsets(s: Sequence, all: Log[]) {
  const { mistake, asked } = someLogs(s, all, () => ({
    ...WRONG_EPOCHS,
    'an unknown special time': { timestamp: -77 },
    'a repeated partition': {},
  }));
  if (mistake === 'a repeated partition') asked.push(asked[0] as Asked);
  const someTime = () => FIRST_TIMESTAMP + s.random.below(TIMESTAMP_SPAN_MS + 5);
  const special = () =>
    s.pick([MAX_TIMESTAMP, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED, EARLIEST_PENDING]);
  const topics = byTopic(asked, ({ partition, startOffset, change }) => ({
    partitionIndex: partition,
    // Not sent. The table of differences reads it.
    startOffset,
    currentLeaderEpoch: s.pick([-1, 0]),
    timestamp: s.pick([LATEST, EARLIEST, 0, someTime(), someTime(), special()]),
    ...change,
  }));
  const request = { replicaId: CONSUMER, isolationLevel: s.pick([0, 1]), topics, timeoutMs: TIMEOUT_MS };
  return s.call('ListOffsets', request, { mistake });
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
