import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tailrace } from '../support/processes.js';
import { run, runJson } from './cluster.fixture.js';

let cluster: Cluster;
let folder: string;
let env: Record<string, string>;
const as = (user, password) => ({ ...cluster.clientOptions, auth: { user, password } });
const json = (line) => runJson(line.split(' '), env);

beforeAll(async () => {
  cluster = await startCluster({ security: { user: 'root', password: 'secret' }, topics: ['in', 'out.a'] });
  folder = await mkdtemp(join(tmpdir(), 'tailrace-'));
  await writeFile(join(folder, 'ca.crt'), cluster.clientOptions.tls.ca);
  env = {
    TAILRACE_BROKERS: cluster.brokers.join(),
    TAILRACE_TLS_CA: join(folder, 'ca.crt'),
    TAILRACE_USER: 'root',
    TAILRACE_PASSWORD: 'secret',
    // For other commands.
    TAILRACE_GROUP: 'stray',
  };
});
afterAll(() => Promise.all([cluster?.close(), rm(folder, { recursive: true })]));

test('the shorthands grant what clients need, and deleting the user takes it all away', async () => {
  const [created, reading, writing] = await Promise.all([
    run(['user', 'create', 'ann'], env),
    json('acl add ann --consumer --topic in --group g'),
    json('acl add ann --producer --topic out. --transactional-id tx --prefix'),
  ]);
  expect(created.stdout).toMatch(/^[\w-]{32}\n$/);
  expect([...reading, ...writing].map((acl) => `${acl.operation} ${acl.resource} ${acl.prefixed}`)).toEqual([
    'read in false',
    'read g false',
    'write out. true',
    'write tx true',
  ]);

  const ann = as('ann', created.stdout.trim());
  await using root = new Producer(cluster.clientOptions);
  await root.send({ topic: 'in', value: 'x' });
  await using producer = new Producer({ ...ann, transactionalId: 'tx-1' });
  await using consumer = new Consumer({ ...ann, topics: ['in'], group: 'g' });
  for await (const batch of consumer.batches()) {
    for (const { value } of batch) await producer.transaction((tx) => tx.send({ topic: 'out.a', value }));
    break;
  }
  await Promise.all([consumer.close(), producer.close()]);

  const [listed, removed] = await Promise.all([
    run(['acl', 'list', 'ann', '--topic', 'out.a'], env),
    json('acl remove ann --consumer --topic in'),
  ]);
  expect(listed.stdout).toMatch(/^USER.*\nann +allow +write +topic prefix +out\.\n$/);
  expect(removed).toEqual([reading[0]]);
  expect(await json('user delete ann')).toEqual({ removedAclCount: 3, removedQuotaCount: 0 });
});

test('a user changes its own password from standard input', async () => {
  await using root = new Admin(cluster.clientOptions);
  await root.createUser({ name: 'bob', password: 'old' });
  const { code, stdout, stderr } = await tailrace(['user', 'passwd', 'bob', '--new-password-file', '-'], {
    env: { ...env, TAILRACE_USER: 'bob', TAILRACE_PASSWORD: 'old' },
    input: '\ufeffnew wörd\r\n',
  });
  expect([code, `${stdout}`], stderr).toEqual([0, '']);
  await using bob = new Admin(as('bob', 'new wörd'));
  expect(await bob.listTopics()).toEqual([]);
  await expect(root.alterUser('bob', { password: 1234 })).rejects.toThrow(/^\D+$/);
});

test('a quota is set, listed and removed', async () => {
  await json('quota set --for-user * --in 1MiB --out none');
  expect((await run(['quota', 'list'], env)).stdout).toMatch(/\n\* +- +1 MiB\/s +-\n$/);
  expect(await json('quota remove --for-user *')).toEqual({ removed: true });
});

test('a grant that would mean nothing is refused', async () => {
  const { code, stderr } = await run('acl add ann --operation write --group g'.split(' '), env);
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining('Nothing that was asked for applies to --group'),
  ]);
});
