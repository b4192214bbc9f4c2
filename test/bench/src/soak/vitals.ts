import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { rssBytes } from '../harness/counters.js';
import type { Probe } from '../harness/probe.js';
import type { Deployment } from '../products/product.js';

export const ROLES = ['broker', 'producer', 'consumer'] as const;

export type Vitals = Awaited<ReturnType<typeof takeVitals>>;

async function vitalsOf(pid: number) {
  return {
    rssBytes: await rssBytes(pid),
    descriptors: (await readdir(`/proc/${pid}/fd`)).length,
    maps: (await readFile(`/proc/${pid}/maps`, 'utf8')).trimEnd().split('\n').length,
  };
}

/** Retention may be deleting files meanwhile. */
async function usedBytes(folder: string): Promise<number> {
  let bytes = 0;
  for (const path of await readdir(folder, { recursive: true })) {
    const file = await stat(join(folder, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    bytes += (file?.blocks ?? 0) * 512;
  }
  return bytes;
}

/** The latencies are of the window since the last call. */
export async function takeVitals({ brokers, dataFolder }: Deployment, probe: Probe, atSeconds: number) {
  const { count, p99Seconds } = await probe.take();
  return {
    atSeconds,
    records: count,
    p99Seconds,
    diskBytes: await usedBytes(dataFolder),
    broker: await vitalsOf(brokers[0]?.pid ?? Number.NaN),
    producer: await vitalsOf(probe.sender.pid),
    consumer: await vitalsOf(probe.receiver.pid),
  };
}
