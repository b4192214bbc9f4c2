import { secondsSince } from '../drivers/commands.js';
import { payloadBytes } from '../payloads/checksum.js';
import { REPLICATION_SETTINGS } from '../products/kafka/axes.js';
import { LARGE } from '../workloads.js';
import type { Plan } from './survey.js';

/** A topic moves back and forth between two brokers, so each run makes a new replica and reads it back. */
export function catchUp(records: number): Plan {
  const name = 'catch up';
  return {
    name,
    workload: { ...LARGE, brokers: 2 },
    tunedAs: LARGE,
    kafkaSettings: REPLICATION_SETTINGS,
    // Kafka has no limit unless it is given one.
    variant: { brokerFlags: ['--catch-up-rate=1TiB'] },
    async *measure({ rig, load, runs, producer, consumer }) {
      const topic = await rig.createTopic(load, {}, 1);
      const moveTo = (broker: number) =>
        rig.deployment.driver.call('moveTopic', { topic: topic.name, partitions: load.partitions, broker });
      await moveTo(1);
      await rig.fill(topic, records, producer);

      for (let run = 0; run < runs; run++) {
        const startMs = performance.now();
        await moveTo(2 - (run % 2));
        const seconds = secondsSince(startMs);
        const read = await rig.consume(topic, consumer, 'everyByte');
        const payloadBytesPerSecond = payloadBytes(load.records, read.records) / seconds;
        yield { measurement: name, metrics: { payloadBytesPerSecond } };
      }
    },
  };
}
