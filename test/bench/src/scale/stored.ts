import type { Topic } from '../harness/rig.js';
import { LARGE } from '../workloads.js';
import { crashAndRestart } from './outages.js';
import type { Finding, Plan, Site } from './survey.js';

/** Both products' default. */
const SEGMENT_BYTES = 2 ** 30;
/** Written before each further crash, so that there is something to recover. */
const FRESH_RECORDS = 100_000;
const LOOK_UPS = 100;

export type Size = 'less' | 'more';

export const restartWith = (size: Size) => `restart with ${size}`;
export const offsetIn = (size: Size) => `offset in ${size}`;
export const timeIn = (size: Size) => `time in ${size}`;

/** One topic grows through both sizes, and is then read back. */
export function growingStore(recordsAt: Readonly<Record<Size, number>>): Plan {
  return {
    name: 'stored',
    workload: LARGE,
    tunedAs: LARGE,
    async *measure(site, isWanted) {
      const { rig, load, producer, consumer } = site;
      const topic = await rig.createTopic(load, { 'segment.bytes': `${SEGMENT_BYTES}` });
      for (const size of ['less', 'more'] as const) {
        if (!isWanted(restartWith(size))) continue;
        const storedRecords = topic.acknowledged.reduce((total, count) => total + count, 0);
        await rig.fill(topic, recordsAt[size] - storedRecords, producer);
        yield* restarts(site, topic, size);
        yield* lookUps(site, topic, size);
      }
      await rig.consume(topic, consumer, 'valueEnds');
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
