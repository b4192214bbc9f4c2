import { expect, test, vi } from 'vitest';
import { decideRegistration } from '../brokers/registration.js';
import { creation, registration } from '../cluster.fixture.js';
import { ReplicaEnds } from '../partitions/replica-ends.js';
import { decideCreation, decideDeletion, newTopic } from '../topics/topic-decisions.js';
import { isInHistory } from './history.js';
import { applied } from './stored.fixture.js';
import { loadState, operationsOf } from './stored-records.js';

const register = (state) =>
  decideRegistration(state, registration(1, { previousEpoch: state.cluster.lastBrokerEpoch }), {
    ends: new ReplicaEnds(),
  });
const create = (state) => decideCreation(state, newTopic(creation('t', { partitions: 3 }), 'id', 1));
const remove = (state) => decideDeletion(state, { name: 't', topicId: '' });

/** Loading the same entries starts the same term. */
const load = (entries, pause = async () => {}) => loadState(new Map(entries), `term ${entries.size}`, pause);

async function operationsFor(entries, decide) {
  const { state } = await load(entries);
  const { change } = decide(state);
  return operationsOf(state.clusterAfter(change), change);
}

async function storeAfter(...decisions) {
  let entries = new Map();
  for (const decide of decisions) entries = applied(entries, await operationsFor(entries, decide));
  return entries;
}

/** What a new controller finds, and leaves in the store, after a crash at each point of a change. */
async function crashesDuring(entries, decide) {
  const operations = await operationsFor(entries, decide);
  return Promise.all(
    operations.map(async (_, index) => {
      const left = applied(entries, operations.slice(0, index + 1));
      const { state, repairs } = await load(left);
      return { state, keys: [...applied(left, repairs).keys()].sort().join(' ') };
    }),
  );
}

const WITH_TOPIC =
  'brokers/1 cluster partitions/id/0 partitions/id/1 partitions/id/2 registrations/1 topics/id';

test('a creation that is cut short leaves no trace', async () => {
  const outcomes = await crashesDuring(await storeAfter(register), create);
  expect(outcomes.map(({ state, keys }) => [state.partitionCount, keys])).toEqual([
    ...new Array(3).fill([0, 'brokers/1 cluster registrations/1']),
    ...new Array(2).fill([3, WITH_TOPIC]),
  ]);
});

test('a deletion that is cut short leaves only the tombstone', async () => {
  const outcomes = await crashesDuring(await storeAfter(register, create), remove);
  expect(outcomes.map(({ state, keys }) => [state.partitionCount, keys])).toEqual([
    ...new Array(6).fill([0, 'brokers/1 cluster registrations/1 tombstones/id']),
  ]);
});

test('a registration that is cut short reuses no epoch, and resumes no leadership', async () => {
  const outcomes = await crashesDuring(await storeAfter(register, create), register);
  for (const { state } of outcomes) expect(state.cluster.lastBrokerEpoch).toBe(state.brokers.get(1).epoch);
  const registered = outcomes.filter(({ state }) => state.brokers.get(1).epoch === 2);
  expect(registered.map(({ state }) => state.partitions().map((each) => each.leaderEpoch))).toEqual([
    [1, 1, 1],
    [1, 1, 1],
  ]);
});

test('a backup made during a change does not claim to hold its version', async () => {
  const entries = await storeAfter(register);
  const { version, terms } = (await load(entries)).state.cluster;
  const published = { termId: terms.at(-1).id, version: version + 1 };
  const outcomes = await crashesDuring(entries, create);
  expect(outcomes.map(({ state }) => isInHistory(state.cluster, published))).toEqual([
    false,
    false,
    false,
    false,
    true,
  ]);
});

test.each([
  { key: 'cluster', value: undefined, code: 'CORRUPT_DATA' },
  { key: 'partitions/id/1', value: undefined, code: 'CORRUPT_DATA' },
  { key: 'topics/id', value: '{"', code: 'CORRUPT_DATA' },
  { key: 'topics/id', value: '[]', code: 'CORRUPT_DATA' },
  { key: 'brokers/1', value: '[2,{}]', code: 'UNSUPPORTED_VERSION' },
])('$key holding $value is reported', async ({ key, value, code }) => {
  const entries = applied(await storeAfter(register, create), [{ key, value }]);
  await expect(load(entries)).rejects.toMatchObject({ code, message: expect.stringContaining(key) });
});

test('loading a large topic lets other work run', async () => {
  const createLarge = (state) =>
    decideCreation(state, newTopic(creation('t', { partitions: 10_000 }), 'id', 1));
  const pause = vi.fn();
  await load(await storeAfter(register, createLarge), pause);
  expect(pause).toHaveBeenCalledTimes(2);
});
