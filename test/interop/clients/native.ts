// The Tailrace side of the tests: our own clients, and what the brokers say of themselves.
import { Consumer } from '@tailrace/consumer';
import { COMPRESSIONS, readBatchHeader } from '@tailrace/records';
import { vi } from 'vitest';
import { WireClient } from '../../kafka/wire-client.fixture.js';
import type { Tailrace } from '../harness/tailrace.js';
import type { Received } from './driver.js';

const CODEC_BITS = 0b111;

export const eventually = <Result>(attempt: () => Result | Promise<Result>) =>
  vi.waitFor(attempt, { timeout: 60_000, interval: 200 });

/** Reads to the end with our consumer: from the start, or as a member of a group. */
export async function readNatively(
  { address }: Tailrace,
  topic: string,
  group?: string,
): Promise<Received[]> {
  await using consumer = new Consumer({ brokers: address, topics: [topic], group });
  const records: Received[] = [];
  for await (const { partition, offset, timestamp, key, value, headers } of consumer.records({
    untilEnd: true,
  })) {
    records.push({ partition, offset, timestamp, key, value, headers: [...headers] });
  }
  return records;
}

/** The codec of the stored batch that holds a record, on a cluster of one shard. Fetch sends batches as they are. */
export async function storedCodec({ address }: Tailrace, topic: string, { partition, offset }: Received) {
  const client = await WireClient.connect(address);
  const partitions = [{ partition, fetchOffset: offset, partitionMaxBytes: 1 }];
  const { responses } = await client.call(
    'Fetch',
    { maxWaitMs: 0, minBytes: 0, topics: [{ topic, partitions }] },
    12,
  );
  await client.close();
  return COMPRESSIONS[readBatchHeader(responses[0].partitions[0].records).attributes & CODEC_BITS];
}

/** A name, starting with the prefix, for a group that this broker would coordinate. */
export async function groupCoordinatedBy(
  broker: Tailrace['brokers'][number],
  prefix: string,
): Promise<string> {
  const client = await WireClient.connect(broker.address);
  const coordinatorKeys = Array.from({ length: 50 }, (_, index) => `${prefix}-${index}`);
  const name = await eventually(async () => {
    const { coordinators } = await client.call('FindCoordinator', { coordinatorKeys }, 4);
    const found = coordinators.find(({ nodeId }) => nodeId === broker.id);
    if (!found) throw new Error(`Broker ${broker.id} coordinates none of the groups.`);
    return found.key;
  });
  await client.close();
  return name;
}
