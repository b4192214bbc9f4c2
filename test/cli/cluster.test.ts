import { startCluster } from '@tailrace/embedded';
import { expect, test } from 'vitest';
import { TailraceProcess } from '../support/processes.js';
import { read, run, runJson, send, valuesOf } from './cluster.fixture.js';

const succeeds = (stderr) => ({ code: 0, stderr: expect.stringContaining(stderr) });

test('topics grow and move, and brokers are drained and removed, with every record kept', async () => {
  await using cluster = await startCluster({ size: 3, topics: [{ name: 't', replicas: 1 }] });
  const env = { TAILRACE_BROKERS: cluster.brokers.join() };
  const watching = new TailraceProcess(['cluster', 'watch'], { env });
  await watching.printed(/watching 3 brokers and 1 topic\n/, 'stdout');
  await send(cluster.brokers, 't', valuesOf('a'));

  expect(await run(['topic', 'delete-records', 't', 0, '--before', 10], env)).toMatchObject(
    succeeds('t/0 now starts at offset 10.'),
  );
  expect(await run(['topic', 'offsets', 't', '--time', '1h'], env)).toEqual({
    code: 0,
    stdout: expect.stringMatching(/AT TIME\n0 +10 +30 +10\n$/),
    stderr: '',
  });
  expect(await run(['topic', 'alter', 't', '--partitions', 2, '--replicas', 2], env)).toMatchObject(
    succeeds('t now has 2 replicas.'),
  );
  expect(await runJson(['topic', 'reassign', 't', 0, '3,2'], env)).toMatchObject({ replicas: [3, 2] });
  expect(await run(['cluster', 'drain', 3], env)).toMatchObject(succeeds('Broker 3 is empty.'));

  await cluster.stopBroker(3);
  expect(await run(['cluster', 'status'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\n3 +down, draining .*\nDown: broker 3\./s),
  });
  expect(await run(['cluster', 'remove', 3], env)).toMatchObject(succeeds('Removed broker 3.'));
  expect(await run(['cluster', 'rebalance'], env)).toMatchObject(succeeds('No replica is left to move.'));
  expect(await runJson(['cluster', 'status', '--check'], env)).toMatchObject({
    healthy: true,
    brokers: [{ replicaCount: 2 }, { replicaCount: 2 }],
  });
  expect(await read(cluster.brokers, 't')).toEqual(valuesOf('a').slice(10));

  await watching.printed(/t\/0: leader \d, .*broker 3: removed/s, 'stdout');
  expect((await watching.stop('SIGINT')).code).toBe(0);
}, 120_000);
