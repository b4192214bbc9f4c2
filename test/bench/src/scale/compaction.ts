import { secondsSince } from '../drivers/commands.js';
import { readBytes } from '../harness/counters.js';
import { prepareLoad, SEGMENT_BYTES, type Topic } from '../harness/rig.js';
import { checkReadBack, payloadBytes } from '../payloads/checksum.js';
import { randomRecords } from '../payloads/generate.js';
import { ONE_PARTITION } from '../workloads.js';
import type { Neighbour } from './neighbours.js';
import { brokerOf } from './outages.js';
import type { Site } from './survey.js';

const VALUE_BYTES = 100;
const POLL_SECONDS = 0.02;
/** Far more than live traffic makes a broker read between two polls. */
const BUSY_BYTES = 256 * 1024;
/** Longer than any pause within a compaction. */
const QUIET_SECONDS = 0.75;

export const COMPACT = 'compact';

/** Every key is written `rounds` times to one partition, which is then given the policy to compact. */
export function compaction(keys: number, rounds: number): Neighbour {
  const workload = { ...ONE_PARTITION, name: 'keys', payload: () => randomRecords(keys, VALUE_BYTES) };
  return {
    measurement: COMPACT,
    async prepare(site) {
      const { lab, rig, runs, producer } = site;
      const load = await prepareLoad(lab, workload);
      const storedBytes = payloadBytes(load.records, keys * rounds);
      const topics: Topic[] = [];
      while (topics.length < runs) {
        const topic = await rig.createTopic(load);
        await rig.fill(topic, keys * rounds, producer);
        topics.push(topic);
      }
      return async (timed) => {
        const topic = topics.pop() as Topic;
        await rig.deployment.driver.call('alterTopic', {
          topic: topic.name,
          config: { 'cleanup.policy': 'compact' },
        });
        const reads = new ReadWatch(site);
        await reads.begun();
        const metrics = await timed(async () => ({
          payloadBytesPerSecond: storedBytes / (await reads.ended()),
        }));
        await checkCompacted(site, topic);
        return metrics;
      };
    },
  };
}

/** Neither product says when it compacts, but nothing else here makes a broker read much. */
class ReadWatch {
  #readBytes = Infinity;
  #beganAtMs = 0;

  constructor(private readonly site: Site) {}

  async begun(): Promise<void> {
    await this.site.lab.until('compaction to begin', () => this.#hasRead());
    this.#beganAtMs = performance.now();
  }

  /** Gives the seconds from the first read to the last. */
  async ended(): Promise<number> {
    let lastReadMs = performance.now();
    while (secondsSince(lastReadMs) < QUIET_SECONDS) {
      await this.site.lab.sleep(POLL_SECONDS);
      if (await this.#hasRead()) lastReadMs = performance.now();
    }
    return (lastReadMs - this.#beganAtMs) / 1000;
  }

  async #hasRead(): Promise<boolean> {
    const before = this.#readBytes;
    this.#readBytes = (await readBytes(brokerOf(this.site).pid)).byCalls;
    return this.#readBytes - before >= BUSY_BYTES;
  }
}

/** What is left of whole rounds is their end: a record of every key, and then the segment that is still open. */
async function checkCompacted({ rig, consumer }: Site, topic: Topic): Promise<void> {
  const { load } = topic;
  const keys = load.records.length;
  const read = await rig.deployment.driver.call('consume', {
    topic: topic.name,
    depth: 'everyByte',
    settings: consumer,
  });
  if (read.records < keys || read.records > keys + SEGMENT_BYTES / VALUE_BYTES)
    throw new Error(`Compaction left ${read.records} records of ${keys} keys.`);
  checkReadBack(load.records.toReversed(), [read.records], 'everyByte', read);
}
