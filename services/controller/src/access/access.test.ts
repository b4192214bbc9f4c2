import {
  Acl,
  AclFilter,
  AclPattern,
  AlterUserRequest,
  CreateUserRequest,
  Operation,
  ResourceType,
} from '@tailrace/rpc';
import { AccessView, DEFAULT_SERVICE_NAME } from '@tailrace/security';
import { describe, expect, test } from 'vitest';
import { registration, SimulatedCluster } from '../cluster.fixture.js';
import { StoredMetadata } from '../metadata/stored.fixture.js';
import { MAX_COUNTS } from './access-fields.js';
import { accessUpdate } from './access-records.js';
import { decideAclCreation, matching } from './acl-decisions.js';
import { decideQuotas } from './quota-decisions.js';
import { decideFirstUser, decideUserCreation, decideUserDeletion } from './user-decisions.js';

const READ = { operation: Operation.OPERATION_READ, resourceType: ResourceType.RESOURCE_TYPE_TOPIC };
const SECURITY = { serviceName: DEFAULT_SERVICE_NAME, authenticates: true };
const acl = (user, resource, more = {}) => Acl.create({ ...READ, user, resource, ...more });
const credential = (mechanism, fill = 1) => {
  const key = Buffer.alloc(32 * mechanism, fill);
  return { mechanism, iterations: 4096, salt: Buffer.from('salt'), storedKey: key, serverKey: key };
};

function accessOf({ updates }) {
  const view = new AccessView();
  for (const { access, snapshot } of updates) view.apply(access, snapshot);
  return view.snapshot();
}

async function start(options?) {
  const cluster = await SimulatedCluster.start(options);
  const call = (method, request, options?) => cluster.run(cluster.admin[method](request, options));
  const create = (name, more = {}) => call('createUser', CreateUserRequest.create({ name, ...more }));
  return { cluster, call, create };
}

test('brokers have each change when it returns, and all of it after a power cut that turns authentication on', async () => {
  const { cluster, call, create } = await start();
  const broker = await cluster.addBroker(1, { applyMs: 200 });
  const quota = { subject: { user: 'ann' }, inBytesPerSecond: 5 };
  await create('ann', { credentials: [credential(2), credential(1)] });
  expect(accessOf(broker).users).toMatchObject([
    { name: 'ann', credentials: [credential(1), credential(2)] },
  ]);
  await call('createAcls', { acls: [acl('ann', 'a\tb\n'), acl('*', 't')] });
  expect(accessOf(broker).acls).toHaveLength(2);
  await call('alterQuotas', { changes: [quota] });
  const before = accessOf(broker);
  expect(before.quotas).toEqual([quota]);
  const { decoySecret } = before;
  expect(decoySecret).toMatch(/^[\da-f]{32}$/);

  await cluster.restart({ security: SECURITY });
  expect((await cluster.snapshotFor(broker.run)).access).toEqual(before);
  expect((await cluster.admin.watch({}).next()).value.update.access).toBeUndefined();
  expect(await call('deleteUser', { name: 'ann', userId: '' })).toEqual({
    removedAclCount: 1,
    removedQuotaCount: 1,
  });
  await cluster.restart();
  expect((await cluster.snapshotFor(broker.run)).access).toEqual(
    accessUpdate({ acls: [acl('*', 't')], decoySecret }),
  );
});

test('later users leave the secret for decoys as it is', async () => {
  const { cluster, create } = await start();
  const broker = await cluster.addBroker(1);
  await create('ann');
  const { decoySecret } = accessOf(broker);
  await create('bob');
  expect(accessOf(broker).decoySecret).toBe(decoySecret);
});

test('a repeated request does no harm', async () => {
  const { call, create } = await start();
  const first = await create('ann', { requestId: 'one' });
  expect(await create('ann', { requestId: 'one' })).toEqual(first);
  await expect(create('ann', { requestId: 'two' })).rejects.toMatchObject({ code: 'USER_EXISTS' });
  expect(await create('ann', { ifNotExists: true })).toEqual({ ...first, created: false });

  const deletion = { name: 'ann', userId: first.user.id };
  await call('deleteUser', deletion);
  await call('deleteUser', deletion);
  const second = await create('ann', { requestId: 'one' });
  const acls = [acl('ann', 't')];
  expect(await call('createAcls', { acls: [...acls, ...acls] })).toEqual({ created: acls });
  expect(await call('createAcls', { acls })).toEqual({ created: [] });
  await call('deleteUser', deletion);
  expect([await call('listUsers', { names: [] }), await call('listAcls', {})]).toEqual([
    { users: [second.user] },
    { acls },
  ]);
});

test('credentials and rates are changed one at a time', async () => {
  const { call } = await start();
  const alter = (more) => call('alterUser', AlterUserRequest.create({ name: 'ann', ...more }));
  await expect(alter({})).rejects.toMatchObject({ code: 'UNKNOWN_USER' });
  const { user } = await alter({ createIfMissing: true, credentials: [credential(2)] });
  expect(await alter({ removeMechanisms: [1] })).toEqual({ user, removedMechanisms: [] });
  expect(await alter({ removeMechanisms: [2], credentials: [credential(1)] })).toMatchObject({
    user: { id: user.id, credentials: [{ mechanism: 1 }] },
    removedMechanisms: [2],
  });

  const subject = { clientId: '' };
  const after = async (rates, validateOnly = false) => {
    await call('alterQuotas', { changes: [{ subject, ...rates }], validateOnly });
    return (await call('listQuotas', {})).quotas;
  };
  expect(await after({ inBytesPerSecond: 1 }, true)).toEqual([]);
  await after({ inBytesPerSecond: 1 });
  expect(await after({ outBytesPerSecond: 2 })).toEqual([
    { subject, inBytesPerSecond: 1, outBytesPerSecond: 2 },
  ]);
  expect(await after({ inBytesPerSecond: 0, outBytesPerSecond: 0 })).toEqual([]);
});

test.each([
  ['createUser', { name: 'a b' }, "cannot be a user's name"],
  ['createUser', { name: DEFAULT_SERVICE_NAME }, 'no user can have it'],
  ['createUser', { name: 'a', password: '' }, 'A password has'],
  ['createUser', { name: 'a', password: 'p', credentials: [credential(1)] }, 'sets every mechanism'],
  ['createUser', { name: 'a', credentials: [credential(1), credential(1)] }, 'once at most'],
  ['createUser', { name: 'a', credentials: [{ ...credential(1), iterations: 1 }] }, 'iterations'],
  ['createUser', { name: 'a', credentials: [{ ...credential(1), mechanism: 2 }] }, '64 bytes'],
  ['deleteUser', { name: '*', userId: 'x' }, "cannot be a user's name"],
  ['createAcls', { acls: [acl('a', '', { prefixed: true })] }, '1 to 255'],
  ['createAcls', { acls: [acl('a', 't', { operation: 1 })] }, 'no operation 1'],
  [
    'createAcls',
    { acls: [acl('a', 't', { resourceType: ResourceType.RESOURCE_TYPE_CLUSTER })] },
    'is named "*"',
  ],
  ['createAcls', { acls: Array(1001).fill(acl('a', 't')) }, 'at most 1000'],
  ['alterQuotas', { changes: [{ subject: {} }] }, 'a user, a client id or both'],
  ['alterQuotas', { changes: [{ subject: { user: '' }, inBytesPerSecond: Number.NaN }] }, 'at least 1'],
  ['alterQuotas', { changes: Array(2).fill({ subject: { user: '' } }) }, 'one change at most'],
])('%s refuses bad request %#', async (method, request, message) => {
  const { call } = await start();
  await expect(call(method, { credentials: [], requestId: '', ...request })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringContaining(message),
  });
});

test('their numbers are limited', () => {
  const many = (count, make) => Array.from({ length: count }, (_, index) => make(`${index}`));
  const quota = (user) => ({ subject: { user }, inBytesPerSecond: 1 });
  const access = new AccessView();
  const users = many(MAX_COUNTS.users, (name) => ({ name }));
  const acls = many(MAX_COUNTS.ACLs, (name) => acl('a', name));
  access.apply(accessUpdate({ users, acls, quotas: many(MAX_COUNTS.quotas, quota) }), true);
  expect(() => decideUserCreation(access, { name: 'a' }, {})).toThrow('at most 10000 users');
  expect(() => decideAclCreation(access, [acl('a', 'a')])).toThrow('at most 50000 ACLs');
  expect(() => decideQuotas(access, { changes: [quota('a')] })).toThrow('at most 10000 quotas');
  expect(decideQuotas(access, { changes: [quota('0')] }).change).toBeDefined();
});

test.each([
  [{}, '* = ab ^ab abc ^abd'],
  [{ resource: 'ab' }, 'ab ^ab'],
  [{ resource: 'ab', pattern: AclPattern.ACL_PATTERN_LITERAL }, 'ab'],
  [{ pattern: AclPattern.ACL_PATTERN_PREFIXED }, '^ab ^abd'],
  [{ resource: 'abc', pattern: AclPattern.ACL_PATTERN_MATCH }, '* ^ab abc'],
  [{ denies: true }, '='],
  [{ user: '*' }, ''],
  [{ operation: Operation.OPERATION_ALL }, ''],
  [{ resourceType: ResourceType.RESOURCE_TYPE_GROUP }, ''],
])('the filter %j finds "%s"', (filter, expected) => {
  const acls = ['^abd', 'abc', '^ab', 'ab', '=', '*'].map((text) =>
    acl('ann', text.replace('^', ''), { prefixed: text[0] === '^', denies: text === '=' }),
  );
  const found = matching(acls, AclFilter.create(filter));
  expect(found.map(({ prefixed, resource }) => (prefixed ? '^' : '') + resource).join(' ')).toBe(expected);
});

describe('a crash', () => {
  const ann = { name: 'ann', id: 'id', credentials: [] };
  const mayRead = ({ state }, resource) =>
    state.access.allows({ kind: 'user', ...ann }, { ...READ, resource });

  test.each([0, 1, 2, 3])(
    'after %i steps of a deletion lifts no denial, and a repeat finishes it',
    async (count) => {
      const stored = await StoredMetadata.open();
      const acls = [acl('*', '*'), acl('ann', 't', { denies: true }), acl('ann', 'u')];
      stored.commit({ change: { access: accessUpdate({ users: [ann], acls }) } });
      const deletion = () => decideUserDeletion(stored.state.access, { name: 'ann', userId: 'id' });
      await stored.crashDuring(deletion(), count);
      expect(mayRead(stored, 't')).toBe(false);
      stored.commit(deletion());
      expect(stored.state.access.snapshot()).toEqual(accessUpdate({ acls: [acls[0]] }));
    },
  );

  test.each([1, 4, 5])('after %i steps leaves no first user without its rights', async (count) => {
    const stored = await StoredMetadata.open();
    await stored.crashDuring(decideFirstUser(stored.state.access, ann), count);
    stored.commit(decideFirstUser(stored.state.access, ann));
    expect([stored.state.access.acls.size, mayRead(stored, 't')]).toEqual([4, true]);
    expect(decideFirstUser(stored.state.access, { ...ann, name: 'bob' }).change).toBeUndefined();
  });
});

test.each([true, false])(
  'a controller whose authentication is %s refuses a broker that differs',
  async (isOn) => {
    const { cluster } = await start({ security: { ...SECURITY, authenticates: isOn } });
    const register = (authenticates) =>
      cluster.run(cluster.control.register(registration(1, { authenticates })));
    await expect(register(!isOn)).rejects.toThrow(
      `authentication is on at the ${isOn ? 'controller' : 'broker'}`,
    );
    expect(await register(isOn)).toMatchObject({ brokerEpoch: 1 });
  },
);

describe('a restored store', () => {
  const latest = accessUpdate({
    users: [{ name: 'new', id: 'id', credentials: [] }],
    acls: [acl('new', 't')],
  });

  /** It has the user `old`. Each witness is the version that a broker has seen, and the access that it knows. */
  async function restored(...witnesses) {
    const { cluster, call, create } = await start({ security: SECURITY });
    await create('old');
    await call('createAcls', { acls: [acl('old', 't')] });
    await call('alterQuotas', { changes: [{ subject: { user: 'old' }, inBytesPerSecond: 1 }] });
    const { clusterId } = await call('describeCluster', {});
    for (const [index, [version, access]] of witnesses.entries()) {
      const broker = registration(index + 1, { clusterId, seen: { termId: 'lost', version } });
      await cluster.run(
        cluster.control.offerRecovery({ broker, inventory: { topics: [], partitions: [], access } }),
      );
    }
    const userNames = async () => (await call('listUsers', { names: [] })).users.map(({ name }) => name);
    return { call, userNames };
  }

  test('serves its users nothing, and gives way to what running brokers know', async () => {
    const { call, userNames } = await restored([90, accessUpdate({})], [99, latest], [99, undefined]);
    await expect(call('listTopics', {}, { onBehalfOf: 'old' })).rejects.toMatchObject({
      code: 'NEEDS_RECOVERY',
    });
    await call('recoverCluster', {});
    expect([await userNames(), await call('listAcls', {}), await call('listQuotas', {})]).toEqual([
      ['new'],
      { acls: latest.acls },
      { quotas: [] },
    ]);
  });

  test.each([
    [[[99, undefined]], 'old'],
    [
      [
        [99, undefined],
        [90, latest],
      ],
      'new',
    ],
  ])('brings back older users only when told to (%#)', async (witnesses, name) => {
    const { call, userNames } = await restored(...witnesses);
    await expect(call('recoverCluster', {})).rejects.toThrow('No running broker knows the latest users');
    await call('recoverCluster', { acceptDataLoss: true });
    expect(await userNames()).toEqual([name]);
  });
});
