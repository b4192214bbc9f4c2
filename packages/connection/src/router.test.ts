import { TailraceError, toWireError } from '@tailrace/errors';
import { sleep } from '@tailrace/platform';
import { describe, expect, test } from 'vitest';
import { clientSettings } from './client-options.js';
import { lookUpOffsets, tryOffsets } from './offsets.js';
import { Router } from './router.js';
import { scriptedCluster } from './scripted-broker.fixture.js';

const patiently = { timeoutMs: 120_000 };

async function twoBrokers(brokers = 'a:9092', handlers = () => ({})) {
  const world = scriptedCluster();
  world.metadata.shards = ['a:9092', 'b:9092'];
  world.metadata.topics = { orders: { id: 'o1', leaders: [0, 1, 0] }, users: { id: 'u1', leaders: [1] } };
  const a = await world.startBroker('a', handlers('a', world));
  const b = await world.startBroker('b', handlers('b', world));
  const router = new Router(clientSettings({ brokers, platform: world.platform }), { createTopics: true });
  return { ...world, a, b, router };
}

describe('metadata', () => {
  test('look-ups share one request, fail one by one, and fill the cache', async () => {
    const { router, run, metadata } = await twoBrokers();
    expect(router.cachedTopic('orders')).toBeUndefined();
    const results = await run(
      Promise.allSettled(['orders', 'nope', 'orders'].map((name) => router.topic(name))),
    );
    expect(results).toMatchObject([
      { value: { id: 'o1' } },
      { reason: { code: 'UNKNOWN_TOPIC' } },
      { value: { id: 'o1' } },
    ]);
    await run(router.topic('orders'));
    expect(metadata.requests).toEqual([{ topics: ['orders', 'nope'], createMissing: true }]);
    expect(router.cachedTopic('orders').partitions.map(({ leader }) => leader)).toEqual([
      'a:9092',
      'b:9092',
      'a:9092',
    ]);
  });

  test('the periodic refresh follows leaders, forgets deleted topics and creates none', async () => {
    const { router, run, metadata, simulation } = await twoBrokers();
    await run(Promise.all([router.topic('orders'), router.topic('users')]));
    metadata.topics = { users: { id: 'u1', leaders: [0] } };
    await simulation.runFor(61_000);
    expect(router.cachedTopic('orders')).toBeUndefined();
    expect(router.cachedTopic('users').partitions[0].leader).toBe('a:9092');
    expect(metadata.requests.at(-1).createMissing).toBe(false);
  });

  test.each(['kill', 'pause'])(
    'a broker learned from metadata answers after a %s of the first',
    async (fault) => {
      const { router, run, a, simulation } = await twoBrokers();
      await run(router.refreshCluster());
      a[fault]();
      expect(await simulation.run(router.refreshTopic('users'), 1000)).toMatchObject({ id: 'u1' });
    },
  );

  test('bad addresses in a list do not hide a good one', async () => {
    const { router, run } = await twoBrokers('typo:9092, a:1,b:9092');
    expect(await run(router.refreshCluster())).toMatchObject({ adminAddresses: ['admin:9190'] });
  });
});

describe('unreachable brokers', () => {
  test('with no answer ever, even patient callers soon hear of each address and cause', async () => {
    const { router, failureOf, platform } = await twoBrokers('typo:9092,a:1');
    const late = sleep(platform.clock, 2000).then(() => router.topic('users'));
    const early = router.retry(patiently, () => router.topic('orders'));
    const { error, tookMs } = await failureOf(Promise.any([early, late]));
    for (const { code, message } of error.errors) {
      expect(code).toBe('UNREACHABLE');
      expect(message).toMatch(/typo:9092, a:1.*ENOTFOUND.*ECONNREFUSED/);
    }
    expect(Math.floor(tookMs / 1000)).toBe(3);
  });

  test('a client that has been connected rides out a long restart', async () => {
    const { router, run, a, b, simulation, startBroker } = await twoBrokers();
    await run(router.refreshCluster());
    a.kill();
    b.kill();
    const lookup = router.retry(patiently, () => router.topic('orders'));
    await simulation.runFor(60_000);
    await startBroker('b');
    expect(await run(lookup)).toMatchObject({ id: 'o1' });
  });

  test('a wrongly advertised address is named with its setting, well before the deadline', async () => {
    const { router, failureOf, metadata } = await twoBrokers();
    metadata.shards = ['inside:9092'];
    const { error, tookMs } = await failureOf(
      lookUpOffsets(router, [{ topic: 'orders', partition: 0 }], patiently),
    );
    expect(error).toMatchObject({
      code: 'UNREACHABLE',
      message: expect.stringMatching(/inside:9092.*--advertise/),
    });
    expect(tookMs).toBeLessThan(10_000);
  });

  test('closing fails waiting calls and leaves no socket', async () => {
    const { router, run, b, client, simulation } = await twoBrokers();
    await run(Promise.all([router.connection('a:9092'), router.dedicatedConnection('a:9092', {})]));
    b.pause();
    const waiting = Promise.allSettled([
      router.connection('b:9092'),
      router.retry(patiently, () => router.connection('a:1')),
    ]);
    await simulation.runFor(500);
    router.close();
    expect(await simulation.run(waiting, 1)).toMatchObject([
      { reason: { code: 'CLOSED' } },
      { reason: { code: 'CLOSED' } },
    ]);
    await expect(run(router.topic('orders'))).rejects.toMatchObject({ code: 'CLOSED' });
    await simulation.runFor(100);
    expect(client.openSockets).toBe(0);
  });
});

describe('offsets', () => {
  const lookups = [0, 1, 2].map((partition) => ({ topic: 'orders', partition, timestamp: 50 + partition }));

  async function withOffsets() {
    const asked = [];
    const world = await twoBrokers('a:9092', (host, { metadata }) => ({
      offsets({ partitions }) {
        asked.push([host, ...partitions.map(({ partition }) => partition)]);
        const answer = ({ partition, timestamp }) => {
          const leads = metadata.shards[metadata.topics.orders.leaders[partition]] === `${host}:9092`;
          const failure = leads ? undefined : toWireError(new TailraceError('NOT_LEADER', 'It moved.'));
          return { failure, startOffset: partition, endOffset: 100, offsetAtTime: timestamp };
        };
        return { partitions: partitions.map(answer) };
      },
    }));
    return { ...world, asked };
  }

  test('each leader is asked once, and only what has moved is asked again', async () => {
    const { router, run, metadata, asked } = await withOffsets();
    await run(router.topic('orders'));
    metadata.topics.orders.leaders = [0, 1, 1];
    const found = await run(lookUpOffsets(router, lookups, patiently));
    expect(found).toMatchObject(
      [0, 1, 2].map((n) => ({ partition: n, startOffset: n, offsetAtTime: 50 + n })),
    );
    expect(asked.sort()).toEqual([
      ['a', 0, 2],
      ['b', 1],
      ['b', 2],
    ]);
  });

  test('one attempt gives an outcome for each partition', async () => {
    const { router, run, metadata } = await withOffsets();
    metadata.topics.orders.leaders = [0, -1];
    expect(await run(tryOffsets(router, lookups))).toMatchObject([
      { endOffset: 100 },
      { code: 'UNAVAILABLE', message: 'orders/1 has no leader: broker 7 is down.' },
      { code: 'UNKNOWN_PARTITION' },
    ]);
  });
});
