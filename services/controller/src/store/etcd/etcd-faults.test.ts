import { nodePlatform } from '@tailrace/platform/node';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd, startEtcdMembers } from '../../../../../test/support/etcd.js';
import { eventually } from '../../../../../test/support/eventually.js';
import { registration, SETTINGS } from '../../cluster.fixture.js';
import { Controller } from '../../controller.js';
import { openEtcdStore } from './etcd-store.js';

const NEEDS_RECOVERY = { code: 'NEEDS_RECOVERY' };

async function controllerOn(...endpoints) {
  const store = await openEtcdStore({ endpoints });
  const controller = new Controller({ ...SETTINGS, store, platform: nodePlatform });
  onTestFinished(() => controller.close());
  await controller.ready;
  return controller;
}

async function oneMember() {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  return etcd;
}

test('changes go on, each made once, while the member in use is frozen or dead', async () => {
  const { members, close } = await startEtcdMembers();
  onTestFinished(close);
  const { control } = await controllerOn(...members.map((member) => member.url));
  const epochOf = async (id) => (await eventually(() => control.register(registration(id)))).brokerEpoch;
  expect(await epochOf(1)).toBe(1);
  members[0].signal('SIGSTOP');
  expect(await epochOf(2)).toBe(2);
  members[0].signal('SIGCONT');
  members[1].signal('SIGKILL');
  expect(await epochOf(3)).toBe(3);
}, 60_000);

test('a controller whose etcd is wiped does not go on from memory', async () => {
  const etcd = await oneMember();
  const { control, admin } = await controllerOn(etcd.url);
  const run = { brokerId: 1, ...(await control.register(registration(1))) };
  await etcd.wipe();
  await eventually(() => expect(control.heartbeat({ run })).rejects.toMatchObject(NEEDS_RECOVERY));
  expect(await admin.describeCluster({})).toMatchObject({ needsRecovery: true, brokers: [] });
});

test('nor does one whose etcd is restored, lease and all, from before its last change', async () => {
  const etcd = await oneMember();
  const { control } = await controllerOn(etcd.url);
  await control.register(registration(1));
  const restore = await etcd.snapshot();
  const run = { brokerId: 2, ...(await eventually(() => control.register(registration(2)))) };
  await restore();
  await eventually(() => expect(control.heartbeat({ run })).rejects.toMatchObject(NEEDS_RECOVERY));
});
