import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { startCluster } from '@tailrace/embedded';
import { expect, test } from 'vitest';
import { write } from '../consumer/topics.fixture.js';
import { TailraceProcess, temporaryFolder } from '../support/processes.js';
import { read, run } from './cluster.fixture.js';

const HOSTILE = 'a\u001b[2J\u009b\nb';

test('log verify finds damage on a sole replica, dump shows the rest, and repair lets readers pass it', async () => {
  const dataDirectory = temporaryFolder();
  const path = join(dataDirectory, 'broker-1');
  await using cluster = await startCluster({
    dataDirectory,
    topics: ['orders'],
    storage: SMALL_STORAGE_LIMITS,
  });
  await write(cluster, 'orders', [[{ value: HOSTILE }], [{ value: 'doomed' }], [{ value: 'last' }]]);
  expect(await run(['log', 'verify', path])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is using'),
  });
  await cluster.stopBroker(1);
  const file = join(
    path,
    readdirSync(path, { recursive: true }).find((name) => name.endsWith('0.log')),
  );
  writeFileSync(file, readFileSync(file, 'latin1').replace('doomed', 'DOOMED'), 'latin1');

  const verified = await run(['log', 'verify', path, '--json']);
  expect(verified.code).toBe(1);
  expect(JSON.parse(verified.stdout)).toMatchObject({
    status: 'fault',
    file,
    topic: 'orders',
    startOffset: 1,
    endOffset: 2,
  });

  const unread = new TailraceProcess(['log', 'verify', path]);
  unread.child.stdout.destroy();
  expect(await unread.exited, 'a closed pipe does not hide the verdict').toMatchObject({ code: 1 });

  const dumped = await run(['log', 'dump', path, '--records', '--topic', 'orders']);
  expect(dumped.stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(/^orders\/0 0 batch records=1 /),
    expect.stringContaining('"value":"a\\u001b[2J\\u009b\\nb"'),
    expect.stringMatching(/^fault orders\/0: .*checksum/),
    expect.stringMatching(/^orders\/0 2 batch /),
    expect.stringContaining('"value":"last"'),
  ]);

  const repaired = await run(['log', 'repair', path, '--accept-data-loss']);
  expect(repaired).toMatchObject({ code: 0, stdout: expect.stringContaining('Offset 1 is lost') });
  await cluster.startBroker(1);
  expect(await read(cluster.brokers, 'orders')).toEqual([HOSTILE, 'last']);
});
