import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '@tailrace/platform';
import type { Percentiles } from '../drivers/commands.js';
import { Latencies } from '../drivers/latencies.js';
import { CONNECT, type Reach } from './clients.js';
import type { Protocol } from './requests.js';

const INTERVAL_MS = 10;
const RECORDS_PER_STEP = 10;
const PADDING = randomBytes(1000);

export interface Visit {
  readonly protocol: Protocol;
  readonly topic: string;
  readonly seconds: number;
}

export interface Experience {
  readonly topic: string;
  /** Until it could send. Our own clients connect behind their first send, so that counts in its latency. */
  readonly joinSeconds: number;
  /** From when each record was due to be sent until the consumer had it. */
  readonly latencies: Percentiles;
  readonly complaints: readonly string[];
}

/** Connects, sends 1 MB a second, and reads it back. Fails if a record is lost or repeated. */
export async function behaveWell(reach: Reach, { protocol, topic, seconds }: Visit): Promise<Experience> {
  const complaints: string[] = [];
  const latencies = new Latencies();
  const steps = (seconds * 1000) / INTERVAL_MS;
  const allRead = deferred();
  let readCount = 0;
  const dueMs = (step: number) => startMs + step * INTERVAL_MS;

  const joinMs = performance.now();
  await using clients = await CONNECT[protocol](reach, topic, {
    complain: (trouble) => void complaints.push(String(trouble)),
    onRecord(key) {
      if (Number(key) !== readCount)
        allRead.reject(new Error(`Record ${key} of ${topic} arrived in place of record ${readCount}.`));
      latencies.record(performance.now() - dueMs(Math.floor(readCount / RECORDS_PER_STEP)));
      if (++readCount === steps * RECORDS_PER_STEP) allRead.resolve();
    },
  });
  const startMs = performance.now();

  async function send(): Promise<void> {
    for (let step = 0; step < steps; step++) {
      while (performance.now() < dueMs(step)) await sleep(dueMs(step) - performance.now());
      const keys = Array.from({ length: RECORDS_PER_STEP }, (_, index) => step * RECORDS_PER_STEP + index);
      clients.send(keys.map((key) => ({ key: String(key), value: PADDING })));
    }
  }

  await Promise.all([send(), allRead.promise]);
  return { topic, joinSeconds: (startMs - joinMs) / 1000, latencies: latencies.take(), complaints };
}
