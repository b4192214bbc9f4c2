// Consumer groups at their defaults. Every call uses a group that is new.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Consumer, type ConsumerOptions } from '@tailrace/consumer';
import { invariant } from '@tailrace/errors';
import { Producer } from '@tailrace/producer';
import { type Input, type Output, secondsSince } from './commands.js';

const FEED_INTERVAL_MS = 2;
const SETTLE_MS = 300;
const SAMPLE_INTERVAL_MS = 250;
/** Ample for a consumer to fill its buffers. */
const FILL_SECONDS = 10;

function newGroup(brokers: string[], topic: string): ConsumerOptions {
  return { brokers, topics: [topic], group: randomUUID() };
}

export async function handleBacklog(
  brokers: string[],
  { topic, handlerMs, concurrency }: Input<'handleBacklog'>,
): Promise<Output<'handleBacklog'>> {
  let records = 0;
  const countOne = async () => {
    records++;
  };
  const startMs = performance.now();
  await using consumer = new Consumer(newGroup(brokers, topic));
  const handler = handlerMs === 0 ? countOne : () => sleep(handlerMs).then(countOne);
  await consumer.run(handler, { concurrency, untilEnd: true });
  return { records, seconds: secondsSince(startMs) };
}

export async function awaitFirstRecord(
  brokers: string[],
  { topic }: Input<'awaitFirstRecord'>,
): Promise<Output<'awaitFirstRecord'>> {
  const startMs = performance.now();
  await using consumer = new Consumer(newGroup(brokers, topic));
  for await (const _batch of consumer.batches()) return { seconds: secondsSince(startMs) };
  throw new Error('The loop ended without a record.');
}

/** A member that notes the partitions from which it has handled a record. */
class Member implements AsyncDisposable {
  readonly partitions = new Set<number>();
  readonly #consumer: Consumer;
  readonly #running: Promise<void>;

  constructor(options: ConsumerOptions) {
    this.#consumer = new Consumer(options);
    this.#running = this.#consumer.run(({ partition }) => void this.partitions.add(partition));
  }

  async awaitPartitions(count: number): Promise<void> {
    while (this.partitions.size < count) await sleep(1);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#consumer.close();
    await this.#running;
  }
}

export async function handOver(
  brokers: string[],
  { topic, partitions }: Input<'handOver'>,
): Promise<Output<'handOver'>> {
  await using producer = new Producer({ brokers });
  const records = Array.from({ length: partitions }, (_, partition) => ({ partition, value: 'tick' }));
  const feeder = setInterval(() => void producer.sendMany(topic, records), FEED_INTERVAL_MS);
  try {
    const options = { ...newGroup(brokers, topic), from: 'latest' } as const;
    await using leaver = new Member(options);
    await leaver.awaitPartitions(partitions);
    await using stayer = new Member(options);
    await stayer.awaitPartitions(partitions / 2);
    await sleep(SETTLE_MS);
    invariant(stayer.partitions.size < partitions, 'the two members share the topic');

    const startMs = performance.now();
    await Promise.all([leaver[Symbol.asyncDispose](), stayer.awaitPartitions(partitions)]);
    return { seconds: secondsSince(startMs) };
  } finally {
    clearInterval(feeder);
  }
}

export async function stall(brokers: string[], { topic, seconds }: Input<'stall'>): Promise<Output<'stall'>> {
  await using consumer = new Consumer(newGroup(brokers, topic));
  const beforeBytes = process.memoryUsage.rss();
  let peakBytes = beforeBytes;
  let filledBytes = beforeBytes;
  let stalled: Promise<void> | undefined;
  const watchMemory = async () => {
    for (const startMs = performance.now(); secondsSince(startMs) < seconds; ) {
      await sleep(SAMPLE_INTERVAL_MS);
      peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
      if (secondsSince(startMs) < FILL_SECONDS) filledBytes = peakBytes;
    }
  };

  let records = 0;
  await consumer.run(
    () => {
      stalled ??= watchMemory();
      return stalled.then(() => void records++);
    },
    { concurrency: 256, untilEnd: true },
  );
  return { records, growthBytes: peakBytes - beforeBytes, lateGrowthBytes: peakBytes - filledBytes };
}
