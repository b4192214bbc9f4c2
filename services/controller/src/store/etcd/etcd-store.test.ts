import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Etcd3 } from 'etcd3';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { type Etcd, startEtcd } from '../../../../../test/support/etcd.js';
import { openEtcdStore } from './etcd-store.js';
import { startProxy } from './proxy.fixture.js';

const ORDINARY = { essential: false };
let etcd: Etcd;
let direct: Etcd3;
let prefix: string;
beforeAll(async () => {
  etcd = await startEtcd();
  direct = new Etcd3({ hosts: etcd.url, grpcOptions: { 'grpc.enable_http_proxy': 0 } });
});
afterAll(async () => {
  direct?.close();
  await etcd?.close();
});
beforeEach(() => {
  prefix = `/${randomUUID()}`;
});

async function open(...endpoints) {
  const store = await openEtcdStore({ endpoints, prefix });
  onTestFinished(() => store.close());
  return store;
}

function leadOnceFree(store) {
  return vi.waitUntil(() => store.tryLead().catch(() => undefined), { timeout: 20_000 });
}

test('of several that try at once, one leads', async () => {
  const stores = await Promise.all(Array.from({ length: 5 }, () => open(etcd.url)));
  const terms = await Promise.all(stores.map((store) => store.tryLead()));
  expect(terms.filter(Boolean)).toHaveLength(1);
});

test('a standby learns the address of the leader, while there is one', async () => {
  const [active, standby] = [await open(etcd.url), await open(etcd.url)];
  const term = await active.tryLead('one:1');
  await standby.tryLead('two:2');
  expect(await standby.leaderAddress()).toBe('one:1');
  await term.resign();
  expect(await standby.leaderAddress()).toBeUndefined();
});

test('a term that has lost the leader key unawares cannot write', async () => {
  const term = await (await open(etcd.url)).tryLead();
  await direct.delete().key(`${prefix}/leader`);
  await expect(term.write([{ key: 'a', value: '1' }], ORDINARY)).rejects.toMatchObject({
    code: 'NOT_ACTIVE_CONTROLLER',
  });
  expect(term.ended.aborted).toBe(true);
  expect(await (await (await open(etcd.url)).tryLead()).load()).toEqual(new Map());
});

test('a write whose reply is lost succeeds, and is applied once', async () => {
  const proxy = await startProxy(etcd.url);
  const term = await (await open(proxy.url)).tryLead();
  proxy.loseReplyTo = 'unanswered';
  await term.write([{ key: 'a', value: 'unanswered' }], ORDINARY);
  await term.write([{ key: 'b', value: 'next' }], ORDINARY);
  expect(proxy.loseReplyTo).toBeUndefined();
  const { kvs } = await direct.getAll().prefix(`${prefix}/metadata/`).exec();
  expect(kvs.map(({ version }) => version)).toEqual(['1', '1']);
});

test('a term cut off from etcd ends by its own deadline, while one in touch outlasts that', async () => {
  const inTouch = await (await open(etcd.url)).tryLead();
  prefix += '-other';
  const proxy = await startProxy(etcd.url);
  const cutOff = await (await open(proxy.url)).tryLead();
  proxy.frozen = true;
  await once(cutOff.ended, 'abort');
  expect(cutOff.ended.reason.message).toContain('has not renewed its lease');
  await leadOnceFree(await open(etcd.url));
  await expect(inTouch.write([{ key: 'a', value: '1' }], ORDINARY)).resolves.toBeUndefined();
});

test('a term ends when its lease is revoked', async () => {
  const term = await (await open(etcd.url)).tryLead();
  const { kvs } = await direct.get(`${prefix}/leader`).exec();
  await direct.leaseClient.leaseRevoke({ ID: kvs[0].lease });
  if (!term.ended.aborted) await once(term.ended, 'abort');
  expect(term.ended.reason.message).toContain('lease in etcd is gone');
});

test('a member that is down is named, then passed over', async () => {
  const down = await startEtcd();
  await down.close();
  const store = await open(down.url, etcd.url);
  await expect(store.tryLead()).rejects.toMatchObject({
    retriable: true,
    message: expect.stringContaining(down.url),
  });
  expect(await store.tryLead()).toBeDefined();
});

test.each([[[]], [['etcd']], [['ftp://127.0.0.1:1']]])('the endpoints %j are refused', async (endpoints) => {
  await expect(openEtcdStore({ endpoints })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});
