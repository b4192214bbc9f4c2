import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { begin } from '../admin/transactions.fixture.js';
import { eventually } from '../support/eventually.js';
import { TailraceProcess, tailrace, temporaryFolder } from '../support/processes.js';
import { read, run, runJson, send, valuesOf } from './cluster.fixture.js';

const cluster = await startCluster();
const { brokers } = cluster;
const admin = new Admin({ brokers });
const env = { TAILRACE_BROKERS: brokers.join() };
afterAll(async () => {
  await admin.close();
  await cluster.close();
});

const command = (line) => run(line.split(' '), env);
const linesOf = (output) => `${output}`.split('\n').slice(0, -1);
const committed = async (group) =>
  (await admin.describeGroup(group)).partitions.reduce((sum, each) => sum + each.committedOffset, 0);

async function fill(name, values, spec = {}) {
  await admin.createTopic({ name, ...spec });
  await send(brokers, name, values);
}

test('a group goes on where --max stopped, whatever --from says, and is then listed, reset and deleted', async () => {
  expect(await command('group list')).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('no groups'),
  });
  await fill('orders', valuesOf('a'));
  const first = await command('consume orders --group billing --from 2 --max 7');
  expect(linesOf(first.stdout)).toEqual(valuesOf('a').slice(2, 9));
  expect((await command('group list')).stdout).toBe('NAME     STATE  MEMBERS\nbilling  empty  0\n');
  expect((await command('group describe billing')).stdout).toMatch(
    /^Group billing: empty, 0 members, 21 records and .*s behind\n\nTOPIC .*\norders +0 +9 +30 +21 +\d.*s +-\n$/,
  );
  const rest = await command('consume orders --group billing --from latest --until-end');
  expect(linesOf(rest.stdout)).toEqual(valuesOf('a').slice(9));

  expect(await command('group reset billing --to 25')).toEqual({
    code: 0,
    stdout: 'TOPIC   PARTITION  OLD  NEW  DIFFERENCE\norders  0          30   25   -5\n',
    stderr: 'Nothing was changed. Add --execute to move the offsets.\n',
  });
  expect(await committed('billing')).toBe(30);
  expect(
    await runJson(['group', 'reset', 'billing', '--to', '1h'], { ...env, TAILRACE_EXECUTE: 'true' }),
  ).toMatchObject({
    executed: true,
    partitions: [{ difference: -30 }],
  });
  expect(await committed('billing')).toBe(0);
  expect((await command('group reset biling --topic orders --to latest')).stderr).toContain(
    'biling is a new group. Did you mean "billing"?',
  );
  expect(await command('group delete billing')).toMatchObject({ code: 0, stderr: 'Deleted billing.\n' });
  expect(await admin.listGroups()).toEqual([]);
});

test('a signal commits all that was printed, from every partition', async () => {
  await fill('spread', valuesOf('s'), { partitions: 4 });
  await command('consume spread --group stopped --max 20');
  expect(await committed('stopped')).toBe(20);
  const reader = new TailraceProcess(['consume', 'spread', '--group', 'stopped'], { env });
  await reader.printed(/(.*\n){10}/, 'stdout');
  expect((await command('group describe stopped')).stdout).toMatch(/tailrace-consume .* spread\/0-3\n/);
  expect(await reader.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
  expect(await admin.describeGroup('stopped')).toMatchObject({ state: 'empty', lag: 0 });
});

test('nothing is committed that a closed pipe or a full file did not take', async () => {
  await fill('large', valuesOf('x'.repeat(500), 100));
  for (const group of ['piped', 'filed'])
    await admin.resetGroup({ group, topic: 'large', to: 'earliest', execute: true });
  const piped = new TailraceProcess(['consume', 'large', '--group', 'piped'], { env });
  piped.child.stdout.destroy();
  expect(await piped.exited).toMatchObject({ code: 0, stderr: '' });
  expect(await committed('piped')).toBe(0);

  const file = join(temporaryFolder(), 'out');
  const under = ['sh', '-c', 'ulimit -f 8; exec "$@" > "$0"', file];
  const full = await tailrace(['consume', 'large', '--group', 'filed', '--until-end'], { env, under });
  expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining('EFBIG') });
  expect(await committed('filed')).toBeLessThanOrEqual(linesOf(readFileSync(file)).length);
});

test("a stuck partition's error is shown as one inert line", async () => {
  await fill('jobs', ['poison']);
  const worker = new Consumer({ brokers, topics: ['jobs'], group: 'stuck', sessionTimeoutMs: 1500 });
  const running = worker.run(() => Promise.reject(new Error('bad\x1b[2J\nrow')), { retries: 1000 });
  onTestFinished(() => Promise.all([worker.close({ drainMs: 0 }), running]));
  await eventually(async () =>
    expect((await admin.describeGroup('stuck')).partitions[0].stuck.attempts).toBeGreaterThan(0),
  );
  const [{ id }] = (await admin.describeGroup('stuck')).members;
  expect(linesOf((await command('group describe stuck')).stdout).at(-1)).toMatch(
    new RegExp(String.raw`^jobs/0 +0 +${id} +\d{4}-\S+Z +\d+ +.*bad\\u001b\[2J\\u000arow`),
  );
  expect(await command('group reset stuck --to latest --execute')).toMatchObject({ code: 1, stdout: '' });
});

test('a replay says what it sent, and sends it once', async () => {
  await fill('dead', valuesOf('d'));
  await admin.createTopic({ name: 'retry' });
  expect((await command('group replay dead --to retry')).stderr).toBe(
    'Replayed 30 records from dead to retry.\n',
  );
  expect(await runJson(['group', 'replay', 'dead', '--to', 'retry'], env)).toMatchObject({
    replayedCount: 0,
  });
  expect(await read(brokers, 'retry')).toEqual(valuesOf('d'));
});

test('a compacted topic takes tombstones as JSON, and its refusal of a line without a key names that line', async () => {
  await admin.createTopic({ name: 'state', config: { 'cleanup.policy': 'compact' } });
  const records = [
    { key: 'a', value: 'the longest' },
    { key: 'a', value: null },
    { key: '', value: '' },
    { value: 'x' },
    { key: 'b', value: '1' },
  ];
  const input = records.map((record) => JSON.stringify(record)).join('\n');
  const { code, stderr } = await tailrace(['produce', 'state', '--json'], { env, input });
  expect(stderr).toMatch(/^error: Line 4 was not acknowledged\..* key.*No later line was written\.\n$/);
  expect(code).toBe(1);
  const { stdout } = await command('consume state --until-end --json');
  expect(linesOf(stdout).map((line) => JSON.parse(line))).toMatchObject(records.slice(0, 3));
});

test('an open transaction shows in every table, with its id as one inert line, until it is aborted', async () => {
  const id = 'bad\x1b[2J\nid';
  const shown = String.raw`bad\\u001b\[2J\\u000aid`;
  await fill('held', ['before']);
  await admin.resetGroup({ group: 'waiting', topic: 'held', to: 'latest', execute: true });
  const [{ id: topicId }] = (await admin.listTopics()).filter(({ name }) => name === 'held');
  const partitions = [{ topicId, partition: 0, grantEpoch: 0, position: { offset: 1 } }];
  await begin(brokers, id, async (tx) => {
    await tx.send({ topic: 'held', value: 'inside' });
    await tx.commitOffsets({
      group: 'own',
      request: { group: 'own', memberId: '', sequence: 0, partitions },
    });
  });

  const [listed, described, open, topic, group, committed, uncommitted] = await Promise.all([
    command('txn list'),
    run(['txn', 'describe', id], env),
    command('txn partitions held'),
    command('topic describe held'),
    command('group describe waiting'),
    command('consume held --until-end'),
    command('consume held --until-end --isolation uncommitted'),
  ]);
  expect(listed.stdout).toMatch(
    new RegExp(String.raw`^ID +STATE +PRODUCER +AGE +TIMEOUT\n${shown} +open +\d+ +\d.*s +1m\n$`),
  );
  expect(described.stdout).toMatch(
    new RegExp(String.raw`^Transaction ${shown}: open, begun .*\n\nTOPIC .*\nheld +0\n\nGROUP\nown\n$`),
  );
  expect(open.stdout).toMatch(new RegExp(String.raw`\nheld +0 +1 +\d+ +no +${shown}\n$`));
  expect(topic.stdout).toMatch(/END +STABLE\n0 .* 2 +1\n$/);
  expect(group.stderr).toContain('(held/0): The group has come to an open transaction.');
  expect([committed.stdout, uncommitted.stdout]).toEqual(['before\n', 'before\ninside\n']);
  expect((await run(['txn', 'abort', id], env)).stderr).toMatch(
    /^Aborted the open transaction of "bad.*id"\.\nIts producer/,
  );
  expect(await admin.describeTransaction(id)).toMatchObject({ state: 'aborted', partitions: [], groups: [] });
});
