// The Tailrace side of the tests: our own clients, and what the brokers say of themselves.
import { Consumer } from '@tailrace/consumer';
import type { Producer } from '@tailrace/producer';
import { CODEC_BITS, COMPRESSIONS } from '@tailrace/records';
import { vi } from 'vitest';
import { WireClient } from '../../kafka/wire-client.fixture.js';
import type { Tailrace } from '../harness/tailrace.js';
import { storedBatches } from '../harness/wire.js';
import type { Isolation, Received, Send, Transact } from './driver.js';

const KEY_TYPES = { group: 0, transaction: 1 };

export const eventually = <Result>(attempt: () => Result | Promise<Result>) =>
  vi.waitFor(attempt, { timeout: 60_000, interval: 200 });

/** Reads to the end with our consumer: from the start, or as a member of a group. */
export async function readNatively(
  { address }: Tailrace,
  topic: string,
  options: { group?: string; isolation?: Isolation } = {},
): Promise<Received[]> {
  await using consumer = new Consumer({ brokers: address, topics: [topic], ...options });
  const records: Received[] = [];
  for await (const { partition, offset, timestamp, key, value, headers } of consumer.records({
    untilEnd: true,
  })) {
    records.push({ partition, offset, timestamp, key, value, headers: [...headers] });
  }
  return records;
}

/** Our producer, in the shape that drivers give to theirs. */
export function transactNatively(producer: Producer): Transact {
  const toldToAbort = new Error('Told to abort.');
  return (outcome, body) =>
    producer
      .transaction(async (tx) => {
        const send: Send = async (topic, records) => void (await tx.sendMany(topic, records));
        await body(send);
        if (outcome === 'abort') throw toldToAbort;
      })
      .catch((error) => {
        if (error !== toldToAbort) throw error;
      });
}

/** The codec of the stored batch that holds a record. */
export async function storedCodec({ address }: Tailrace, topic: string, { partition, offset }: Received) {
  const batches = await storedBatches(address, topic, partition);
  return COMPRESSIONS[batches.find(({ endOffset }) => endOffset > offset).attributes & CODEC_BITS];
}

/** A name, starting with the prefix, for a group or a transactional id that this broker would coordinate. */
export async function nameCoordinatedBy(
  broker: Tailrace['brokers'][number],
  prefix: string,
  kind: keyof typeof KEY_TYPES,
): Promise<string> {
  const client = await WireClient.connect(broker.address);
  const coordinatorKeys = Array.from({ length: 50 }, (_, index) => `${prefix}-${index}`);
  const name = await eventually(async () => {
    const { coordinators } = await client.call(
      'FindCoordinator',
      { keyType: KEY_TYPES[kind], coordinatorKeys },
      4,
    );
    const found = coordinators.find(({ nodeId }) => nodeId === broker.id);
    if (!found) throw new Error(`Broker ${broker.id} coordinates none of the names.`);
    return found.key;
  });
  await client.close();
  return name;
}
