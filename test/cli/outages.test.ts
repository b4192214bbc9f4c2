import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { startController } from '../support/processes.js';
import { read, run, runJson, send, startProcesses, valuesOf } from './cluster.fixture.js';

test('producing and consuming go on without the active controller, without etcd, and without any controller', async () => {
  const { etcd, controllers, brokers, addresses, admin, reaches } = await startProcesses({
    controllerCount: 2,
  });
  const [first, second] = controllers;
  const health = async (service, { port }) => (await run(['health', service, '--port', port], {})).code;
  const sent = [];
  const roundTrip = async (prefix) => {
    sent.push(...valuesOf(prefix));
    await send(addresses, 't', valuesOf(prefix));
    expect(await read(addresses, 't')).toEqual(sent);
  };
  await runJson(['topic', 'create', 't', '--partitions', 3], { TAILRACE_ADMIN: second.address });
  expect(await health('controller', second)).toBe(0);
  const placement = async () =>
    (await admin.describeTopic('t')).partitions.map(({ leader, leaderEpoch, inSync }) => ({
      leader,
      leaderEpoch,
      inSync,
    }));
  const before = await placement();
  expect(before.map(({ inSync }) => inSync.length)).toEqual([3, 3, 3]);

  // The brokers' streams to a frozen controller stay open, and they must find its successor all the same.
  first.child.kill('SIGSTOP');
  await roundTrip('a');
  await reaches({ controller: second.address });
  await admin.createTopic({ name: 'after-takeover' });
  await send(addresses, 'after-takeover', ['x']);
  expect(await placement()).toEqual(before);
  await first.stop('SIGKILL');

  await etcd.stop();
  await eventually(async () => expect(await health('controller', second)).toBe(1));
  await roundTrip('b');

  await second.stop('SIGKILL');
  await roundTrip('c');
  expect(await health('broker', brokers[0])).toBe(0);

  await etcd.start();
  await startController({ etcd: etcd.url, port: first.port });
  await reaches({ healthy: true });
  await roundTrip('d');
}, 120_000);
