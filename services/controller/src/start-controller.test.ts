import { randomUUID } from 'node:crypto';
import { parseAddress } from '@tailrace/platform';
import { AdminServiceDefinition, ControlServiceDefinition } from '@tailrace/rpc';
import { connectService } from '@tailrace/rpc/grpc';
import { pino } from 'pino';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { type Etcd, startEtcd } from '../../../test/support/etcd.js';
import { eventually } from '../../../test/support/eventually.js';
import { creation, registration, SETTINGS } from './cluster.fixture.js';
import { openEtcdStore, startController } from './index.js';
import { startProxy } from './store/etcd/proxy.fixture.js';

let etcd: Etcd;
let prefix: string;
beforeAll(async () => {
  etcd = await startEtcd();
});
afterAll(() => etcd?.close());
beforeEach(() => {
  prefix = `/${randomUUID()}`;
});

async function start({ url = etcd.url, ...options } = {}) {
  const store = await openEtcdStore({ endpoints: [url], prefix });
  const controller = await startController({ ...SETTINGS, store, host: '127.0.0.1', port: 0, ...options });
  onTestFinished(controller.close);
  return controller;
}

function connect(definition, ...controllers) {
  const client = connectService(
    definition,
    controllers.map(({ address }) => address),
  );
  onTestFinished(client.close);
  return client;
}

/** A broker that stays live and applies everything at once. */
async function addBroker(control) {
  const { clusterId, brokerEpoch } = await control.register(registration(1));
  const run = { clusterId, brokerId: 1, brokerEpoch, applied: undefined };
  let isFollowing = false;
  const follow = async () => {
    isFollowing = true;
    for await (const { update } of control.followMetadata({ run })) run.applied = update;
  };
  const timer = setInterval(() => {
    if (!isFollowing) follow().catch(() => (isFollowing = false));
    control.heartbeat({ run }).catch(() => {});
  }, 100);
  onTestFinished(() => clearInterval(timer));
  return { run };
}

test('a standby refuses brokers, and carries on where a stopped controller left off', async () => {
  const [active, standby] = [await start(), await start()];
  await expect(connect(ControlServiceDefinition, standby).register(registration(1))).rejects.toMatchObject({
    code: 'NOT_ACTIVE_CONTROLLER',
  });
  const control = connect(ControlServiceDefinition, standby, active);
  const run = await addBroker(control);
  await connect(AdminServiceDefinition, standby, active).createTopic(creation('t', { partitions: 10_000 }));
  const snapshot = async () => {
    for await (const { update } of control.followMetadata(run)) return { ...update, termId: '', version: 0 };
  };
  const before = await snapshot();
  await active.close();
  expect(before.partitions).toHaveLength(10_000);
  expect(JSON.stringify(await eventually(snapshot))).toBe(JSON.stringify(before));
});

test('a controller that stops cleanly leaves no lease to wait out', async () => {
  await (await start()).close();
  expect(await (await start()).control.register(registration(1))).toMatchObject({ brokerEpoch: 1 });
});

test('a controller cut off in the middle of a large topic leaves none of it, and later stands by', async () => {
  const proxy = await startProxy(etcd.url);
  const [first, second] = [await start({ url: proxy.url }), await start()];
  await addBroker(connect(ControlServiceDefinition, first, second));
  const request = creation('t', { partitions: 1000 });
  proxy.freezeAt = '"partition":500';
  const old = connect(AdminServiceDefinition, first);
  await expect(old.createTopic(request)).rejects.toMatchObject({ code: 'NOT_ACTIVE_CONTROLLER' });

  const admin = connect(AdminServiceDefinition, second);
  expect(await eventually(() => admin.describeCluster({}))).toMatchObject({
    topicCount: 0,
    partitionCount: 0,
  });
  expect(await admin.createTopic(request)).toMatchObject({ created: true });
  proxy.thaw();
  await eventually(() => expect(first.control.register(registration(2))).rejects.toThrow('on standby'));
});

test('with etcd down, starting logs why until the signal aborts', async () => {
  const down = await startEtcd();
  await down.close();
  const abort = new AbortController();
  const logger = pino({ level: 'warn' }, { write: (line) => abort.abort(new Error(line)) });
  await expect(start({ url: down.url, logger, signal: abort.signal })).rejects.toThrow(
    `etcd at ${down.url} failed`,
  );
});

test('a port in use and an impossible replica count are refused', async () => {
  const { port } = parseAddress((await start()).address);
  await expect(start({ port })).rejects.toMatchObject({ code: 'PORT_IN_USE' });
  await expect(start({ defaultReplicas: 0 })).rejects.toThrow('cannot have 0 replicas');
});
