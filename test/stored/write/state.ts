// Gives a set its groups, transactions, users, ACLs and quotas. Clients that stay open are cut off by the kill.
import { Consumer } from '@tailrace/consumer';
import { deferred } from '@tailrace/platform';
import { Producer } from '@tailrace/producer';
import { expect } from 'vitest';
import { WireClient } from '../../kafka/wire-client.fixture.js';
import { eventually } from '../../support/eventually.js';
import { PASSWORDS } from '../sets.fixture.js';
import { readTopic } from '../survey.fixture.js';
import { createSplitTopic } from './logs.js';

const LONG_MS = 15 * 60 * 1000;

export async function writeTransactions(world) {
  const { brokers } = world;
  await createSplitTopic(world, 'ledger');
  const write = (tx, value) =>
    Promise.all([0, 1].map((partition) => tx.send({ topic: 'ledger', partition, value })));

  await using teller = new Producer({ brokers, transactionalId: 'ended' });
  await teller.transaction((tx) => write(tx, 'committed'));
  const aborted = teller.transaction((tx) =>
    write(tx, 'aborted').then(() => Promise.reject(new Error('no'))),
  );
  await expect(aborted).rejects.toThrow('no');
  await teller.transaction((tx) => write(tx, 'committed again'));

  const member = { brokers, topics: ['codecs'], group: 'pending', instanceId: 'clerk-1', clientId: 'clerk' };
  const consumer = new Consumer({ ...member, sessionTimeoutMs: LONG_MS });
  const loop = consumer.records({ commit: 'manual' })[Symbol.asyncIterator]();
  await loop.next();
  const clerk = new Producer({ brokers, transactionalId: 'open', transactionTimeoutMs: LONG_MS });
  const written = deferred();
  clerk
    .transaction(async (tx) => {
      await write(tx, 'open');
      await tx.commitOffsets(consumer.offsets());
      written.resolve();
      await new Promise(() => {});
    })
    .catch(written.reject);
  await written.promise;
  for (const records of await readTopic({ brokers }, 'ledger'))
    expect(records.map(({ value }) => value)).toEqual(['committed', 'committed again']);
}

export async function writeGroups({ brokers }) {
  await using consumer = new Consumer({ brokers, topics: ['codecs', /^repl/], group: 'finished' });
  await consumer.run(() => {}, { untilEnd: true });

  const groupId = 'classic';
  const call = async (client, name, request) => {
    const reply = await client.call(name, request, 3);
    expect(reply.errorCode).toBe(0);
    return reply;
  };
  const anyBroker = await WireClient.connect(brokers[0]);
  const coordinator = await WireClient.connect(
    await eventually(() => call(anyBroker, 'FindCoordinator', { key: groupId, keyType: 0 })),
  );
  const { memberId, generationId } = await call(coordinator, 'JoinGroup', {
    groupId,
    memberId: '',
    sessionTimeoutMs: LONG_MS,
    rebalanceTimeoutMs: LONG_MS,
    protocolType: 'connect',
    protocols: [{ name: 'default', metadata: Buffer.from('wishes') }],
  });
  const assignments = [{ memberId, assignment: Buffer.from('share') }];
  await call(coordinator, 'SyncGroup', { groupId, memberId, generationId, assignments });
}

export async function writeAccess({ admin }) {
  for (const [name, password] of Object.entries({ ...PASSWORDS, certified: null }))
    await admin.createUser({ name, password });
  const resourceTypes = ['cluster', 'topic', 'group', 'transactional-id'];
  await admin.createAcls([
    ...resourceTypes.map((resourceType) => ({
      user: 'admin',
      operation: 'all',
      resourceType,
      resource: '*',
    })),
    { user: 'billing', operation: 'read', resourceType: 'topic', resource: 'co', prefixed: true },
    { user: 'billing', operation: 'read', resourceType: 'topic', resource: 'compacted', denies: true },
  ]);
  await admin.alterQuotas([
    { user: 'billing', inBytesPerSecond: 2 ** 20, outBytesPerSecond: 2 ** 24 },
    { clientId: 'backfill', outBytesPerSecond: 2 ** 22 },
  ]);
}
