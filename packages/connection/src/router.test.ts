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
    // Both brokers are asked, since the first lacks a topic.
    expect(metadata.requests).toEqual(Array(2).fill({ topics: ['orders', 'nope'], createMissing: true }));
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

describe('stale brokers', () => {
  /** Broker a, the only one that the client is told of, hears of no change from here on. */
  async function withStaleBroker() {
    const world = await twoBrokers();
    world.views.a = world.snapshot();
    return world;
  }

  test('routes, partition counts and new topics never go back, even when only a stale broker answers', async () => {
    const { router, run, metadata, b } = await withStaleBroker();
    metadata.topics = {
      orders: { id: 'o1', leaders: [1, 1, 1, 1], epoch: 1 },
      fresh: { id: 'f1', leaders: [1] },
    };
    expect(await run(router.topic('fresh'))).toMatchObject({ id: 'f1' });
    for (let round = 0; round < 6; round++) {
      if (round === 3) b.kill();
      const [orders, fresh] = await run(
        Promise.all([router.refreshTopic('orders'), router.refreshTopic('fresh')]),
      );
      expect(orders.partitions).toMatchObject(Array(4).fill({ leader: 'b:9092', leaderEpoch: 1 }));
      expect(fresh.id).toBe('f1');
    }
  });

  test('a deleted topic does not come back', async () => {
    const { router, run, metadata, simulation, b } = await withStaleBroker();
    await run(router.topic('users'));
    delete metadata.topics.users;
    await simulation.runFor(11_000);
    b.kill();
    await expect(run(router.topic('users'))).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  });

  test('a broker of another cluster is passed over, and named when it is the only one', async () => {
    const { router, run, views, snapshot } = await twoBrokers();
    await run(router.topic('users'));
    views.a = { ...snapshot(), clusterId: 'c2', version: 99, topics: {} };
    for (let round = 0; round < 2; round++)
      expect(await run(router.refreshTopic('users'))).toMatchObject({ id: 'u1' });
    views.b = views.a;
    await expect(run(router.refreshTopic('users'))).rejects.toMatchObject({
      code: 'WRONG_CLUSTER',
      message: expect.stringMatching(/cluster c2.*cluster c1/),
    });
  });
});

describe('unreachable brokers', () => {
  test('a silent broker does not hide one that comes back', async () => {
    const { router, run, a, b, simulation, startBroker } = await twoBrokers();
    await run(router.refreshCluster());
    a.pause();
    b.kill();
    const lookup = router.topic('orders');
    await simulation.runFor(2000);
    await startBroker('b');
    expect(await simulation.run(lookup, 1000)).toMatchObject({ id: 'o1' });
  });

  test('the connection to a broker that is down is kept for as long as it leads', async () => {
    const { router, run, metadata, simulation } = await twoBrokers();
    await run(router.topic('users'));
    const connection = await run(router.connection('b:9092'));
    metadata.shards = ['a:9092'];
    await run(router.refreshCluster());
    expect(connection.isOpen).toBe(true);
    metadata.topics.users = { id: 'u1', leaders: [0], epoch: 1 };
    await simulation.runFor(6000);
    expect(connection.isOpen).toBe(false);
  });

  test('a leader that is listed as down is waited for, and its address is not blamed', async () => {
    const { router, failureOf, metadata, b } = await twoBrokers();
    b.kill();
    metadata.down = ['b:9092'];
    const { error, tookMs } = await failureOf(
      lookUpOffsets(router, [{ topic: 'users', partition: 0 }], patiently),
    );
    expect(error.message).toMatch(/ECONNREFUSED/);
    expect(error.message).not.toMatch(/advertise/);
    expect(tookMs).toBeGreaterThanOrEqual(patiently.timeoutMs);
  });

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

  test.each([
    ['--advertise', false],
    ['--external-advertise', true],
  ])('a wrongly advertised address is named with %s, well before the deadline', async (setting, external) => {
    const { router, failureOf, metadata } = await twoBrokers();
    metadata.external = external;
    metadata.shards = ['inside:9092'];
    const { error, tookMs } = await failureOf(
      lookUpOffsets(router, [{ topic: 'orders', partition: 0 }], patiently),
    );
    expect(error).toMatchObject({
      code: 'UNREACHABLE',
      message: expect.stringMatching(`inside:9092.*${setting} `),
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
          return { failure, startOffset: partition, endOffset: 100, offsetAtTime: timestamp, replicas: [] };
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

  test('a silent leader is given up on once it has been replaced', async () => {
    const { router, run, metadata, a, simulation } = await withOffsets();
    await run(lookUpOffsets(router, lookups, patiently));
    a.pause();
    const found = lookUpOffsets(router, lookups, patiently);
    await simulation.runFor(3000);
    metadata.topics.orders = { id: 'o1', leaders: [1, 1, 1], epoch: 1 };
    expect(await simulation.run(found, 1000)).toHaveLength(3);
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
