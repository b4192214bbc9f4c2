import { expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { read, run, runJson, send, startProcesses, valuesOf } from './cluster.fixture.js';

const WAITING = { needsRecovery: true, waitingBrokers: [1, 2, 3] };

test('recover brings back every topic and record after etcd is wiped, with brokers running or restarted', async () => {
  const { etcd, brokers, addresses, admin, env, relaunch, reaches } = await startProcesses();
  await admin.createTopic({ name: 'wide', partitions: 4, config: { 'retention.ms': '7d' } });
  await admin.createTopic({ name: 'single', replicas: 1 });
  const topics = await admin.listTopics();
  const sent = [];
  const checkAndWrite = async (prefix) => {
    await reaches({ healthy: true });
    expect(await admin.listTopics()).toEqual(topics);
    sent.push(...valuesOf(prefix));
    for (const { name } of topics) {
      await send(addresses, name, valuesOf(prefix));
      expect(await read(addresses, name)).toEqual(sent);
    }
  };
  await checkAndWrite('a');
  expect(await runJson(['cluster', 'recover'], env)).toMatchObject({ recovered: false });

  await etcd.wipe();
  await reaches(WAITING);
  expect(await run(['cluster', 'status', '--check'], env)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('tailrace cluster recover'),
  });
  expect(await run(['cluster', 'recover'], { TAILRACE_BROKERS: addresses[0] })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Recovered 2 topics with 5 partitions from brokers 1, 2, 3.'),
  });
  await checkAndWrite('b');

  await Promise.all(brokers.map((broker) => broker.stop('SIGKILL')));
  await etcd.wipe();
  const starts = [relaunch(1)];
  await reaches({ needsRecovery: true, waitingBrokers: [1] });
  expect(await run(['cluster', 'recover'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--accept-data-loss'),
  });
  expect(await run(['cluster', 'recover'], { TAILRACE_BROKERS: addresses[0] })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--admin HOST:PORT'),
  });
  starts.push(relaunch(2), relaunch(3));
  await reaches(WAITING);
  expect(await runJson(['cluster', 'recover'], env)).toMatchObject({ recovered: true, missingBrokers: [] });
  await Promise.all(starts);
  await checkAndWrite('c');
}, 120_000);

test('recover brings back what came after the snapshot that etcd was restored from', async () => {
  const { etcd, brokers, addresses, admin, env, relaunch, reaches } = await startProcesses();
  await admin.createTopic({ name: 'old', partitions: 3 });
  await send(addresses, 'old', valuesOf('a'));
  const restore = await etcd.snapshot();

  await admin.createTopic({ name: 'new', partitions: 2 });
  await admin.alterTopic('old', { config: { 'retention.ms': '1d' } });
  await brokers[0].stop();
  for (const name of ['old', 'new']) await send(addresses, name, valuesOf('b'));
  await relaunch(1);
  await reaches({ healthy: true });
  const topics = await admin.listTopics();

  await restore();
  await reaches(WAITING);
  expect(await runJson(['cluster', 'recover'], env)).toMatchObject({ recovered: true, topicCount: 2 });
  await reaches({ healthy: true });
  expect(await admin.listTopics()).toEqual(topics);
  await send(addresses, 'old', valuesOf('c'));
  expect(await read(addresses, 'old')).toEqual(['a', 'b', 'c'].flatMap((prefix) => valuesOf(prefix)));
  expect(await read(addresses, 'new')).toEqual(valuesOf('b'));
}, 120_000);

test('elect and remove lose records only when told that they may', async () => {
  const { brokers, addresses, admin, env, relaunch } = await startProcesses();
  await admin.createTopic({ name: 't', replicas: 2 });
  const state = async () => (await admin.describeTopic('t')).partitions[0];
  const becomes = (expected) => eventually(async () => expect(await state()).toMatchObject(expected));
  const [ahead, behind] = (await state()).replicas;
  await send(addresses, 't', valuesOf('a'));
  await brokers[behind - 1].stop('SIGKILL');
  await becomes({ inSync: [ahead] });
  await send(addresses, 't', valuesOf('b'));
  await brokers[ahead - 1].stop('SIGKILL');
  await relaunch(behind);

  expect(await run(['cluster', 'remove', ahead], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--accept-data-loss'),
  });
  expect((await run(['cluster', 'status'], env)).stdout).toContain('Offline: 1 partition (t/0).');
  await eventually(async () =>
    expect(await run(['cluster', 'elect', 't', 0], env)).toEqual({
      code: 0,
      stdout: expect.stringMatching(new RegExp(`\n${behind} +live +not known +\\d+ +30\n`)),
      stderr: expect.stringContaining(`bring back broker ${ahead}`),
    }),
  );
  expect(await state()).toMatchObject({ leader: null });

  const election = await runJson(['cluster', 'elect', 't', 0, '--accept-data-loss'], env);
  expect(election).toMatchObject({ elected: true, leader: behind });
  expect(await runJson(['cluster', 'remove', ahead], env)).toMatchObject({ removed: true, replacedCount: 1 });
  expect(await runJson(['cluster', 'moves', '--wait'], env)).toEqual([]);
  await eventually(async () => expect((await admin.describeCluster()).healthy).toBe(true));

  // The replacement alone now has to hold what the survivor held.
  await brokers[behind - 1].stop();
  await becomes({ leader: 6 - ahead - behind });
  expect(await read(addresses, 't')).toEqual(valuesOf('a'));
}, 120_000);
