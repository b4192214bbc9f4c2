import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from '@tailrace/admin';
import type { Output } from './commands.js';

const POLL_INTERVAL_MS = 100;

export async function awaitBrokers(admin: Admin, count: number): Promise<void> {
  while ((await admin.describeCluster()).brokers.filter(({ live }) => live).length < count) {
    await sleep(POLL_INTERVAL_MS);
  }
}

/** The controller gives leadership back by itself. */
export async function settle(admin: Admin, topic: string): Promise<Output<'settle'>> {
  for (; ; await sleep(POLL_INTERVAL_MS)) {
    const { partitions } = await admin.describeTopic(topic);
    if (partitions.some(({ inSync, replicas }) => inSync.length < replicas.length)) continue;
    if (partitions.every(({ leader, replicas }) => leader === replicas[0])) {
      return { leaders: [...new Set(partitions.map(({ leader }) => leader as number))] };
    }
  }
}
