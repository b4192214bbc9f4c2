import { readBytes } from '../harness/counters.js';
import type { Topic } from '../harness/rig.js';
import { payloadBytes } from '../payloads/checksum.js';
import type { Neighbour } from './neighbours.js';
import { brokerOf } from './outages.js';
import type { Site } from './survey.js';

const LEAST_COLD_SHARE = 0.95;

export const COLD_READ = 'cold read';

/** A consumer reads a backlog that has been dropped from the page cache. */
export function coldRead(backlogRecords: number): Neighbour {
  return {
    measurement: COLD_READ,
    async prepare(site) {
      const { rig, load, producer } = site;
      const topic = await rig.createTopic(load);
      await rig.fill(topic, backlogRecords, producer);
      return async (timed) => {
        await evict(site, topic);
        return timed(() => readFromDisk(site, topic));
      };
    },
  };
}

/** Both products start the names of a topic's folders with its own. */
function evict({ lab, rig }: Site, { name }: Topic): Promise<void> {
  const segments = [rig.deployment.dataFolder, '-path', `*/${name}-*/*.log`];
  const command = ['find', ...segments, '-exec', 'dd', 'if={}', 'iflag=nocache', 'count=0', ';'];
  return lab.run({ name: 'eviction', command });
}

async function readFromDisk(site: Site, topic: Topic) {
  const { pid } = brokerOf(site);
  const before = await readBytes(pid);
  const metrics = await site.rig.consume(topic, site.consumer, 'valueEnds');
  const fromDiskBytes = (await readBytes(pid)).fromDisk - before.fromDisk;
  if (fromDiskBytes < LEAST_COLD_SHARE * payloadBytes(topic.load.records, metrics.records))
    throw new Error(`The backlog was not cold: the disk read only ${fromDiskBytes} bytes.`);
  return metrics;
}
