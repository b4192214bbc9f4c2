import { expect, test } from 'vitest';
import { GroupCluster } from './groups.fixture.js';
import { heartbeat } from './membership.js';
import { withinLimits } from './overflow.js';
import { put } from './records.js';
import { GroupTable } from './state.js';

test('a group whose topics outgrow its limit keeps what it holds, can commit all of it, and is reported', async () => {
  const cluster = await GroupCluster.start({ topics: { 'log-z': 3 } });
  const a = await cluster.join('a', { topics: [], patterns: ['^log-'] });
  Object.assign(cluster.topics, { 'log-a': 30_000, 'log-b': 30_000 });
  await cluster.publish();
  await cluster.settle([a]);
  const counts = {};
  for (const { topic } of a.grants) counts[topic] = (counts[topic] ?? 0) + 1;
  expect(counts).toEqual({ 'log-a': 30_000, 'log-b': 19_997, 'log-z': 3 });
  expect(new Set(await a.commit(1))).toEqual(new Set(['ok']));
  expect(cluster.brokers[1].logged).toEqual([expect.stringContaining('no member reads 10003')]);
});

test('members times topics is held to as well', () => {
  const topics = Array.from({ length: 300 }, (_, index) => ({
    id: `${index}`,
    name: `${index}`,
    partitionCount: 2,
  }));
  const members = Array.from({ length: 2000 }, (_, index) => ({ id: `m${index}`, topics, held: [] }));
  const { subscribers, leftOutCount } = withinLimits(members);
  expect([subscribers[0].topics.length, leftOutCount]).toEqual([250, 100]);
});

test('strangers cannot add departures without end', () => {
  const table = new GroupTable();
  for (let id = 0; id < 100_000; id++) table.apply(put('departure', { group: 'g', id: `${id}` }, {}));
  const leave = { group: 'g', memberId: 'new', knownEpoch: 0, leave: true };
  expect(() => heartbeat(table, undefined, leave)).toThrow(expect.objectContaining({ code: 'UNAVAILABLE' }));
});
