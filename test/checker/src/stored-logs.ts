import { join } from 'node:path';
import type { Disk } from '@tailrace/platform';
import { BATCH_HEADER_BYTES, type BatchHeader, readBatchHeader } from '@tailrace/records';
import { Violation } from './violation.js';

export interface StoredReplica {
  /** For messages, such as `broker 2`. */
  readonly name: string;
  readonly disk: Disk;
  readonly dataDirectory: string;
}

export interface CommittedRange {
  readonly topic: string;
  readonly partition: number;
  /** Default: 0. */
  readonly startOffset?: number;
  readonly endOffset: number;
}

interface StoredBatch {
  readonly header: BatchHeader;
  readonly bytes: Buffer;
}

const READ_BYTES = 2 ** 20;

/**
 * Checks that each replica's segments hold the whole range, byte for byte alike, or throws a `Violation`. The newest
 * batches reach their segments late, so stop the brokers cleanly first, or leave them idle until their tails are out.
 */
export async function compareStoredLogs(
  replicas: readonly StoredReplica[],
  range: CommittedRange,
): Promise<void> {
  const logs = replicas.map((replica) => ({ name: replica.name, batches: storedBatches(replica, range) }));
  const diverged = (problem: string) =>
    new Violation('diverged', `${range.topic}/${range.partition}: ${problem}.`);
  try {
    for (let offset = range.startOffset ?? 0; offset < range.endOffset; ) {
      let first: StoredBatch | undefined;
      for (const { name, batches } of logs) {
        const { value: batch } = await batches.next();
        if (!batch || batch.header.baseOffset > offset)
          throw diverged(`${name} does not store offset ${offset}`);
        first ??= batch;
        if (!batch.bytes.equals(first.bytes)) {
          throw diverged(`${logs[0]?.name} and ${name} store different bytes at offset ${offset}`);
        }
      }
      if (!first) throw diverged('it has no replica');
      offset = first.header.endOffset;
    }
  } finally {
    for (const { batches } of logs) await batches.return(undefined);
  }
}

export async function* storedBatches(
  replica: StoredReplica,
  range: CommittedRange,
): AsyncGenerator<StoredBatch, undefined> {
  for (const path of await segmentPaths(replica, range)) {
    const file = await replica.disk.open(path, 'read');
    try {
      const sizeBytes = await file.size();
      let unread = Buffer.alloc(0);
      for (let position = 0; position < sizeBytes; position += READ_BYTES) {
        const more = Buffer.allocUnsafe(Math.min(READ_BYTES, sizeBytes - position));
        unread = Buffer.concat([unread, more.subarray(0, await file.read(more, position))]);
        while (unread.length >= BATCH_HEADER_BYTES) {
          const header = readBatchHeader(unread);
          if (header.sizeBytes < BATCH_HEADER_BYTES || header.sizeBytes > unread.length) break;
          if (header.endOffset > (range.startOffset ?? 0)) {
            yield { header, bytes: unread.subarray(0, header.sizeBytes) };
          }
          unread = unread.subarray(header.sizeBytes);
        }
      }
    } finally {
      await file.close();
    }
  }
  return undefined;
}

/** A log is the folder `shard-N/logs/TOPIC-PARTITION.TOPIC_ID.LOG_ID`. Its segments sort by name. */
async function segmentPaths(
  { disk, dataDirectory }: StoredReplica,
  { topic, partition }: CommittedRange,
): Promise<string[]> {
  const inside = async (folder: string, wanted: (name: string) => boolean) =>
    (await disk.list(folder)).filter(wanted).map((name) => join(folder, name));
  const paths: string[] = [];
  for (const shard of await inside(dataDirectory, (name) => /^shard-\d+$/.test(name))) {
    for (const log of await inside(join(shard, 'logs'), (name) =>
      name.startsWith(`${topic}-${partition}.`),
    )) {
      paths.push(...(await inside(log, (name) => name.endsWith('.log'))));
    }
  }
  return paths;
}
