import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Consumer } from '@tailrace/consumer';
import { Producer, type ProducerOptions } from '@tailrace/producer';
import type { Percentiles } from '../drivers/commands.js';
import { Latencies } from '../drivers/latencies.js';

const INTERVAL_MS = 10;
const RECORDS_PER_STEP = 10;
const PADDING = randomBytes(100);

export type Reach = Pick<ProducerOptions, 'brokers' | 'tls'>;

export interface Experience {
  /** From each send until the consumer had the record. */
  readonly latencies: Percentiles;
  /** What the clients logged as warnings or errors. */
  readonly complaints: readonly string[];
}

/** Sends 100 KB a second, less than an even share of the disk, and reads it back. Fails if a record is refused, lost or repeated. */
export async function behaveWell(reach: Reach, topic: string, seconds: number): Promise<Experience> {
  const complaints: string[] = [];
  const complain = (_fields: object, message: string) => void complaints.push(message);
  const logger = { debug() {}, info() {}, warn: complain, error: complain };
  await using producer = new Producer({ ...reach, logger, compression: 'none' });
  await using consumer = new Consumer({ ...reach, logger, topics: [topic] });
  const total = ((seconds * 1000) / INTERVAL_MS) * RECORDS_PER_STEP;
  const sentAtMs: number[] = [];
  const latencies = new Latencies();

  async function send(): Promise<void> {
    const startMs = performance.now();
    const sends: Promise<unknown>[] = [];
    for (let step = 0; sentAtMs.length < total; step++) {
      await sleep(Math.max(0, startMs + step * INTERVAL_MS - performance.now()));
      const records = Array.from({ length: RECORDS_PER_STEP }, () => ({
        key: String(sentAtMs.push(performance.now()) - 1),
        value: PADDING,
      }));
      sends.push(producer.sendMany(topic, records).catch((error) => complaints.push(String(error))));
    }
    await Promise.all(sends);
  }

  async function receive(): Promise<void> {
    let next = 0;
    for await (const batch of consumer.batches()) {
      for (const { key } of batch) {
        if (Number(key) !== next) throw new Error(`Record ${key} arrived in place of record ${next}.`);
        latencies.record(performance.now() - (sentAtMs[next++] as number));
      }
      if (next === total) return;
    }
  }

  await Promise.all([send(), receive()]);
  return { latencies: latencies.take(), complaints };
}
