import { readBytes } from '../harness/counters.js';
import { startDriver } from '../harness/driver.js';
import type { Topic } from '../harness/rig.js';
import { payloadBytes } from '../payloads/checksum.js';
import { LARGE } from '../workloads.js';
import { besideLiveTraffic } from './live.js';
import { brokerOf, crashAndRestart } from './outages.js';
import type { Finding, Plan, Site } from './survey.js';

/** Both products' default. */
const SEGMENT_BYTES = 2 ** 30;
/** Written before each further crash, so that there is something to recover. */
const FRESH_RECORDS = 100_000;
const LOOK_UPS = 100;
const LEAST_COLD_SHARE = 0.95;

export type Size = 'less' | 'more';

export const restartWith = (size: Size) => `restart with ${size}`;
export const offsetIn = (size: Size) => `offset in ${size}`;
export const timeIn = (size: Size) => `time in ${size}`;
export const LIVE_ALONE = 'live alone';
export const COLD_READ = 'cold read';

/** One topic grows through both sizes, and is then read back from the disk. */
export function growingStore(recordsAt: Readonly<Record<Size, number>>): Plan {
  return {
    name: 'stored',
    workload: LARGE,
    tunedAs: LARGE,
    async *measure(site) {
      const { rig, load, producer } = site;
      const topic = await rig.createTopic(load, { 'segment.bytes': `${SEGMENT_BYTES}` });
      for (const size of ['less', 'more'] as const) {
        const storedRecords = topic.acknowledged.reduce((total, count) => total + count, 0);
        await rig.fill(topic, recordsAt[size] - storedRecords, producer);
        yield* restarts(site, topic, size);
        yield* lookUps(site, topic, size);
      }
      yield* await coldRead(site, topic);
    },
  };
}

async function* restarts(site: Site, topic: Topic, size: Size): AsyncIterable<Finding> {
  // Each of Kafka's takes longer than all of Tailrace's.
  const runs = site.system === 'kafka' ? 1 : site.runs;
  for (let run = 0; run < runs; run++) {
    if (run > 0) await site.rig.fill(topic, FRESH_RECORDS, site.producer);
    yield { measurement: restartWith(size), metrics: { seconds: await crashAndRestart(site, topic) } };
  }
}

async function* lookUps({ rig, runs }: Site, topic: Topic, size: Size): AsyncIterable<Finding> {
  const lookUp = (round: number) =>
    rig.deployment.driver.call('lookUp', { topic: topic.name, count: LOOK_UPS, round });
  await lookUp(0);
  for (let round = 1; round <= runs; round++) {
    const { offsetSeconds, timeSeconds } = await lookUp(round);
    yield { measurement: offsetIn(size), metrics: { waitSeconds: offsetSeconds } };
    yield { measurement: timeIn(size), metrics: { waitSeconds: timeSeconds } };
  }
}

async function coldRead(site: Site, topic: Topic): Promise<Finding[]> {
  const { lab, rig, load, consumer } = site;
  const evict = ['dd', 'if={}', 'iflag=nocache', 'count=0'];
  await lab.run({
    name: 'eviction',
    command: ['find', rig.deployment.dataFolder, '-name', '*.log', '-exec', ...evict, ';'],
  });
  const readFromDisk = async () => {
    const { pid } = brokerOf(site);
    const before = await readBytes(pid);
    const metrics = await rig.consume(topic, consumer, 'valueEnds');
    const fromDiskBytes = (await readBytes(pid)).fromDisk - before.fromDisk;
    if (fromDiskBytes < LEAST_COLD_SHARE * payloadBytes(load.records, metrics.records))
      throw new Error(`The backlog was not cold: the disk read only ${fromDiskBytes} bytes.`);
    return metrics;
  };
  return besideLiveTraffic(site, startDriver(lab, rig.deployment.driver.program), async (timed) => [
    { measurement: LIVE_ALONE, metrics: await timed() },
    { measurement: COLD_READ, metrics: await timed(readFromDisk) },
  ]);
}
