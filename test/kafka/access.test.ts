import { pbkdf2Sync } from 'node:crypto';
import { Admin } from '@tailrace/admin';
import { startCluster } from '@tailrace/embedded';
import { kafkaErrorName } from '@tailrace/kafka-protocol';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { failure } from './admin.fixture.js';
import { wildRequests } from './wild-requests.fixture.js';
import { WireClient } from './wire-client.fixture.js';

const ANY = 1;
const [TOPIC, GROUP, CLUSTER, DELEGATION_TOKEN] = [2, 3, 4, 6];
const [MATCH, LITERAL, PREFIXED] = [2, 3, 4];
const [READ, WRITE, ALTER, CREATE_TOKENS] = [3, 4, 7, 13];
const [DENY, ALLOW] = [2, 3];
const [SHA_256, SHA_512] = [1, 2];

const cluster = await startCluster({ security: { user: 'root', password: 'secret' }, shards: 1 });
const admin = new Admin(cluster.clientOptions);
const connectAs = async (user) =>
  WireClient.connect(cluster.brokers[0], 'test', await cluster.issueCertificate(user));
const kafka = await connectAs('root');

afterAll(async () => {
  await Promise.all([kafka.close(), admin.close()]);
  await cluster.close();
});

const errorsOf = (entries) => entries.map(({ errorCode }) => kafkaErrorName(errorCode));

describe('ACLs', () => {
  const aclOf = (user, more = {}) => ({
    resourceType: TOPIC,
    resourceName: 'orders',
    patternType: LITERAL,
    principal: `User:${user}`,
    host: '*',
    operation: READ,
    permissionType: ALLOW,
    ...more,
  });
  const filterOf = (user, more = {}) => ({
    resourceTypeFilter: ANY,
    patternTypeFilter: ANY,
    principalFilter: `User:${user}`,
    operation: ANY,
    permissionType: ANY,
    ...more,
  });
  const create = async (...creations) => (await kafka.call('CreateAcls', { creations })).results;
  const remove = async (...filters) => (await kafka.call('DeleteAcls', { filters })).filterResults;
  async function found(filter) {
    const { errorCode, resources } = await kafka.call('DescribeAcls', filter);
    expect(errorCode).toBe(0);
    return resources.flatMap(({ acls, ...resource }) => acls.map((acl) => ({ ...resource, ...acl })));
  }
  const ON_CLUSTER = { resourceType: CLUSTER, resourceName: 'kafka-cluster' };

  test('are the same ones that our client sees', async () => {
    const denial = aclOf('ann', { resourceType: GROUP, patternType: PREFIXED, permissionType: DENY });
    const onCluster = aclOf('ann', { ...ON_CLUSTER, operation: ALTER });
    expect(errorsOf(await create(denial, onCluster, denial))).toEqual(['NONE', 'NONE', 'NONE']);
    expect(await admin.listAcls({ user: 'ann' })).toMatchObject([
      { resourceType: 'group', resource: 'orders', prefixed: true, operation: 'read', denies: true },
      { resourceType: 'cluster', resource: '*', prefixed: false, operation: 'alter', denies: false },
    ]);
    expect(await found(filterOf('ann'))).toEqual([denial, onCluster]);
  });

  test("are found and removed by Kafka's filters, to which the cluster is not named *", async () => {
    const acls = [
      aclOf('bob', { resourceName: '*' }),
      aclOf('bob', { resourceName: 'kafka-cluster' }),
      aclOf('bob', { resourceName: 'ord', patternType: PREFIXED }),
      aclOf('bob'),
      aclOf('bob', { operation: WRITE, permissionType: DENY }),
      aclOf('bob', ON_CLUSTER),
    ];
    const [every, namesake, prefix, named, denial, onCluster] = acls;
    await create(...acls);
    for (const [more, expected] of [
      [{ resourceNameFilter: '*' }, [every]],
      [{ resourceNameFilter: 'kafka-cluster' }, [namesake, onCluster]],
      [{ resourceNameFilter: 'orders', patternTypeFilter: MATCH }, [every, prefix, named, denial]],
      [{ patternTypeFilter: PREFIXED }, [prefix]],
      [{ resourceTypeFilter: CLUSTER, hostFilter: '*' }, [onCluster]],
      [{ operation: WRITE }, [denial]],
      [{ permissionType: DENY }, [denial]],
    ])
      expect(await found(filterOf('bob', more)), JSON.stringify(more)).toEqual(expected);

    const removals = await remove(
      filterOf('bob', { resourceNameFilter: '*' }),
      filterOf('bob', { hostFilter: '10.0.0.1' }),
      filterOf('bob', { resourceNameFilter: 'orders' }),
    );
    expect(removals).toMatchObject([
      { errorCode: 0, matchingAcls: [every] },
      { ...failure('INVALID_REQUEST', 'every host'), matchingAcls: [] },
      { errorCode: 0, matchingAcls: [named, denial] },
    ]);
    expect(await found(filterOf('bob'))).toEqual([namesake, prefix, onCluster]);
  });

  test('that we cannot express are refused, each with its reason', async () => {
    const refused = [
      [{ host: '10.0.0.1' }, '10.0.0.1'],
      [{ principal: 'Group:cat' }, 'Group:cat'],
      [{ principal: 'User:CN=cat,O=x' }, 'CN=cat,O=x'],
      [{ resourceName: '' }, '1 to 255'],
      [{ resourceType: DELEGATION_TOKEN }, 'resource type 6'],
      [{ resourceType: ANY }, 'resource type 1'],
      [{ resourceType: CLUSTER, resourceName: '*' }, 'kafka-cluster'],
      [{ ...ON_CLUSTER, patternType: PREFIXED }, 'prefix'],
      [{ patternType: MATCH }, 'pattern type 2'],
      [{ operation: CREATE_TOKENS }, 'operation 13'],
      [{ permissionType: ANY }, 'permission type 1'],
    ];
    expect(await create(...refused.map(([more]) => aclOf('cat', more)), aclOf('cat'))).toEqual([
      ...refused.map(([, reason]) => failure('INVALID_REQUEST', reason)),
      { errorCode: 0, errorMessage: null },
    ]);
    expect(await found(filterOf('cat'))).toEqual([aclOf('cat')]);
  });

  test('that allow are not created when one beside them that denies is refused', async () => {
    expect(await create(aclOf('dan'), aclOf('dan', { host: '10.0.0.1', permissionType: DENY }))).toEqual([
      failure('INVALID_REQUEST', 'denies was refused'),
      failure('INVALID_REQUEST', 'every host'),
    ]);
    expect(await found(filterOf('dan'))).toEqual([]);
  });
});

describe('SCRAM credentials', () => {
  const salt = Buffer.from('a salt of some length');
  const upsertion = (name, more = {}) => ({
    name,
    mechanism: SHA_256,
    iterations: 5000,
    salt,
    saltedPassword: pbkdf2Sync('open', salt, 5000, 32, 'sha256'),
    ...more,
  });
  const alter = async (request) =>
    (await kafka.call('AlterUserScramCredentials', { deletions: [], upsertions: [], ...request })).results;
  const described = async (...names) =>
    (await kafka.call('DescribeUserScramCredentials', { users: names.map((name) => ({ name })) })).results;

  test('make a user who can sign in until they are deleted', async () => {
    expect(await alter({ upsertions: [upsertion('eve')] })).toMatchObject([{ user: 'eve', errorCode: 0 }]);
    expect(await described()).toContainEqual(
      expect.objectContaining({ user: 'eve', credentialInfos: [{ mechanism: SHA_256, iterations: 5000 }] }),
    );
    const signIn = async () => {
      await using own = new Admin({ ...cluster.clientOptions, auth: { user: 'eve', password: 'open' } });
      return await own.listTopics();
    };
    expect(await signIn()).toEqual([]);

    const deletion = (mechanism) => alter({ deletions: [{ name: 'eve', mechanism }] });
    expect(await deletion(SHA_512)).toMatchObject([failure('RESOURCE_NOT_FOUND')]);
    expect(errorsOf(await deletion(SHA_256))).toEqual(['NONE']);
    await expect(signIn()).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
    expect((await described()).map(({ user }) => user)).toEqual(['root']);
    expect(errorsOf(await described('eve', 'root', 'root'))).toEqual([
      'RESOURCE_NOT_FOUND',
      'DUPLICATE_RESOURCE',
    ]);
  });

  test("are refused with Kafka's codes, and make no user then", async () => {
    const before = await admin.listUsers();
    const results = await alter({
      deletions: [{ name: 'unknown', mechanism: SHA_256 }],
      upsertions: [
        upsertion('twice'),
        upsertion('twice'),
        upsertion('other', { mechanism: 3 }),
        upsertion('few', { iterations: -1 }),
        upsertion('short', { mechanism: SHA_512 }),
        upsertion('tailrace-service'),
      ],
    });
    expect(errorsOf(results)).toEqual([
      'RESOURCE_NOT_FOUND',
      'DUPLICATE_RESOURCE',
      'UNSUPPORTED_SASL_MECHANISM',
      ...Array(3).fill('UNACCEPTABLE_CREDENTIAL'),
    ]);
    expect(await admin.listUsers()).toEqual(before);
  });
});

describe('quotas', () => {
  const entityOf = (names) =>
    Object.entries(names).map(([entityType, entityName]) => ({ entityType, entityName }));
  const IN = { key: 'producer_byte_rate', value: 1e9 };
  const OUT = { key: 'consumer_byte_rate', value: 2e9 };
  const entry = (names, ...ops) => ({ entity: entityOf(names), ops });
  const alter = async (entries, validateOnly = false) =>
    (await kafka.call('AlterClientQuotas', { entries, validateOnly })).entries;
  const described = async (components, strict = false) =>
    (await kafka.call('DescribeClientQuotas', { components, strict })).entries;

  test('are set, found and removed one rate at a time', async () => {
    const subjects = [
      { 'client-id': 'app' },
      { user: null },
      { user: 'fay' },
      { user: 'fay', 'client-id': null },
    ];
    const [ofClient, ofEach, ofUser, ofPair] = subjects.map((names) => ({
      entity: entityOf(names),
      values: [IN, OUT],
    }));
    const entries = subjects.map((names) => entry(names, IN, OUT));
    expect(errorsOf(await alter(entries, true))).toEqual(Array(4).fill('NONE'));
    expect(await described([])).toEqual([]);
    await alter(entries);
    expect(await admin.listQuotas()).toContainEqual({
      user: 'fay',
      inBytesPerSecond: 1e9,
      outBytesPerSecond: 2e9,
    });

    const user = (matchType, match = null) => [{ entityType: 'user', matchType, match }];
    expect(await described([])).toEqual([ofClient, ofEach, ofUser, ofPair]);
    expect(await described(user(0, 'fay'))).toEqual([ofUser, ofPair]);
    expect(await described(user(0, ''))).toEqual([]);
    expect(await described(user(1))).toEqual([ofEach]);
    expect(await described(user(2), true)).toEqual([ofEach, ofUser]);

    await alter(subjects.map((names) => entry(names, { ...IN, remove: true })));
    expect(await described(user(1))).toEqual([{ ...ofEach, values: [OUT] }]);
    await alter(subjects.map((names) => entry(names, { ...OUT, remove: true })));
    expect(await described([])).toEqual([]);
  });

  test('that we lack are refused, with the rest of their entries', async () => {
    const refused = [
      [entry({ user: 'a' }, IN, { key: 'request_percentage', value: 50 }), 'request_percentage'],
      [entry({ user: 'b', ip: '10.0.0.1' }, IN), '"ip"'],
      [entry({ user: '' }, IN), 'empty'],
      [entry({ user: 'c' }, { ...IN, value: 0 }), 'above 0'],
      [entry({ user: 'd' }, { ...IN, value: NaN }), 'NaN'],
      [entry({ user: 'e' }, IN, IN), 'more than once'],
      [entry({}, IN), 'a user, a client id or both'],
    ];
    expect(await alter(refused.map(([each]) => each))).toMatchObject(
      refused.map(([{ entity }, reason]) => ({ entity, ...failure('INVALID_REQUEST', reason) })),
    );
    expect(await described([])).toEqual([]);
  });
});

// The fuzz test's cluster has no authentication, so it gets no further than SECURITY_DISABLED.
test('the ACL APIs answer wild values', async () => {
  await admin.createUser({ name: 'wild', password: null });
  await admin.createAcls([{ user: 'wild', resourceType: 'cluster', resource: '*', operation: 'all' }]);
  const client = await connectAs('wild');
  onTestFinished(() => client.close());
  const errors = new Set();
  for (const name of ['CreateAcls', 'DescribeAcls', 'DeleteAcls']) {
    const requests = wildRequests(name, 3, [{ name: 'orders', topicId: 'a'.repeat(32) }], {});
    for (const request of fc.sample(requests, { seed: 1, numRuns: 100 })) {
      const response = await client.call(name, request);
      for (const error of errorsOf(response.results ?? response.filterResults ?? [response]))
        errors.add(`${name} ${error}`);
    }
  }
  expect([...errors].sort()).toEqual(
    ['CreateAcls', 'DeleteAcls', 'DescribeAcls'].flatMap((name) => [
      `${name} INVALID_REQUEST`,
      `${name} NONE`,
    ]),
  );
});
