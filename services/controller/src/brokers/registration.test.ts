import { expect, test } from 'vitest';
import { registration } from '../cluster.fixture.js';
import { StoredMetadata } from '../metadata/stored.fixture.js';
import { partitionWith, topicWith } from '../partitions/partition.fixture.js';
import { decideAbandonment } from './registration.js';

const WIPED = { directoryId: 'f'.repeat(32), previousEpoch: 0 };
const ON_SHARD_1 = { replicas: [1, 2, 3].map((brokerId) => ({ brokerId, shard: 1 })) };

async function storedWith(...partitions) {
  const stored = await StoredMetadata.open();
  for (const id of [1, 2, 3]) stored.commit(stored.registration(id, { shardCount: 2 }));
  stored.commit(topicWith(...partitions.map(partitionWith)));
  return stored;
}

test.each([
  { name: 'a restarted leader gets a new epoch', after: { leader: 1, leaderEpoch: 1, inSync: [1, 2, 3] } },
  { name: 'a torn shard makes it unsure', comes: { tornShards: [1] }, after: { leader: 2, unsure: [1] } },
  { name: 'another torn shard does not', comes: { tornShards: [0] }, after: { leader: 1, unsure: [] } },
  { name: 'an old copy is unsure', comes: { previousEpoch: 0 }, after: { leader: 2, unsure: [1] } },
  {
    name: 'the only candidate leads on',
    before: { inSync: [1] },
    comes: { tornShards: [1] },
    after: { leader: 1 },
  },
  {
    name: 'an unsure leader waits for an absent candidate',
    before: { inSync: [1], eligible: [4], replicas: [1, 4].map((brokerId) => ({ brokerId, shard: 1 })) },
    comes: { tornShards: [1] },
    after: { leader: -1, eligible: [1, 4] },
  },
  {
    name: 'a wiped broker is in no set, and may have fewer shards',
    before: { inSync: [1, 2] },
    comes: { ...WIPED, shardCount: 1 },
    after: { leader: 2, inSync: [2], eligible: [], replicas: [{ shard: 0 }, { shard: 1 }, { shard: 1 }] },
  },
  {
    name: 'the last candidate cannot come back empty',
    before: { inSync: [1] },
    comes: WIPED,
    cause: /t\/0.*cluster remove 1.*cluster elect/,
  },
  { name: 'a directory cannot lose shards', comes: { shardCount: 1 }, cause: /Start it with 2 shards/ },
])('$name', async ({ before, comes, after, cause }) => {
  const stored = await storedWith({ ...ON_SHARD_1, ...before });
  const register = () => stored.commit(stored.registration(1, { shardCount: 2, ...comes }));
  if (cause) {
    const message = expect.stringMatching(cause);
    return expect(register).toThrow(expect.objectContaining({ code: 'WRONG_DATA_DIRECTORY', message }));
  }
  register();
  expect(stored.state.partitions()).toMatchObject([after]);
  expect(stored.state.partitions()[0].leaderEpoch).toBeGreaterThan(0);
});

test('a repeated registration changes nothing, in a later term too, and an overtaken one is refused', async () => {
  const stored = await storedWith({});
  const first = { runId: 'run', previousEpoch: 1 };
  const broker = stored.commit(stored.registration(1, first));
  await stored.takeOver();
  expect(stored.registration(1, first)).toEqual({ result: broker });
  stored.commit(stored.registration(1, { runId: 'run' }));
  expect(() => stored.registration(1, first)).toThrow('A later run');
});

const abandon = (stored, fields) =>
  decideAbandonment(stored.state, registration(1, { shard: 1, previousEpoch: 1, ...fields }), stored.ends);

test('an abandoned shard leaves every set, and its run cannot be added back', async () => {
  const stored = await storedWith({ ...ON_SHARD_1, inSync: [1, 2] }, { inSync: [1, 2] });
  stored.commit(abandon(stored));
  expect(stored.state.partitions()).toMatchObject([
    { leader: 2, inSync: [2], eligible: [] },
    { leader: 2, inSync: [2], eligible: [1] },
  ]);
  expect(stored.state.brokers.get(1)).toMatchObject({ live: false, stopped: true });
  expect(abandon(stored).change).toBeUndefined();
});

test.each([
  { before: { inSync: [1] }, code: 'CORRUPT_DATA' },
  { fields: { previousEpoch: 0 }, code: 'STALE_BROKER_EPOCH' },
])('abandoning a shard fails with $code', async ({ before, fields, code }) => {
  const stored = await storedWith({ ...ON_SHARD_1, ...before });
  expect(() => abandon(stored, fields)).toThrow(expect.objectContaining({ code }));
});

test('a shard can be abandoned after a run that died before it stored its epoch', async () => {
  const stored = await storedWith({ ...ON_SHARD_1, inSync: [1, 2] });
  const broker = stored.state.brokers.get(1);
  stored.commit({ change: { brokers: [{ ...broker, live: false }] } });
  stored.commit(abandon(stored, { previousEpoch: 0 }));
  expect(stored.state.partitions()).toMatchObject([{ leader: 2, inSync: [2], eligible: [] }]);
  expect(stored.state.brokers.get(1).stopped).toBe(false);
});
