import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { startCluster } from '@tailrace/embedded';
import { BATCH_HEADER_BYTES, BatchField, readBatchHeader } from '@tailrace/records';
import { expect, test, vi } from 'vitest';
import { temporaryFolder } from '../support/processes.js';
import { consumerOf, numbered, numbersOf, outcomeOf, range, readToEnd, write } from './topics.fixture.js';

/** The first and last byte of each header field, and two in the body. Each gets a partition of its own. */
const starts = [...Object.values(BatchField), BATCH_HEADER_BYTES];
const FLIPS = [...new Set([...starts, ...starts.slice(1).map((start) => start - 1), 3000])];

/** Five records for each partition. Their keys say which byte to flip there. */
const recordsFrom = (from) =>
  FLIPS.flatMap((at, partition) =>
    numbered(from, from + 5, { partition, sizeBytes: 1000 }).map((record) => ({
      ...record,
      timestamp: 1,
      key: `flip-${at}-`,
    })),
  );

/** Waits until the segments hold these numbers of batches, which must be of one size. */
function segmentsOf(dataDirectory, batchCounts) {
  return vi.waitFor(() => {
    const found = readdirSync(dataDirectory, { recursive: true })
      .filter((name) => /\d{20}\.log$/.test(name))
      .map((name) => ({ path: join(dataDirectory, name), bytes: readFileSync(join(dataDirectory, name)) }));
    expect(found.map(({ bytes }) => bytes.length / readBatchHeader(bytes).sizeBytes)).toEqual(batchCounts);
    return found;
  }, 30_000);
}

/** Flips a byte in the second of each segment's four batches. */
async function flipStoredBytes(dataDirectory) {
  const segments = await segmentsOf(
    dataDirectory,
    FLIPS.map(() => 4),
  );
  for (const { path, bytes } of segments) {
    const [, at] = /flip-(\d+)-/.exec(bytes.toString('latin1'));
    bytes[readBatchHeader(bytes).sizeBytes + Number(at)] ^= 0x10;
    writeFileSync(path, bytes, { flag: 'r+' });
  }
}

async function readPastDamage(cluster, partition) {
  const consumer = consumerOf(cluster, { topic: 'log', partitions: [partition] });
  const { records, error } = await outcomeOf(consumer.batches({ untilEnd: true }));
  const which = `byte ${FLIPS[partition]}`;
  expect(numbersOf(records), which).toEqual(range(0, 5));
  expect(error, which).toMatchObject({
    code: 'CORRUPT_DATA',
    topic: 'log',
    partition,
    offset: 5,
    resumeOffset: 10,
  });
  await expect(readToEnd(consumer), which).rejects.toMatchObject({ code: 'CORRUPT_DATA', offset: 5 });
  await consumer.seek(error, { offset: error.resumeOffset });
  expect(numbersOf(await readToEnd(consumer)), which).toEqual(range(10, 20));
}

test('a flipped byte anywhere in a stored batch is reported after the records before it, and can be skipped', async () => {
  const dataDirectory = temporaryFolder();
  const topics = [{ name: 'log', partitions: FLIPS.length }];
  await using cluster = await startCluster({
    dataDirectory,
    topics,
    storage: { ...SMALL_STORAGE_LIMITS, tailMs: 50 },
  });
  await write(cluster, 'log', [0, 5, 10, 15].map(recordsFrom));
  await flipStoredBytes(dataDirectory);

  for (const partition of FLIPS.keys()) await readPastDamage(cluster, partition);

  await cluster.stopBroker(1);
  await cluster.startBroker(1);
  for (const partition of FLIPS.keys()) await readPastDamage(cluster, partition);
});

test('a flipped byte on the leader does not reach the application while a sound replica exists', async () => {
  const dataDirectory = temporaryFolder();
  await using cluster = await startCluster({
    size: 2,
    dataDirectory,
    topics: [{ name: 'log', replicas: 2 }],
    storage: { ...SMALL_STORAGE_LIMITS, tailMs: 50 },
  });
  await using admin = new Admin({ brokers: cluster.brokers });
  await write(
    cluster,
    'log',
    [0, 5, 10].map((from) =>
      numbered(from, from + 5, { sizeBytes: 1000 }).map((record) => ({ ...record, timestamp: 1 })),
    ),
  );
  const [{ leader }] = (await admin.describeTopic('log')).partitions;
  const [{ path, bytes }] = await segmentsOf(join(dataDirectory, `broker-${leader}`), [3]);
  bytes[bytes.length >> 1] ^= 0x10;
  writeFileSync(path, bytes, { flag: 'r+' });

  expect(numbersOf(await readToEnd(consumerOf(cluster, 'log')))).toEqual(range(0, 15));
});
