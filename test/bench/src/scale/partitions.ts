import { cpuSeconds, peakRssBytes, resetPeakRss } from '../harness/counters.js';
import { checkReadBack } from '../payloads/checksum.js';
import { SMALL } from '../workloads.js';
import { brokerOf, crashAndRestart, reachEveryPartition } from './outages.js';
import type { Plan } from './survey.js';

/** For what the first records left in memory to reach its files. */
const SETTLE_SECONDS = 5;
/** One round of Tailrace's look at every log for retention. */
const IDLE_SECONDS = 5;
const MOST_RESTARTS = 2;

export const CREATE_MANY = 'create many';
export const IDLE_MANY = 'idle many';
export const RESTART_MANY = 'restart many';

export function manyPartitions(partitions: number): Plan {
  return {
    name: 'many partitions',
    workload: { ...SMALL, name: 'many', partitions },
    async *measure(site, isWanted) {
      const { lab, rig, load, runs, consumer } = site;
      const startMs = performance.now();
      const topic = await rig.createTopic(load);
      yield {
        measurement: CREATE_MANY,
        metrics: { seconds: await reachEveryPartition(site, topic, startMs) },
      };

      const { pid } = brokerOf(site);
      await lab.sleep(SETTLE_SECONDS);
      await resetPeakRss(pid);
      const cpuBefore = await cpuSeconds(pid);
      await lab.sleep(IDLE_SECONDS);
      const brokerCores = ((await cpuSeconds(pid)) - cpuBefore) / IDLE_SECONDS;
      yield { measurement: IDLE_MANY, metrics: { brokerCores, brokerPeakRssBytes: await peakRssBytes(pid) } };

      for (let run = 0; run < Math.min(runs, MOST_RESTARTS) && isWanted(RESTART_MANY); run++) {
        yield { measurement: RESTART_MANY, metrics: { seconds: await crashAndRestart(site, topic) } };
      }
      await rig.consume(topic, consumer, 'everyByte');
    },
  };
}

/** One run, since the killed broker is not brought back. */
export function failoverOfMany(partitions: number): Plan {
  const name = 'fail over many';
  return {
    name,
    workload: { ...SMALL, name: 'many', partitions, brokers: 3 },
    async *measure(site) {
      const { lab, rig, load, consumer } = site;
      const topic = await rig.createTopic(load);
      await reachEveryPartition(site, topic, performance.now());
      const { leaders } = await rig.deployment.driver.call('settle', { topic: topic.name });
      await lab.sleep(SETTLE_SECONDS);

      const startMs = performance.now();
      await brokerOf(site, leaders[0]).stop('SIGKILL');
      yield { measurement: name, metrics: { seconds: await reachEveryPartition(site, topic, startMs) } };
      // The rig's own read would ask the dead broker for its costs.
      const input = { topic: topic.name, depth: 'everyByte', settings: consumer } as const;
      checkReadBack(
        load.records,
        topic.acknowledged,
        input.depth,
        await rig.deployment.driver.call('consume', input),
      );
    },
  };
}
