import { Admin } from '@tailrace/admin';
import { openEtcdStore, startController } from '@tailrace/controller';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { readBatchHeader, stampBatch } from '@tailrace/records';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { errorOf, fetchRequest, produceRequest } from '../kafka/data.fixture.js';
import { WireClient } from '../kafka/wire-client.fixture.js';
import { startEtcd } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { dumpKeys, putKeys } from './etcd-keys.fixture.js';
import { batchesIn, CURRENT_KINDS, fileKindsIn, kindsIn, metadataKindsIn } from './inventory.fixture.js';
import { PASSWORDS, readJson, setNumbers, unpack } from './sets.fixture.js';
import { readTopic, survey, surveyMetadata } from './survey.fixture.js';

const NEEDS_A_SET = 'What is stored has changed. See "Stored data" in docs/contributing.md';

test('the newest set has every kind of file and record, in the version that this release writes', async () => {
  expect(await kindsIn(unpack(setNumbers().at(-1))), NEEDS_A_SET).toEqual(CURRENT_KINDS);
});

describe.each(setNumbers())('set %i', (number) => {
  test('opens with all that it held, and goes on from there', async () => {
    const set = unpack(number);
    const contents = readJson(set.contents);
    const errors = [];
    const logger = pino({ level: 'error' }, { write: (line) => errors.push(line) });
    await using cluster = await startCluster({ dataDirectory: set.cluster, security: {}, logger });
    const patient = { ...cluster.clientOptions, connectTimeoutMs: 30_000 };
    const as = (user) => ({ ...patient, auth: { user, password: PASSWORDS[user] } });
    await using admin = new Admin(as('admin'));
    await eventually(async () => expect(await admin.describeCluster()).toMatchObject({ healthy: true }));
    expect(await survey(as('admin'))).toMatchObject(contents);

    expect(await readTopic(as('billing'), 'codecs')).toEqual(logOf(contents, 'codecs').committed);
    await expect(readTopic(as('billing'), 'compacted')).rejects.toMatchObject({ code: 'NOT_AUTHORIZED' });

    const tls = await cluster.issueCertificate('admin');
    const wires = await Promise.all(
      cluster.brokers.map((address) => WireClient.connect(address, 'test', tls)),
    );
    await checkRetriesAreKnown(wires, logOf(contents, 'codecs'));
    await checkClassicMemberGoesOn(wires, contents);
    await checkOpenTransactionCommits(wires, admin, as('admin'), contents);
    await checkWritesGoOn(as('admin'), admin, contents);

    await cluster.close();
    expect(errors).toEqual([]);
    expect(CURRENT_KINDS, NEEDS_A_SET).toEqual(expect.arrayContaining(newFileKinds(set, number)));
    const [first, second] = await Promise.all([1, 2].map((id) => replicatedBatchesIn(set.broker(id))));
    expect(first.length).toBeGreaterThan(40);
    expect(second).toEqual(first);
  });

  test("has etcd's keys, on which a controller starts", async () => {
    const set = unpack(number);
    const etcd = await startEtcd();
    onTestFinished(etcd.close);
    await putKeys(etcd, readJson(set.etcd));
    const store = await openEtcdStore({ endpoints: [etcd.url] });
    const logger = pino({ enabled: false });
    const controller = await startController({
      store,
      host: '127.0.0.1',
      port: 0,
      defaultReplicas: 2,
      logger,
    });
    onTestFinished(controller.close);
    await using admin = new Admin({ brokers: controller.address, admin: controller.address });
    expect(await surveyMetadata(admin)).toMatchObject(readJson(set.contents).metadata);
    expect((await admin.describeCluster()).brokers).toMatchObject([{ id: 1 }, { id: 2 }]);

    const known = [...CURRENT_KINDS, ...metadataKindsIn(readJson(set.etcd))];
    expect(known, NEEDS_A_SET).toEqual(expect.arrayContaining(metadataKindsIn(await dumpKeys(etcd))));
  });
});

const logOf = (contents, topic) => contents.logs.find(({ name }) => name === topic);

/** The kinds that this release has added to the folder. */
function newFileKinds(set, number) {
  const before = fileKindsIn(unpack(number).cluster);
  return fileKindsIn(set.cluster).filter((kind) => !before.includes(kind));
}

async function replicatedBatchesIn(directory) {
  return (await batchesIn(directory))
    .filter(({ name }) => ['replicated', 'truncated', 'deleted'].includes(name.topic))
    .map(({ name, bytes }) => `${name.topic}/${name.partition} ${bytes.toString('base64')}`)
    .sort();
}

/** The one answer that is not a refusal, as only the coordinator gives. */
async function askCoordinator(wires, name, request, version) {
  const replies = await Promise.all(wires.map((wire) => wire.call(name, request, version)));
  expect(replies.map(errorOf).sort()).toEqual(['NONE', 'NOT_COORDINATOR']);
  return replies.find(({ errorCode }) => errorCode === 0);
}

async function checkRetriesAreKnown(wires, { name, replicas, offsets }) {
  for (const { partition, endOffset } of offsets) {
    const leader = wires[replicas[partition][0] - 1];
    const fetch = fetchRequest(name, [{ partition, fetchOffset: endOffset - 1 }]);
    const { records } = (await leader.call('Fetch', fetch, 12)).responses[0].partitions[0];
    const { baseOffset } = readBatchHeader(records);
    stampBatch(records, 0, -1);
    const { responses } = await leader.call(
      'Produce',
      produceRequest(name, records, { index: partition }),
      12,
    );
    expect(responses[0].partitionResponses).toMatchObject([{ errorCode: 0, baseOffset }]);
  }
}

async function checkClassicMemberGoesOn(wires, { groups }) {
  const [{ id: memberId }] = groups.find(({ name }) => name === 'classic').members;
  const request = { groupId: 'classic', memberId, generationId: 1, assignments: [] };
  expect(`${(await askCoordinator(wires, 'SyncGroup', request, 3)).assignment}`).toBe('share');
}

async function checkOpenTransactionCommits(wires, admin, options, { transactions }) {
  const { producerId, epoch } = transactions.find(({ state }) => state === 'open');
  const request = { transactionalId: 'open', producerId, producerEpoch: epoch, committed: true };
  await askCoordinator(wires, 'EndTxn', request, 5);
  await eventually(async () => {
    const values = (await readTopic(options, 'ledger')).map((records) => records.map(({ value }) => value));
    expect(values).toEqual(Array(2).fill(['committed', 'committed again', 'open']));
    const { partitions } = await admin.describeGroup('pending');
    expect(partitions.flatMap(({ committedOffset }) => committedOffset ?? [])).toEqual([1]);
  });
}

async function checkWritesGoOn(options, admin, { logs }) {
  await using producer = new Producer(options);
  const writeTo = async ({ name: topic }) => {
    for (const { partition, endOffset } of await admin.listOffsets(topic))
      expect(await producer.send({ topic, partition, key: 'new' })).toMatchObject({ offset: endOffset });
  };
  await Promise.all(logs.map(writeTo));
}
