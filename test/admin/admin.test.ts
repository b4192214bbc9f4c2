import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Admin } from '@tailrace/admin';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePorts } from '../support/ports.js';
import { runProgram } from '../support/programs.js';

let cluster: Awaited<ReturnType<typeof startCluster>>;
beforeAll(async () => {
  cluster = await startCluster({ size: 2, shards: 2 });
});
afterAll(() => cluster?.close());

function open(Client, options = {}) {
  const client = new Client({ brokers: cluster.brokers, ...options });
  onTestFinished(() => client.close());
  return client;
}

const failure = (code, message = '') => ({ code, message: expect.stringContaining(message) });

test('the first call tries again when its first connection used up the time for connecting', async () => {
  const { hostname, port } = new URL(`tcp://${cluster.admin}`);
  let connectionCount = 0;
  const proxy = createServer((socket) => {
    socket.on('error', () => {});
    if (++connectionCount === 1) setTimeout(() => socket.destroy(), 20);
    else socket.pipe(connect(Number(port), hostname).on('error', () => {})).pipe(socket);
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const admin = open(Admin, { admin: `127.0.0.1:${proxy.address().port}`, connectTimeoutMs: 10 });
  expect(await admin.listTopics()).toEqual([]);
});

test('a topic is usable at once through any broker, and can be described, altered and deleted', async () => {
  const admin = open(Admin);
  const created = await admin.createTopic({
    name: 'orders',
    partitions: 4,
    replicas: 1,
    config: { 'retention.ms': '7d' },
  });
  expect(created).toMatchObject({
    created: true,
    partitionCount: 4,
    config: { 'retention.ms': '604800000' },
  });
  for (const brokers of cluster.brokers)
    await open(Producer, { brokers }).send({ topic: 'orders', partition: 1, value: 'a' });

  const described = await admin.describeTopic('orders');
  expect(described.settings).toMatchObject({ 'retention.ms': '604800000', 'cleanup.policy': 'delete' });
  expect(described.partitions).toMatchObject(
    [1, 2, 1, 2].map((leader, partition) => ({
      partition,
      leader,
      replicas: [leader],
      inSync: [leader],
      startOffset: 0,
      endOffset: partition === 1 ? 2 : 0,
    })),
  );
  const { brokers } = await admin.describeCluster();
  expect(brokers.map(({ shards }) => shards[0].address)).toEqual(cluster.brokers);
  expect(brokers.flatMap(({ shards }) => shards.map((shard) => shard.replicaCount))).toEqual([1, 1, 1, 1]);

  await admin.alterTopic('orders', { config: { 'retention.ms': null, 'max.message.bytes': 1024 } });
  expect((await admin.listTopics()).map((topic) => topic.config)).toEqual([{ 'max.message.bytes': '1024' }]);
  await expect(
    open(Producer, { compression: 'none' }).send({ topic: 'orders', value: Buffer.alloc(2048) }),
  ).rejects.toMatchObject(failure('RECORD_TOO_LARGE'));

  await admin.deleteTopic('orders');
  expect(await admin.listTopics()).toEqual([]);
  await admin.createTopic({ name: 'orders', partitions: 2 });
  expect((await admin.describeTopic('orders')).partitions.map((each) => each.endOffset)).toEqual([0, 0]);
});

test('a topic is still described while a broker is down, and a deletion reaches that broker later', async () => {
  const admin = open(Admin);
  await admin.createTopic({ name: 'half', partitions: 2, replicas: 1 });
  await cluster.stopBroker(2);
  const { partitions } = await admin.describeTopic('half');
  expect(partitions.toSorted((a, b) => a.replicas[0] - b.replicas[0])).toMatchObject([
    { leader: 1, endOffset: 0 },
    { leader: null, replicas: [2], startOffset: null, endOffset: null, error: 'Broker 2 is down.' },
  ]);
  expect((await admin.describeCluster()).brokers.map((broker) => broker.live)).toEqual([true, false]);
  await admin.deleteTopic('half');
  await cluster.startBroker(2);
  await expect(
    open(Producer, { brokers: cluster.brokers[1] }).send({ topic: 'half', value: 'a' }),
  ).rejects.toMatchObject(failure('UNKNOWN_TOPIC'));
});

test('mistakes get errors that name them', async () => {
  const admin = open(Admin);
  await admin.createTopic({ name: 'taken' });
  expect(await admin.createTopic({ name: 'taken', ifNotExists: true })).toMatchObject({ created: false });
  const cases = [
    [() => admin.createTopic({ name: 'taken' }), 'TOPIC_EXISTS', '"taken"'],
    [() => admin.deleteTopic('takne'), 'UNKNOWN_TOPIC', 'Did you mean "taken"?'],
    [() => admin.describeTopic(), 'INVALID_ARGUMENT', 'not a topic name'],
    [() => admin.createTopic({ name: 'a', partition: 2 }), 'INVALID_ARGUMENT', 'Did you mean "partitions"?'],
    [() => admin.createTopic({ name: 'a', partitions: 1.5 }), 'INVALID_ARGUMENT', 'whole number'],
    [() => admin.createTopic({ name: 'a', replicas: 0 }), 'INVALID_ARGUMENT', 'whole number'],
    [() => admin.alterTopic('taken', { config: { 'segment.ms': true } }), 'INVALID_ARGUMENT', 'segment.ms'],
    [() => admin.alterTopic('taken', { config: { 'segmnt.ms': null } }), 'INVALID_ARGUMENT', '"segment.ms"?'],
  ];
  for (const [call, code, message] of cases)
    await expect(call()).rejects.toMatchObject(failure(code, message));
});

test('the admin option overrides the brokers, and an address that is down is named', async () => {
  const down = `127.0.0.1:${await freePorts(1)}`;
  await open(Admin).createTopic({ name: 'direct' });
  const direct = open(Admin, { brokers: down, admin: [down, cluster.admin], connectTimeoutMs: 100 });
  expect((await direct.describeTopic('direct')).partitions).toMatchObject([{ endOffset: 0 }]);
  for (const options of [{ admin: down }, { brokers: down }]) {
    const admin = open(Admin, { ...options, connectTimeoutMs: 100 });
    await expect(admin.listTopics()).rejects.toMatchObject(failure('UNREACHABLE', down));
  }
});

test('a signal and a close each end a call that is waiting', async () => {
  const admin = open(Admin, { admin: `127.0.0.1:${await freePorts(1)}`, connectTimeoutMs: 30_000 });
  await expect(admin.listTopics({ signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  const waiting = admin.listTopics().catch((error) => error);
  await admin[Symbol.asyncDispose]();
  expect(await waiting).toMatchObject(failure('CLOSED'));
  await expect(admin.describeCluster()).rejects.toMatchObject(failure('CLOSED'));
});

test('a program loads the other clients only for a replay, and exits after closing', async () => {
  const script = `
    import { Session } from 'node:inspector';
    import { Admin } from '@tailrace/admin';
    const urls = [];
    const session = new Session().on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    session.connect();
    session.post('Debugger.enable');
    const loaded = () => urls.some((url) => /(consumer|producer).dist/.test(url));
    const admin = new Admin({ brokers: '${cluster.brokers}' });
    await admin.createTopic({ name: 'from-script' });
    await admin.describeTopic('from-script');
    await admin.createTopic({ name: 'to-script' });
    const before = loaded();
    await admin.replayDeadLetters({ from: 'from-script', to: 'to-script' });
    await admin.close();
    session.disconnect();
    console.log(before, loaded());`;
  const output = await runProgram(script, { env: {} });
  expect(output).toEqual({ stdout: 'false true\n', stderr: '' });
});
