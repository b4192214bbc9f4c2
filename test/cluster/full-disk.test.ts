import { appendFileSync, statfsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { expect, test } from 'vitest';
import { Committer } from '../../services/broker/src/kafka/groups/members.fixture.js';
import { consumerOf, numbered, numbersOf, range, readToEnd, write } from '../consumer/topics.fixture.js';
import { WireClient } from '../kafka/wire-client.fixture.js';
import { eventually } from '../support/eventually.js';
import { temporaryFolder } from '../support/processes.js';
import { canMount, smallDisk } from '../support/small-disk.js';

const MIB = 2 ** 20;

/** Gives how many records were acknowledged. */
async function fillWithRecords({ brokers }) {
  await using producer = new Producer({ brokers, compression: 'none' });
  for (let count = 0; ; count++) {
    try {
      await producer.sendMany('bulk', numbered(count, count + 1, { sizeBytes: MIB / 4 }));
    } catch (error) {
      expect(error.message).toContain('nearly full');
      return count;
    }
  }
}

function takeTheRest(disk) {
  expect(() => appendFileSync(join(disk, 'foreign'), Buffer.alloc(16 * MIB))).toThrow('ENOSPC');
  expect(statfsSync(disk).bavail).toBe(0);
}

async function commitBothWays(cluster, offset) {
  const consumer = consumerOf(cluster, 'small', { group: `ours-${offset}` });
  await readToEnd(consumer);
  await consumer.commit({ topic: 'small', partition: 0, offset });
  await consumer.close();

  const link = await WireClient.connect(cluster.brokers[0]);
  const committer = new Committer(link, { groupId: `kafkas-${offset}`, topic: 'small' });
  await eventually(async () => expect(await committer.commit(0, offset)).toBe('NONE'));
  await link.close();
}

test.runIf(canMount)(
  'a disk that is full to the brim loses nothing, takes commits and markers, and can be freed',
  async () => {
    const disk = await smallDisk(64 * MIB);
    const dataDirectory = temporaryFolder();
    symlinkSync(disk, join(dataDirectory, 'broker-1'));
    await using cluster = await startCluster({
      dataDirectory,
      topics: ['bulk', 'small'],
      storage: SMALL_STORAGE_LIMITS,
    });
    const { brokers } = cluster;
    await using admin = new Admin({ brokers });
    await using transactional = new Producer({ brokers, transactionalId: 'ledger' });

    let count = 0;
    await transactional.transaction(async (tx) => {
      await tx.send({ topic: 'small', value: '0' });
      count = await fillWithRecords(cluster);
      takeTheRest(disk);
      // Long enough for the broker to measure the disk again.
      await new Promise((resolve) => setTimeout(resolve, 700));
    });
    expect(count).toBeGreaterThan(200);
    // The first of these creates `__groups`.
    await commitBothWays(cluster, 0);

    await cluster.stopBroker(1);
    takeTheRest(disk);
    await cluster.startBroker(1);
    await commitBothWays(cluster, 1);
    expect(numbersOf(await readToEnd(consumerOf(cluster, 'bulk')))).toEqual(range(0, count));
    expect(numbersOf(await readToEnd(consumerOf(cluster, 'small')))).toEqual([0]);
    for (const [group, offset] of Object.entries({ 'ours-0': 0, 'kafkas-0': 0, 'ours-1': 1, 'kafkas-1': 1 }))
      expect(await consumerOf(cluster, 'small', { group }).committed()).toMatchObject([{ offset }]);
    await expect(write(cluster, 'small', [numbered(1, 2)])).rejects.toThrow('nearly full');

    await admin.deleteTopic('bulk');
    await eventually(() => write(cluster, 'small', [numbered(1, 2)]));
    expect(numbersOf(await readToEnd(consumerOf(cluster, 'small')))).toEqual([0, 1]);
  },
);
