import { expect, test } from 'vitest';
import { registration } from '../cluster.fixture.js';
import { isInHistory } from '../metadata/history.js';
import { StoredMetadata } from '../metadata/stored.fixture.js';
import { partitionWith, TOPIC_ID, topicWith } from '../partitions/partition.fixture.js';
import { decideRecovery } from './rebuild.js';

const OLD_CLUSTER = 'd'.repeat(32);
const OTHER_TOPIC = 'b'.repeat(32);

/** `restored` gives the store brokers 1 to 3 and the topic `t`. Without it the store has been wiped. */
async function halted({ restored = false } = {}) {
  const stored = await StoredMetadata.open();
  if (restored) {
    for (const id of [1, 2, 3]) stored.commit(stored.registration(id));
    stored.commit(topicWith(partitionWith()));
  }
  stored.commit({
    change: { cluster: { ...stored.state.cluster, behind: { sign: 'test', wiped: !restored } } },
  });
  const clusterId = restored ? stored.state.cluster.id : OLD_CLUSTER;
  const offer = (brokerId, records, { topic = {}, version = 1, seen = 50, ...fields } = {}) => ({
    broker: registration(brokerId, {
      clusterId,
      previousEpoch: 10 + brokerId,
      seen: { termId: 'lost', version: seen },
      ...fields,
    }),
    inventory: {
      partitions: records.map(partitionWith),
      topics: records.map(({ topicId: id = TOPIC_ID }) => ({
        topic: { id, name: 't', partitionCount: 1, replicaCount: 3, config: {}, ...topic },
        version,
      })),
    },
  });
  const decide = (offers, acceptDataLoss = false) => decideRecovery(stored.state, offers, acceptDataLoss);
  const recover = (offers, acceptDataLoss) => stored.commit(decide(offers, acceptDataLoss));
  const comeBack = ({ broker }) => stored.commit(stored.registration(broker.brokerId, broker));
  return { stored, offer, decide, recover, comeBack };
}

const NEWEST = { leader: 2, leaderEpoch: 4, partitionEpoch: 9, inSync: [2], eligible: [3] };

test.each([false, true])(
  'recovery (restored: %s) takes the newest records, however it is interrupted',
  async (restored) => {
    for (let operationCount = 0; operationCount < 9; operationCount++) {
      const { stored, offer, decide, recover, comeBack } = await halted({ restored });
      const topic = { config: { 'retention.ms': '5' } };
      const offers = [
        offer(1, [{}]),
        offer(2, [NEWEST]),
        offer(3, [{ partitionEpoch: 8 }], { topic, version: 7 }),
      ];
      await stored.crashDuring(decide(offers), operationCount);
      expect(recover(offers)).toMatchObject({ recovered: true, brokerIds: [1, 2, 3], topicCount: 1 });
      await stored.takeOver();

      const { state } = stored;
      expect(state.cluster.id).toBe(offers[0].broker.clusterId);
      expect(isInHistory(state.cluster, offers[0].broker.seen)).toBe(true);
      expect(state.liveBrokers()).toEqual([]);
      expect(state.topicNamed('t')).toMatchObject({ topic, partitions: [{ inSync: [2], eligible: [3] }] });
      expect(recover(offers).recovered).toBe(false);

      expect(comeBack(offers[0]).epoch).toBeGreaterThan(10_000);
      expect(state.partitions()[0].leader).toBe(2);
      comeBack(offers[2]);
      expect(state.partitions()[0]).toMatchObject({ leader: 3, unsure: [] });
      expect(state.partitions()[0].leaderEpoch).toBeGreaterThan(100_000);
    }
  },
);

test('a missing broker is named, and is unsure if recovery goes on without it', async () => {
  const { stored, offer, recover, comeBack } = await halted();
  const offers = [offer(1, [{}]), offer(3, [NEWEST])];
  expect(() => recover(offers)).toThrow(
    expect.objectContaining({ code: 'WOULD_LOSE_DATA', message: expect.stringContaining('reported: 2.') }),
  );
  expect(recover(offers, true).missingBrokerIds).toEqual([2]);
  comeBack(offer(2, [NEWEST]));
  expect(stored.state.partitions()).toMatchObject([{ leader: -1, eligible: [2, 3], unsure: [2] }]);
});

test('a partition that nobody has reported is named, and starts empty if that is accepted', async () => {
  const { stored, offer, recover } = await halted();
  const offers = [offer(1, [{ on: [1] }], { topic: { partitionCount: 2, replicaCount: 1 } })];
  expect(() => recover(offers)).toThrow('holds t/1');
  recover(offers, true);
  expect(stored.state.partitions()).toMatchObject([{ partition: 0 }, { partition: 1, inSync: [1] }]);
});

test('a broker that no longer has its replica is not eligible', async () => {
  const { stored, offer, recover } = await halted();
  recover([offer(1, []), offer(2, [{}]), offer(3, [{}])]);
  expect(stored.state.partitions()).toMatchObject([{ leader: -1, eligible: [2, 3] }]);
});

test('what a restored controller told a stale broker does not outweigh the real history', async () => {
  const { stored, offer, recover } = await halted({ restored: true });
  const stale = offer(1, [{ partitionEpoch: 20, inSync: [1], eligible: [2, 3] }]);
  stale.broker.seen = { termId: stored.state.cluster.terms[0].id, version: stored.state.cluster.version };
  recover([stale, offer(2, [NEWEST]), offer(3, [NEWEST])]);
  expect(stored.state.partitions()).toMatchObject([{ inSync: [2], eligible: [3] }]);
});

test.each([
  { name: 'deleted after the snapshot', restored: true, held: [[], [], []], ids: [] },
  { name: 'deleted while one broker was down', restored: false, held: [[{}], [], []], ids: [] },
  {
    name: 'created again',
    restored: true,
    held: [[{}], [{ topicId: OTHER_TOPIC, on: [2] }], [{}]],
    ids: [OTHER_TOPIC],
  },
])('a topic that was $name does not come back, and is not destroyed', async ({ restored, held, ids }) => {
  const { stored, offer, recover } = await halted({ restored });
  recover(
    held.map((records, index) => offer(index + 1, records, index === 1 ? { seen: 60, version: 60 } : {})),
  );
  await stored.takeOver();
  expect([[...stored.state.topics.keys()], stored.state.tombstones.size]).toEqual([ids, 0]);
});

test('recovery needs brokers, all of one cluster', async () => {
  const { offer, recover } = await halted();
  expect(() => recover([], true)).toThrow('No broker has reported');
  expect(() => recover([offer(1, []), offer(2, [], { clusterId: 'e'.repeat(32) })], true)).toThrow(
    'several clusters',
  );
});
