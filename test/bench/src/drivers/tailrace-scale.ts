import { setTimeout as sleep } from 'node:timers/promises';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { invariant } from '@tailrace/errors';
import { type Input, type Output, secondsSince } from './commands.js';
import type { ScaleCommands } from './scale-commands.js';
import { Crowd } from './tailrace-crowd.js';
import { consume } from './tailrace-reader.js';

const POLL_INTERVAL_MS = 20;
const LOOK_UP_BYTES = 64 * 1024;
/** Its multiples scatter evenly between 0 and 1. */
const GOLDEN_RATIO = 0.618_033_988_749_895;

export function scaleCommands(brokers: string[]): ScaleCommands {
  const crowd = new Crowd(brokers);
  return {
    gatherProducers: (input) => crowd.gatherProducers(input),
    closeProducers: () => crowd.closeProducers(),
    gatherGroups: (input) => crowd.gatherGroups(input),
    driveCrowd: ({ seconds }) => crowd.drive(seconds),
    sumCommits: () => crowd.sumCommits(),
    async consumeTogether({ size, ...input }) {
      const startMs = performance.now();
      const tallies = await Promise.all(Array.from({ length: size }, () => consume({ brokers }, input)));
      return {
        tallies,
        records: tallies.reduce((sum, { records }) => sum + records, 0),
        seconds: secondsSince(startMs),
      };
    },
    lookUp: (input) => lookUp(brokers, input),
    moveTopic: (input) => moveTopic(brokers, input),
    async alterTopic({ topic, config }) {
      await using admin = new Admin({ brokers });
      await admin.alterTopic(topic, { config });
    },
  };
}

async function lookUp(
  brokers: string[],
  { topic, count, round }: Input<'lookUp'>,
): Promise<Output<'lookUp'>> {
  const topics = [{ topic, partitions: [0] }];
  await using consumer = new Consumer({ brokers, topics, from: 'latest', maxBytes: LOOK_UP_BYTES });
  const partition = { topic, partition: 0 };
  const endOffset = await consumer.position(partition);
  const records = consumer.records();
  let offsetSeconds = 0;
  let timeSeconds = 0;
  for (let index = round * count; index < (round + 1) * count; index++) {
    const offset = Math.floor(((index * GOLDEN_RATIO) % 1) * endOffset);
    const seekStartMs = performance.now();
    await consumer.seek(partition, { offset });
    const { value: record } = await records.next();
    offsetSeconds += secondsSince(seekStartMs) / count;
    invariant(record.offset === offset, 'a seek leads to the record at its offset');

    const timeStartMs = performance.now();
    await consumer.seek(partition, { timestamp: record.timestamp });
    timeSeconds += secondsSince(timeStartMs) / count;
    invariant(
      (await consumer.position(partition)) <= offset,
      "a record's time leads no further than the record",
    );
  }
  return { offsetSeconds, timeSeconds };
}

async function moveTopic(
  brokers: string[],
  { topic, partitions, broker }: Input<'moveTopic'>,
): Promise<void> {
  await using admin = new Admin({ brokers });
  const move = (partition: number) => admin.reassign({ topic, partition, replicas: [broker] });
  await Promise.all(Array.from({ length: partitions }, (_, partition) => move(partition)));
  // `waitForMoves` asks too seldom to time them.
  while ((await admin.listMoves({ topic })).length > 0) await sleep(POLL_INTERVAL_MS);
}
