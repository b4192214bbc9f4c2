import { once } from 'node:events';
import { connect } from 'node:http2';
import type { Admin } from '@tailrace/admin';
import { parseAddress } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { TlsCredentials } from '@tailrace/platform/tls';
import { Producer } from '@tailrace/producer';
import {
  AdminServiceDefinition,
  ControlServiceDefinition,
  ListUsersRequest,
  ScramMechanism,
} from '@tailrace/rpc';
import { checkHealth } from '@tailrace/rpc/grpc';
import { DEFAULT_SERVICE_NAME, deriveCredential } from '@tailrace/security';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ADMIN_ROWS, CONTROL_ROWS } from './controller-rows.fixture.js';
import { aclsOf, PASSWORD, startControllers } from './controllers.fixture.js';

const EVERYTHING = ['all topic', 'all group', 'all cluster', 'all transactional-id'];
const METHODS = { ...AdminServiceDefinition.methods, ...ControlServiceDefinition.methods };
const names = (items) => items.map(({ name }) => name);

let cluster: Awaited<ReturnType<typeof startControllers>>;
let producers = [];
let transactions = [];
const release = new AbortController();

/** A topic, a group and an open transaction named `seen`, and the same named `secret`. Those use both topics. */
beforeAll(async () => {
  cluster = await startControllers();
  const { root } = cluster;
  await Promise.all(
    ['seen', 'secret'].map((name) => root.createTopic({ name, config: { 'retention.ms': '1d' } })),
  );
  for (const [group, topic] of [
    ['seen', 'seen'],
    ['secret', 'seen'],
    ['secret', 'secret'],
  ])
    await root.resetGroup({ group, topic, to: 'earliest', execute: true });
  producers = ['seen', 'secret'].map(
    (transactionalId) => new Producer({ ...cluster.optionsFor('root'), transactionalId }),
  );
  transactions = producers.map((producer, index) =>
    producer.transaction(async (tx) => {
      for (const topic of ['seen', 'secret'].slice(0, index + 1)) await tx.send({ topic, value: 'x' });
      await once(release.signal, 'abort');
    }),
  );
  await vi.waitFor(async () => expect(await root.openTransactions()).toHaveLength(3), { timeout: 30_000 });
});

afterAll(async () => {
  release.abort();
  await Promise.allSettled(transactions);
  await Promise.all(producers.map((producer) => producer.close()));
  await cluster?.close();
});

/** `ok`, or the error's code. */
async function attempt({ admin, control }, method, request = {}, options = {}) {
  const { requestType, responseStream } = METHODS[method];
  try {
    const answer = (admin[method] ?? control[method])(requestType.fromPartial(request), options);
    if (responseStream) for await (const _ of answer) break;
    else await answer;
    return 'ok';
  } catch (error) {
    return error.code;
  }
}

const both = (caller?) => [cluster.active, cluster.standby].map((each) => cluster.connect(each, caller));

test('every method has a row', () => {
  expect(Object.keys(ADMIN_ROWS).sort()).toEqual(Object.keys(AdminServiceDefinition.methods).sort());
  expect(Object.keys(CONTROL_ROWS).sort()).toEqual(Object.keys(ControlServiceDefinition.methods).sort());
});

describe('what a user may not describe', () => {
  let admin: Admin;
  beforeAll(async () => {
    const rights = [
      'read topic seen',
      'describe group seen',
      'describe transactional-id seen',
      'describe cluster',
    ];
    await cluster.addUser(
      'narrow',
      ...rights,
      'describe group secrets',
      'describe topic secrets',
      'describe transactional-id secrets',
    );
    admin = cluster.adminFor('narrow');
  });

  test('is left out of listings', async () => {
    expect(await admin.listTopics()).toEqual([expect.objectContaining({ name: 'seen', config: {} })]);
    expect((await admin.describeTopic('seen')).settings).toEqual({});
    expect(names(await admin.listGroups())).toEqual(['seen']);
    expect(await admin.listTransactions()).toMatchObject([{ transactionalId: 'seen' }]);
    const open = (await admin.openTransactions()).map(
      ({ topic, transactionalId }) => `${topic} ${transactionalId}`,
    );
    expect(open.sort()).toEqual(['seen null', 'seen seen']);
  });

  test('is left out of groups and transactions', async () => {
    await cluster.addUser(
      'inside',
      'read topic seen',
      'read group secret',
      'describe transactional-id secret',
    );
    const inside = cluster.adminFor('inside');
    const onlySeen = { partitions: [{ topic: 'seen' }] };
    expect(await inside.describeGroup('secret')).toMatchObject(onlySeen);
    expect(await inside.resetGroup({ group: 'secret', to: 'earliest', execute: true })).toMatchObject(
      onlySeen,
    );
    expect(await inside.describeTransaction('secret')).toMatchObject(onlySeen);
  });

  test.each(['describeTopic', 'describeGroup', 'describeTransaction'])(
    'is not revealed by %s',
    async (method) => {
      const failure = (client, name) => client[method](name).catch(({ message }) => message);
      expect(await failure(cluster.root, 'secrets')).toContain('Did you mean "secret"?');
      expect(await failure(admin, 'secrets')).not.toContain('"secret"');
      expect((await failure(admin, 'secret')).replace('secret', 'absent')).toBe(
        await failure(admin, 'absent'),
      );
    },
  );
});

test.each([
  ['its right', (user) => cluster.root.deleteAcls([{ user, resourceType: 'cluster' }]), 'NOT_AUTHORIZED'],
  ['its password', (user) => cluster.root.alterUser(user, { password: null }), 'AUTHENTICATION_FAILED'],
  ['its user', (user) => cluster.root.deleteUser(user), 'AUTHENTICATION_FAILED'],
])('a watch follows the rights, shows no access, and ends when %s goes', async (what, revoke, code) => {
  const user = what.replace(' ', '-');
  await cluster.addUser(user, 'describe cluster', 'describe topic seen');
  const stream = cluster.connect(cluster.standby, { user }).admin.watch({});
  const next = async () => (await stream.next()).value.update;
  const first = await next();
  expect(first).toMatchObject({ topics: [{ name: 'seen' }], partitions: [{}], access: undefined });

  await cluster.root.alterTopic('secret', { config: { 'segment.ms': '1d' } });
  await cluster.root.createAcls(aclsOf(user, 'describe topic secret'));
  let update = await next();
  for (; !update.snapshot; update = await next())
    expect(update).toMatchObject({ topics: [], access: undefined });
  expect([names(update.topics).sort(), update.partitions.length]).toEqual([['secret', 'seen'], 2]);

  await revoke(user);
  await expect(next()).rejects.toMatchObject({ code });
});

describe('signing in', () => {
  test('a standby lends nobody its own identity, and only a service speaks for another', async () => {
    await cluster.addUser('plain');
    const origin = { remote: 'x', certifiedName: DEFAULT_SERVICE_NAME };
    const listing = (clients, options) =>
      Promise.all(clients.map((each) => attempt(each, 'listUsers', {}, options)));
    const twice = (outcome) => [outcome, outcome];
    const [plain, service] = [both({ user: 'plain' }), both({ tls: cluster.service })];
    expect(await listing(both(), { origin })).toEqual(twice('AUTHENTICATION_FAILED'));
    expect(await listing(both(), { onBehalfOf: 'root' })).toEqual(twice('AUTHENTICATION_FAILED'));
    expect(await attempt(both()[0], 'listUsers', {}, { origin, forwarded: true })).toBe(
      'AUTHENTICATION_FAILED',
    );
    expect(await attempt(plain[0], 'listUsers', {}, { origin, forwarded: true })).toBe('NOT_AUTHORIZED');
    expect(await listing(plain, { onBehalfOf: 'root' })).toEqual(twice('NOT_AUTHORIZED'));
    expect(await attempt(service[0], 'listUsers', {}, { forwarded: true })).toBe('AUTHENTICATION_FAILED');
    for (const clients of [service, twice(cluster.active)]) {
      expect(await listing(clients, {})).toEqual(twice('ok'));
      expect(await listing(clients, { onBehalfOf: 'root' })).toEqual(twice('ok'));
      expect(await listing(clients, { onBehalfOf: 'plain' })).toEqual(twice('NOT_AUTHORIZED'));
      expect(await listing(clients, { onBehalfOf: '' })).toEqual(twice('AUTHENTICATION_FAILED'));
    }
  });

  test('a certificate is good while its user exists, and cannot be traded for a password', async () => {
    const clients = both({ tls: await cluster.certify('carol') });
    const outcomes = (method, request?) => Promise.all(clients.map((each) => attempt(each, method, request)));
    expect(await outcomes('listTopics')).toEqual(['AUTHENTICATION_FAILED', 'AUTHENTICATION_FAILED']);
    await cluster.root.createUser({ name: 'carol', password: null });
    expect(await outcomes('listTopics')).toEqual(['ok', 'ok']);
    expect(await outcomes('alterUser', { name: 'carol', password: 'p' })).toEqual([
      'NOT_AUTHORIZED',
      'NOT_AUTHORIZED',
    ]);
  });

  test('a user changes its own password, and the old one stops working at once', async () => {
    await cluster.addUser('dave');
    const old = cluster.connect(cluster.standby, { user: 'dave' });
    expect(await attempt(old, 'alterUser', { name: 'dave', removeMechanisms: [1] })).toBe('NOT_AUTHORIZED');
    expect(await attempt(old, 'alterUser', { name: 'dave', password: 'bättery:staple' })).toBe('ok');
    expect(await attempt(old, 'listTopics')).toBe('AUTHENTICATION_FAILED');
    const renewed = cluster.connect(cluster.standby, { user: 'dave', password: 'bättery:staple' });
    expect(await attempt(renewed, 'listTopics')).toBe('ok');
    expect(await cluster.adminFor('dave', 'bättery:staple').listTopics()).toEqual([]);
  });

  test('health needs none', async () => {
    const tls = { credentials: new TlsCredentials({ ca: cluster.ca }) };
    await expect(checkHealth(cluster.active.address, 30_000, tls)).resolves.toBeUndefined();
  });
});

describe('as nobody, a user without the right and one with it', () => {
  let userCount = 0;
  const rows = Object.entries(ADMIN_ROWS).flatMap(([method, rows]) =>
    rows.map(({ needs, or = [], gives = 'ok', ...row }) => {
      const allowed = [needs, ...or.map((right) => [right])].map((rights) => ({ rights, expected: gives }));
      const refused = needs.map((right) => ({
        rights: [...EVERYTHING, ...[right, ...or].map((each) => `deny ${each}`)],
        expected: 'NOT_AUTHORIZED',
      }));
      const cases = [...allowed, ...refused].map((each) => ({ ...each, user: `user${++userCount}` }));
      return { method, needs, cases, ...row };
    }),
  );
  const caller = { user: '' };
  const clients = {};

  beforeAll(async () => {
    const cases = rows.flatMap((row) => row.cases);
    const credentials = [
      await deriveCredential(PASSWORD, ScramMechanism.SCRAM_MECHANISM_SHA_256, nodePlatform),
    ];
    await Promise.all([
      ...cases.map(({ user }) => cluster.active.admin.createUser({ name: user, credentials, requestId: '' })),
      cluster.root.createAcls(cases.flatMap(({ user, rights }) => aclsOf(user, ...rights))),
    ]);
    Object.assign(clients, {
      nobody: both(),
      user: both({ user: () => caller.user }),
      service: both({ tls: cluster.service }),
    });
  });

  const outcomes = async ([active, standby], method, request?) => [
    await attempt(active, method, request),
    await attempt(standby, method, request),
  ];

  test.each(rows)('$method $request needs $needs', async ({ method, request, cases, changes }) => {
    expect(await outcomes(clients.nobody, method, request)).toEqual([
      'AUTHENTICATION_FAILED',
      'AUTHENTICATION_FAILED',
    ]);
    for (const { user, expected } of cases) {
      caller.user = user;
      expect(await outcomes(clients.user, method, request)).toEqual([expected, expected]);
      const outcome = { ok: 'made', NOT_AUTHORIZED: 'refused' }[expected] ?? 'failed';
      const line = { call: method, outcome, from: expect.stringContaining('127.0.0.1:') };
      const lines = cluster.log.filter(({ by }) => by === user);
      expect(lines).toMatchObject(changes ? [line, { ...line, via: expect.any(String) }] : []);
    }
  });

  test.each(Object.entries(CONTROL_ROWS))('%s is for services alone', async (method, gives) => {
    caller.user = 'root';
    expect(await outcomes(clients.nobody, method)).toEqual([
      'AUTHENTICATION_FAILED',
      'NOT_ACTIVE_CONTROLLER',
    ]);
    expect(await outcomes(clients.user, method)).toEqual(['NOT_AUTHORIZED', 'NOT_ACTIVE_CONTROLLER']);
    expect(await outcomes(clients.service, method)).toEqual([gives, 'NOT_ACTIVE_CONTROLLER']);
  });
});

test('neither the log nor a listing holds a secret', async () => {
  const { users } = await cluster.active.admin.listUsers({ names: ['root'] });
  expect(users[0].credentials).toEqual([1, 2].map((mechanism) => ({ mechanism, iterations: 4096 })));
  expect(JSON.stringify(cluster.log)).not.toMatch(new RegExp(`${PASSWORD}|staple|salt|storedKey|serverKey`));
});

describe('whoever is no service', () => {
  const open = async () => {
    const session = connect(`https://${cluster.active.address}`, { ca: cluster.ca });
    onTestFinished(() => session.destroy());
    await once(
      session.on('error', () => {}),
      'remoteSettings',
    );
    return session;
  };

  test('may send only small requests', async () => {
    const request = { names: ['x'.repeat(300_000)] };
    await expect(both()[0].admin.listUsers(request)).rejects.toThrow('too large');
    expect(await both({ tls: cluster.service })[0].admin.listUsers(request)).toEqual({ users: [] });
  });

  test('loses the connection that has sent the most', async () => {
    const [quiet, loud] = [await open(), await open()];
    const message = ListUsersRequest.encode({ names: ['x'.repeat(200_000)] }).finish();
    const body = Buffer.concat([Buffer.alloc(5), message]);
    body.writeUInt32BE(message.length, 1);
    const headers = {
      ':method': 'POST',
      ':path': '/tailrace.v1.AdminService/ListUsers',
      'content-type': 'application/grpc',
    };
    const send = async (mebibytes) => {
      for (
        let sentBytes = 0;
        sentBytes < mebibytes * 2 ** 20 && !loud.destroyed && !loud.closed;
        sentBytes += body.length
      )
        await new Promise((done) =>
          loud.request(headers).on('error', done).on('close', done).resume().end(body),
        );
    };
    await send(56);
    expect(loud.destroyed).toBe(false);
    await send(9);
    await vi.waitFor(() => expect(loud.destroyed).toBe(true), { timeout: 10_000 });
    expect(quiet.destroyed).toBe(false);
  });
});

// Last, since it replaces the controllers.
test('a running broker brings users, ACLs and quotas back to an empty etcd, which then keeps them', async () => {
  const { root, active, standby } = cluster;
  await root.alterQuotas([{ user: '', inBytesPerSecond: 2 ** 30 }]);
  const access = () => Promise.all([root.listUsers(), root.listAcls(), root.listQuotas()]);
  const before = await access();
  // More than one of etcd's transactions takes.
  expect(before[1].length).toBeGreaterThan(128);
  release.abort();
  await Promise.allSettled(transactions);
  await standby.close();
  await active.close();

  const place = { prefix: '/empty', port: parseAddress(active.address).port };
  const successor = await cluster.addController(place);
  expect(names((await successor.admin.listUsers({ names: [] })).users)).toEqual(['root']);
  await vi.waitFor(
    async () => expect((await successor.admin.describeCluster({})).waitingBrokerIds).toEqual([1]),
    { timeout: 30_000 },
  );
  await expect(root.listUsers()).rejects.toMatchObject({ code: 'NEEDS_RECOVERY' });
  await root.recoverCluster();
  await successor.close();
  await cluster.addController(place);
  expect(await access()).toEqual(before);
});
