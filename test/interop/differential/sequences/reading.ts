import type { ResponseOf } from '@tailrace/kafka-protocol';
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import { FIRST_TIMESTAMP, TIMESTAMP_SPAN_MS } from './batches.js';
import { byTopic, type Place, TIMEOUT_MS, wrongPlaces } from './known-topics.js';
import type { Log } from './producing.js';

export const LATEST = -1;
const [EARLIEST, MAX_TIMESTAMP, EARLIEST_LOCAL, LATEST_TIERED, EARLIEST_PENDING] = [-2, -3, -4, -5, -6];
export const CONSUMER = -1;
const FIRST_SESSION_VERSION = 7;
const ROOMY_BYTES = 2 ** 20;

type Asked = Log & { readonly change?: object };

/** Some of the logs. With a mistake, the first is a wrong place or has wrong fields. */
export function someLogs(s: Sequence, all: Log[], wrongFields: (log: Log) => Record<string, object>) {
  const [first, ...others] = s.some(all) as [Log, ...Log[]];
  const changes = Object.entries(wrongFields(first)).map(([name, change]) => [name, { change }]);
  const [mistake, wrong] = s.mistake<Partial<Place>>(0.35, {
    ...wrongPlaces(s, first.topic),
    ...Object.fromEntries(changes),
  });
  return { mistake, asked: [{ ...first, ...wrong }, ...others] as Asked[] };
}

export const WRONG_EPOCHS = {
  'a future leader epoch': { currentLeaderEpoch: 5 },
  'a negative leader epoch': { currentLeaderEpoch: -5 },
};

export async function fetch(s: Sequence, all: Log[]) {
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
export function fetchSession(s: Sequence, all: Log[]) {
  const version = s.version('Fetch', FIRST_SESSION_VERSION);
  const ids = new Map<Side, number>();
  const isolationLevel = s.pick([0, 1]);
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
    const request = { maxWaitMs: 0, minBytes: 1, isolationLevel, sessionEpoch, topics, forgottenTopicsData };
    const options = { mistake, version, clientId: 'session' };
    const sent = s.send('Fetch', (side) => ({ ...request, sessionId: ids.get(side) ?? 0 }), options);
    await s.compare([sent]);
    if (mistake) return;
    epoch++;
    for (const [at, side] of s.sides.entries())
      ids.set(side, ((await sent.replies[at]) as ResponseOf<'Fetch'>).sessionId);
  };
}

export function listOffsets(s: Sequence, all: Log[]) {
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
