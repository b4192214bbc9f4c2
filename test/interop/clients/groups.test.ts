import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, type TestContext, test } from 'vitest';
import { LAUNCHER } from '../../support/processes.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { Application, numbersOf, PARTITIONS, ROUND_RECORDS, sorted } from './application.js';
import { CLIENTS, type Client } from './clients.js';
import { Driver } from './driver.js';
import { eventually, nameCoordinatedBy, readNatively } from './native.js';

let cluster: Tailrace;

function useCluster(options) {
  beforeAll(async () => {
    cluster = await startTailrace(options);
    return cluster.close;
  });
}

async function groupCommand(...args: string[]) {
  const command = [LAUNCHER, 'group', ...args, '--json'];
  return JSON.parse((await promisify(execFile)(process.execPath, command, { env: cluster.env })).stdout);
}

/** Creates, grows, lists and deletes a topic, with our Admin as the witness. It stands in where the client cannot. */
async function manageTopic(client: Client, driver: Driver, name: string, replicas: number) {
  const { admin } = cluster;
  const own = !client.cannotChangeTopics;
  await (own ? driver.createTopic(name, 2, replicas) : admin.createTopic({ name, partitions: 2, replicas }));
  expect(await admin.describeTopic(name)).toMatchObject({ partitionCount: 2, replicaCount: replicas });
  if (own) await expect(driver.createTopic(name, 2, replicas)).rejects.toThrow(/already.exists/i);
  await (own ? driver.growTopic(name, 5) : admin.alterTopic(name, { partitions: 5 }));
  expect(await admin.describeTopic(name)).toMatchObject({ partitionCount: 5 });
  // Clients may answer these from a cache.
  await eventually(async () => expect(await driver.countPartitions(name)).toBe(5));
  await eventually(async () => expect(await driver.listTopics()).toContain(name));
  await (own ? driver.deleteTopic(name) : admin.deleteTopic(name));
  await expect(admin.describeTopic(name)).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  await eventually(async () => expect(await driver.listTopics()).not.toContain(name));
}

/** Three members that have come to share the partitions of a new topic. */
async function startApplication(client: Client, driver: Driver, group: string) {
  await cluster.admin.createTopic({ name: client.name, partitions: PARTITIONS });
  const application = new Application(driver, client.name, group);
  await application.sendRound();
  const members = await Promise.all([application.join(), application.join(), application.join()]);
  const shares = await application.shareAmong(members);
  return { application, members, shares };
}

async function expectAllCommitted(group: string) {
  const { partitions, ...summary } = await cluster.admin.describeGroup(group);
  expect(summary).toMatchObject({ state: 'empty', lag: 0 });
  expect(partitions).toHaveLength(PARTITIONS);
  for (const { committedOffset, endOffset } of partitions) expect(committedOffset).toBe(endOffset);
}

describe.each([
  { title: 'one broker', shards: 1 },
  { title: 'one broker with two shards', shards: 2 },
])('on $title', ({ shards }) => {
  useCluster({ shards });

  test.concurrent.for(CLIENTS)(
    '$name manages topics, shares partitions, and trades its offsets with our consumer',
    async (client, context) => {
      const driver = await Driver.start(client, cluster.address, context);
      await manageTopic(client, driver, `${client.name}-managed`, 1);

      const group = `${client.name}-group`;
      const { application, members, shares } = await startApplication(client, driver, group);
      const described = await groupCommand('describe', group);
      const owned = described.members.map(({ partitions }) =>
        sorted(partitions.map((each) => each.partition)),
      );
      expect(owned.sort()).toEqual(shares.sort());

      await members[0].leave();
      await application.shareAmong(members.slice(1));
      await application.read(application.acknowledged);
      await Promise.all(members.slice(1).map((member) => member.leave()));
      await expectAllCommitted(group);

      const forUs = await application.sendRound();
      expect(await groupCommand('describe', group)).toMatchObject({ state: 'empty', lag: forUs.length });
      expect(await cluster.admin.listGroups()).toContainEqual(expect.objectContaining({ name: group }));
      expect(sorted(numbersOf(await readNatively(cluster, client.name, { group })))).toEqual(forUs);

      const forThem = await application.sendRound();
      const successor = await application.join();
      await application.read(forThem);
      await successor.leave();
      expect(sorted(numbersOf(successor.records))).toEqual(forThem);
      await expectAllCommitted(group);

      expect(sorted(numbersOf(await readNatively(cluster, client.name)))).toEqual(application.acknowledged);
      expect([...application.sendErrors, ...application.readErrors]).toEqual([]);
    },
  );
});

/** Opens once every test that enrolled has come to it or has ended, so that one kill serves them all. */
function barrier() {
  const awaited = new Set<TestContext>();
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  function enroll(test: TestContext) {
    awaited.add(test);
    const arrive = () => {
      awaited.delete(test);
      if (awaited.size === 0) open();
    };
    test.onTestFinished(arrive);
    return arrive;
  }
  return { opened, enroll };
}

describe('on three brokers', () => {
  useCluster({ size: 3 });
  const [sharing, sending] = [barrier(), barrier()];
  let killed = false;
  void sending.opened.then(async () => {
    await cluster.brokers[0].kill();
    killed = true;
  });

  test.concurrent.for(CLIENTS)(
    '$name loses nothing when a broker that leads partitions and coordinates its group is killed',
    async (client, context) => {
      const [isSharing, isSending] = [sharing.enroll(context), sending.enroll(context)];
      const [victim] = cluster.brokers;
      const driver = await Driver.start(client, cluster.address, context);
      await manageTopic(client, driver, `${client.name}-before`, 3);
      const group = await nameCoordinatedBy(victim, client.name, 'group');
      const { application, members } = await startApplication(client, driver, group);
      const { partitions } = await cluster.admin.describeTopic(client.name);
      expect(partitions.map(({ leader }) => leader)).toContain(victim.id);
      isSharing();
      await sharing.opened;

      await application.sendRound();
      isSending();
      while (!killed) await application.sendRound();
      await eventually(async () => expect(await application.sendRound()).toHaveLength(ROUND_RECORDS));
      await application.shareAmong(members);

      const stored = await readNatively(cluster, client.name);
      const storedNumbers = new Set(numbersOf(stored));
      expect(application.acknowledged.filter((number) => !storedNumbers.has(number))).toEqual([]);
      if (client.idempotentByDefault) {
        expect(application.sendErrors).toEqual([]);
        expect(sorted(numbersOf(stored))).toEqual(application.acknowledged);
      }
      await application.read([...storedNumbers]);
      await Promise.all(members.map((member) => member.leave()));
      await expectAllCommitted(group);
      expect(application.readErrors.filter((error) => !client.failoverError?.test(error))).toEqual([]);
      await manageTopic(client, driver, `${client.name}-after`, 2);
    },
  );
});
