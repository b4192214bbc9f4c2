import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { Admin } from '@tailrace/admin';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { pino } from 'pino';
import { afterAll, expect, onTestFinished, test } from 'vitest';

const PASSWORD = 'open sesame';
const topic = 'orders';
const logged = [];
const logger = pino({ level: 'debug' }, { write: (line) => logged.push(line) });
const folder = mkdtempSync(join(tmpdir(), 'tailrace-test-'));
const [cluster, open] = await Promise.all([
  startCluster({ security: { user: 'root', password: PASSWORD }, topics: [topic], shards: 1, logger }),
  startCluster({ shards: 1 }),
]);
const { clientOptions } = cluster;
const { tls, auth } = clientOptions;
const admin = new Admin(clientOptions);
const stranger = await createAuthority('stranger');
const forged = await issueCertificate(stranger, { name: 'root', days: 1 });

afterAll(async () => {
  await admin.close();
  await Promise.all([cluster.close(), open.close()]);
  rmSync(folder, { recursive: true });
});

function make(Client, options) {
  const client = new Client({ ...clientOptions, logger, ...options });
  onTestFinished(() => client.close().catch(() => {}));
  return client;
}

const sendBy = (producer, to = topic) => producer.send({ topic: to, value: 'x' });

async function addUser(name) {
  await admin.createUser({ name, password: PASSWORD });
  await admin.createAcls(
    ['topic', 'group'].map((resourceType) => ({ user: name, resourceType, resource: '*', operation: 'all' })),
  );
  return { user: name, password: PASSWORD };
}

test.each([
  ['SCRAM-SHA-256', { auth }],
  ['SCRAM-SHA-512', { auth: { ...auth, mechanism: 'SCRAM-SHA-512' }, clientId: 'app' }],
  ['PLAIN', { auth: { ...auth, mechanism: 'PLAIN' } }],
  ['a certificate', { auth: undefined, tls: await cluster.issueCertificate('root') }],
])('every client signs in by %s, and shows no secret', async (_, options) => {
  const producer = make(Producer, options);
  const { offset } = await sendBy(producer);
  const consumer = make(Consumer, { ...options, topics: [topic], from: { offset } });
  const offsets = [];
  for await (const batch of consumer.batches({ untilEnd: true }))
    offsets.push(...batch.map((each) => each.offset));
  expect(offsets).toEqual([offset]);
  const manager = make(Admin, options);
  expect((await manager.describeTopic(topic)).name).toBe(topic);
  const shown = inspect([producer, consumer, manager], { depth: 20, showHidden: true, getters: true });
  expect(shown + logged.join()).not.toMatch(/open sesame|PRIVATE KEY/);
});

const QUICKLY = { connectTimeoutMs: 2000 };

test.concurrent.for([
  [
    'a wrong password',
    { auth: { ...auth, password: 'hunter2' } },
    'AUTHENTICATION_FAILED',
    /is wrong.*auth option/,
  ],
  ['no credentials', { auth: undefined }, 'AUTHENTICATION_FAILED', /requires signing in.*auth option/],
  ['an unknown authority', { tls: true }, 'AUTHENTICATION_FAILED', /not trusted.*ca or caFile/],
  ['another authority', { tls: { ca: stranger.cert } }, 'AUTHENTICATION_FAILED', /not trusted.*ca or caFile/],
  ['a missing file', { tls: { caFile: join(folder, 'none') } }, 'INVALID_ARGUMENT', /ca file cannot be read/],
  [
    'a forged certificate',
    { ...QUICKLY, tls: { ...tls, ...forged } },
    'UNREACHABLE',
    /cert in the tls option/,
  ],
  ['no TLS', { ...QUICKLY, tls: undefined }, 'UNREACHABLE', /give the tls option/],
  ['TLS to a plain port', { ...QUICKLY, brokers: open.brokers }, 'UNREACHABLE', /leave out the tls option/],
  [
    'auth where it is off',
    { brokers: open.brokers, tls: false },
    'AUTHENTICATION_FAILED',
    /turned off.*auth option/,
  ],
])('%s fails with its cause', async ([, options, code, says]) => {
  await using producer = new Producer({ ...clientOptions, logger, ...options });
  const error = await sendBy(producer).catch((each) => each);
  expect(error).toMatchObject({ code, message: expect.stringMatching(says), mayHaveBeenWritten: false });
  expect(inspect(error, { depth: 20 }) + logged.join()).not.toMatch(/hunter2|open sesame|PRIVATE KEY/);
});

test('a wrong password is final though another broker cannot be reached', async () => {
  const producer = make(Producer, {
    brokers: [...open.brokers, ...cluster.brokers],
    auth: { ...auth, password: 'hunter2' },
  });
  await expect(sendBy(producer)).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
});

test('a password does not go to the admin API without TLS', async () => {
  await expect(make(Admin, { admin: open.admin, tls: undefined }).listTopics()).rejects.toThrow(
    'only over TLS',
  );
});

test('a client follows its password file through a change of password', async () => {
  const { user } = await addUser('rotated');
  const passwordFile = join(folder, 'password');
  writeFileSync(passwordFile, `\ufeff${PASSWORD}\r\n`);
  const [following, fixed] = [{ passwordFile }, { password: PASSWORD }].map((secret) =>
    make(Producer, { auth: { user, ...secret } }),
  );
  await Promise.all([sendBy(following), sendBy(fixed)]);
  writeFileSync(passwordFile, 'changed\n');
  await admin.alterUser(user, { password: 'changed' });
  expect(await sendBy(following)).toMatchObject({ partition: expect.any(Number) });
  await expect(sendBy(fixed)).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
});

test('the clients of a user who is removed end with an error', async () => {
  const byPassword = { auth: await addUser('leaver') };
  const byCertificate = { auth: undefined, tls: await cluster.issueCertificate('leaver') };
  const producer = make(Producer, byCertificate);
  await sendBy(producer);
  const loops = [byPassword, { ...byCertificate, group: 'leavers' }].map((options) =>
    make(Consumer, { ...options, topics: [topic] })
      .batches()
      [Symbol.asyncIterator](),
  );
  await Promise.all(loops.map((loop) => loop.next()));
  await admin.deleteUser('leaver');
  const drain = async (loop) => {
    while (!(await loop.next()).done);
  };
  const outcomes = await Promise.allSettled([sendBy(producer), ...loops.map(drain)]);
  expect(outcomes.map(({ reason }) => reason?.message)).toEqual([
    expect.stringContaining('no such user'),
    expect.stringContaining('The user or the password is wrong.'),
    // It depends on whether a heartbeat was being held.
    expect.stringMatching(/"leaver" has been removed|no such user/),
  ]);
});

test('the clients that dead letters, exactly-once runs and replays make sign in too', async () => {
  for (const name of ['in', 'dead', 'again', 'out']) await admin.createTopic({ name, partitions: 1 });
  await sendBy(make(Producer, {}), 'in');
  const fail = () => Promise.reject(new Error('No.'));
  await make(Consumer, { topics: ['in'], group: 'a' }).run(fail, {
    retries: 0,
    deadLetterTopic: 'dead',
    untilEnd: true,
  });
  expect(await admin.replayDeadLetters({ from: 'dead', to: 'again' })).toMatchObject({ replayedCount: 1 });
  const forward = ({ value }, { send }) => send({ topic: 'out', value });
  await make(Consumer, { topics: ['again'], group: 'b' }).run(forward, { exactlyOnce: true, untilEnd: true });
  expect((await admin.listOffsets('out'))[0].endOffset).toBeGreaterThan(0);
});
