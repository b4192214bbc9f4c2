import { MAX_PARTITIONS } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from '../cluster.fixture.js';
import { Layout } from '../placement/layout.fixture.js';
import { SharedWrites } from './shared-writes.js';

test('topics created together share writes, are spread evenly, and fail one by one', async () => {
  const cluster = await SimulatedCluster.start();
  const [broker] = [await cluster.addBroker(1), await cluster.addBroker(2), await cluster.addBroker(3)];
  const updatesBefore = broker.updates.length;
  const requests = [
    creation('t0'),
    creation('dry', { validateOnly: true }),
    creation('huge', { partitions: MAX_PARTITIONS }),
    ...Array.from({ length: 300 }, (_, index) => creation(`t${index}`)),
  ];
  const outcomes = await cluster.run(
    Promise.allSettled(requests.map((each) => cluster.admin.createTopic(each))),
  );
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['INVALID_ARGUMENT', 'TOPIC_EXISTS']);
  expect(broker.updates.length - updatesBefore).toBeLessThan(10);

  const loads = async () =>
    (await cluster.admin.describeCluster({})).brokers.map((each) => each.replicaCount);
  expect(await loads()).toEqual([100, 100, 100]);
  await cluster.restart();
  expect(await loads()).toEqual([100, 100, 100]);
});

test('an aborted decision is not made, and a failed write fails all that shared it', async () => {
  const failure = new Error('The write failed.');
  const writer = {
    async submit(decide) {
      await Promise.resolve();
      decide(new Layout(1).state);
      throw failure;
    },
  };
  const writes = new SharedWrites(writer, { essential: true });
  const made = [];
  const submit = (key, signal = new AbortController().signal) =>
    writes.submit(key, () => ({ result: made.push(key) }), { signal }).catch((error) => error);
  const outcomes = await Promise.all([submit('a'), submit('b', AbortSignal.abort('gone')), submit('c')]);
  expect(outcomes).toEqual([failure, 'gone', failure]);
  expect(made).toEqual(['a', 'c']);
});
