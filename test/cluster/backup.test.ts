// Follows "Backup and restore" in docs/operations.md, with the commands that stand on that page.
import { execFile, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { deferred } from '@tailrace/platform';
import { Producer } from '@tailrace/producer';
import { expect, test } from 'vitest';
import { read, send, startProcesses, valuesOf } from '../cli/cluster.fixture.js';
import { survey } from '../stored/survey.fixture.js';
import { eventually } from '../support/eventually.js';
import { codeBlocks, readPage, section } from '../support/pages.js';
import { LAUNCHER, startController, startDev, temporaryFolder } from '../support/processes.js';

const PAGE = readPage('docs/operations.md');
const commandsOf = (heading) => codeBlocks(section(PAGE, heading), 'sh');
const [SAVE_ETCD, SAVE_BROKER] = commandsOf('Back up');
const [RESTORE_ETCD, RESTORE_BROKER, CHECK] = commandsOf('Restore');
const [SAVE_DEV, RESTORE_DEV] = commandsOf('Back up `tailrace dev`');
const [STATUS, RECOVER] = commandsOf('Losing or restoring etcd');

const PROGRAMS = [
  `tailrace() { '${process.execPath}' '${LAUNCHER}' "$@"; }`,
  // As the page says to do before etcd 3.5.
  spawnSync('etcdutl', ['version']).status === 0 ? '' : 'etcdutl() { etcdctl "$@"; }',
];

async function sh(command, variables, cwd = variables.backup) {
  const script = [...PROGRAMS, command].join('\n');
  const env = { PATH: process.env.PATH, ...variables };
  return (await promisify(execFile)('sh', ['-euc', script], { cwd, env })).stdout;
}

const remove = (path) => rmSync(path, { recursive: true });

/** A cluster of processes, and the page's steps for it. */
async function startSite() {
  const cluster = await startProcesses();
  const { etcd, controllers, brokers, addresses, relaunch } = cluster;
  const variables = {
    backup: temporaryFolder(),
    controller: controllers[0].address,
    etcd_url: etcd.url,
    etcd_data: etcd.data,
    member: 'default',
    peer_url: etcd.peerUrl,
    members: `default=${etcd.peerUrl}`,
  };
  const run = (command) => sh(command, variables);
  const runOn = (ids, command) =>
    Promise.all(ids.map((id) => sh(command, { ...variables, id, data: brokers[id - 1].data })));
  const site = {
    addresses,
    brokers,
    etcd,
    run,
    runOn,
    /** A new client each time, as after a restore. */
    admin: () => new Admin({ brokers: addresses }),
    async stop(signal) {
      await controllers[0].stop(signal);
      await Promise.all(brokers.map((broker) => broker.stop(signal)));
    },
    async startController() {
      controllers[0] = await startController({
        etcd: etcd.url,
        port: controllers[0].port,
        defaultReplicas: 3,
      });
    },
    startBrokers: (ids = [1, 2, 3]) => Promise.all(ids.map(relaunch)),
    async start() {
      await Promise.all([site.startController(), site.startBrokers()]);
      await site.healthy();
    },
    async restoreEtcd() {
      await etcd.stop();
      remove(etcd.data);
      await run(RESTORE_ETCD);
      await etcd.start();
    },
    async restoreBrokers(ids = [1, 2, 3]) {
      for (const id of ids) remove(brokers[id - 1].data);
      await runOn(ids, RESTORE_BROKER);
    },
    healthy: () => eventually(() => run(CHECK)),
    waiting: (ids) =>
      eventually(async () => expect(await run(STATUS)).toContain(`for recovery: brokers ${ids.join(', ')}.`)),
  };
  return site;
}

/** Adds to every topic, and has a group read it all. */
async function work(brokers, prefix) {
  await using admin = new Admin({ brokers });
  const topics = (await admin.listTopics()).map(({ name }) => name);
  for (const topic of topics) await send(brokers, topic, valuesOf(prefix));
  await using producer = new Producer({ brokers, transactionalId: 'teller' });
  await producer.transaction((tx) => tx.send({ topic: 'orders', value: `${prefix} committed` }));
  await using consumer = new Consumer({ brokers, topics, group: 'billing' });
  const handled = [];
  await consumer.run(({ value }) => void handled.push(`${value}`), { untilEnd: true });
  expect(handled.sort()).toEqual([`${prefix} committed`, ...topics.flatMap(() => valuesOf(prefix))].sort());
}

async function fill(brokers) {
  await using admin = new Admin({ brokers });
  await admin.createTopic({ name: 'orders', partitions: 3, config: { 'retention.ms': '7d' } });
  await admin.createTopic({ name: 'sole', partitions: 3, replicas: 1 });
  await admin.createTopic({ name: 'doomed' });
  await admin.createUser({ name: 'billing', password: 'for-this-test' });
  await admin.createAcls([{ user: 'billing', operation: 'read', resourceType: 'topic', resource: 'orders' }]);
  await admin.alterQuotas([{ user: 'billing', inBytesPerSecond: 2 ** 20 }]);
  await work(brokers, 'a');
  return survey({ brokers });
}

/** Changes all that a restore has to undo. */
async function moveOn(brokers) {
  await using admin = new Admin({ brokers });
  await admin.deleteTopic('doomed');
  await admin.createTopic({ name: 'later' });
  await admin.alterTopic('orders', { config: { 'retention.ms': '1d' } });
  await admin.deleteUser('billing');
  await work(brokers, 'b');
}

test('a backup restores one broker, the whole cluster, and the cluster without its snapshot', async () => {
  const site = await startSite();
  const { addresses: brokers } = site;
  const saved = await fill(brokers);
  await site.stop('SIGTERM');
  await site.run(SAVE_ETCD);
  await site.runOn([1, 2, 3], SAVE_BROKER);
  await site.start();
  await moveOn(brokers);

  const latest = await survey({ brokers });
  const soleIn = ({ logs }) => logs.find(({ name }) => name === 'sole');
  const lost = soleIn(saved).replicas.findIndex(([id]) => id === 1);
  await site.brokers[0].stop('SIGKILL');
  await site.restoreBrokers([1]);
  await site.startBrokers([1]);
  await site.healthy();
  for (const field of ['offsets', 'committed', 'uncommitted'])
    soleIn(latest)[field][lost] = soleIn(saved)[field][lost];
  expect(await survey({ brokers })).toEqual(latest);

  await site.stop('SIGKILL');
  await Promise.all([site.restoreEtcd(), site.restoreBrokers()]);
  await site.start();
  expect(await survey({ brokers })).toEqual(saved);
  await work(brokers, 'c');

  await site.stop('SIGKILL');
  await Promise.all([site.etcd.wipe(), site.restoreBrokers()]);
  await site.startController();
  const starting = site.startBrokers();
  await site.waiting([1, 2, 3]);
  await site.run(RECOVER);
  await starting;
  await site.healthy();
  const metadata = { topics: saved.metadata.topics, users: [], acls: [], quotas: [] };
  expect(await survey({ brokers })).toEqual({ ...saved, metadata });
  await work(brokers, 'd');
}, 180_000);

test('brokers notice a snapshot that lacks a topic of another broker, and its transaction still ends', async () => {
  const site = await startSite();
  const { addresses: brokers } = site;
  await fill(brokers);
  await site.run(SAVE_ETCD);

  await using admin = site.admin();
  await admin.createTopic({ name: 'later', replicas: 1 });
  const [{ leader: holder }] = (await admin.describeTopic('later')).partitions;
  await using producer = new Producer({ brokers, transactionalId: 'teller', transactionTimeoutMs: 180_000 });
  const [sent, recovered] = [deferred(), deferred()];
  const transaction = producer.transaction(async (tx) => {
    sent.resolve(await tx.send({ topic: 'later', value: 'across the restore' }));
    await recovered.promise;
  });
  try {
    await sent.promise;
    const latest = await survey({ brokers });
    await site.stop('SIGKILL');
    await site.restoreEtcd();
    await site.startController();

    // If these served, their coordinators would take the topic for deleted, and drop its marker.
    const others = [1, 2, 3].filter((id) => id !== holder);
    const starting = [site.startBrokers(others)];
    await site.waiting(others);
    starting.push(site.startBrokers([holder]));
    await site.waiting([1, 2, 3]);
    await site.run(RECOVER);
    await Promise.all(starting);
    await site.healthy();
    expect(await survey({ brokers })).toEqual(latest);
  } finally {
    recovered.resolve();
  }
  await transaction;
  expect(await read(brokers, 'later')).toEqual(['across the restore']);
}, 180_000);

test('a backup restores tailrace dev', async () => {
  const [project, backup] = [temporaryFolder(), temporaryFolder()];
  const data = join(project, '.tailrace');
  let dev = await startDev({ data });
  const brokers = [dev.address];
  const whileStopped = async (command) => {
    await dev.stop();
    await sh(command, { backup }, project);
    dev = await startDev({ data, port: dev.port });
  };
  const saved = await fill(brokers);
  await whileStopped(SAVE_DEV);
  await moveOn(brokers);
  await whileStopped(RESTORE_DEV);
  expect(await survey({ brokers })).toEqual(saved);
  await work(brokers, 'c');
});
