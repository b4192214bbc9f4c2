import type { Topic } from '../harness/rig.js';
import { checkReadBack } from '../payloads/checksum.js';
import type { Metrics } from '../report/metrics.js';
import { SMALL } from '../workloads.js';
import type { Finding, Plan, Site } from './survey.js';

/** A JVM's compilers get little of the machine among a thousand threads. */
const WARM_UP_SECONDS = { kafka: 8, others: 3 };
const RUN_SECONDS = 1;

export const CONSUMERS = 'consumers';
export const CONNECTIONS = 'connections';
export const COMMITS = 'commits';

interface Sizes {
  readonly consumers: number;
  readonly backlogRecords: number;
  readonly connections: number;
  readonly groups: number;
}

/** One broker meets each crowd in turn. */
export function crowds({ consumers, backlogRecords, connections, groups }: Sizes): Plan {
  return {
    name: 'crowds',
    workload: SMALL,
    tunedAs: SMALL,
    kafkaSettings: { 'offsets.topic.replication.factor': 1 },
    async *measure(site, isWanted) {
      if (isWanted(CONSUMERS)) yield* manyConsumers(site, consumers, backlogRecords);
      if (isWanted(CONNECTIONS)) yield* manyConnections(site, connections);
      if (isWanted(COMMITS)) yield* manyGroups(site, groups);
    },
  };
}

/** Each consumer reads the whole topic. */
async function* manyConsumers(site: Site, size: number, backlogRecords: number): AsyncIterable<Finding> {
  const { rig, load, runs, producer, consumer } = site;
  const topic = await rig.createTopic(load);
  await rig.fill(topic, backlogRecords, producer);
  const input = { topic: topic.name, size, depth: 'valueEnds', settings: consumer } as const;
  const readTogether = () => rig.deployment.driver.call('consumeTogether', input);
  await readTogether();
  for (let run = 0; run < runs; run++) {
    const { tallies, ...metrics } = await rig.measure(topic, readTogether);
    for (const tally of tallies) checkReadBack(load.records, topic.acknowledged, input.depth, tally);
    yield { measurement: CONSUMERS, metrics };
  }
}

async function* manyConnections(site: Site, size: number): AsyncIterable<Finding> {
  const { rig, load, consumer } = site;
  const { driver } = rig.deployment;
  const topic = await rig.createTopic(load);
  await driver.call('gatherProducers', { topic: topic.name, payloadPath: load.payloadPath, size });
  topic.acknowledged.push(yield* drive(site, topic, CONNECTIONS));
  await driver.call('closeProducers', {});
  await rig.consume(topic, consumer, 'everyByte');
}

async function* manyGroups(site: Site, size: number): AsyncIterable<Finding> {
  const { rig, load, producer } = site;
  const { driver } = rig.deployment;
  const topic = await rig.createTopic({ ...load, partitions: 1 });
  await rig.fill(topic, load.records.length, producer);
  await driver.call('gatherGroups', { topic: topic.name, size });
  const commits = yield* drive(site, topic, COMMITS);
  const { sum } = await driver.call('sumCommits', {});
  if (sum !== commits) throw new Error(`${commits} commits were answered, but the offsets add up to ${sum}.`);
}

/** Yields each run's figures, and returns the count of all steps. */
async function* drive(
  { rig, runs, system }: Site,
  topic: Topic,
  measurement: string,
): AsyncGenerator<Finding, number> {
  const step = (seconds: number) => rig.deployment.driver.call('driveCrowd', { seconds });
  const warmUpSeconds = WARM_UP_SECONDS[system === 'kafka' ? 'kafka' : 'others'];
  // The first step connects.
  let steps = (await step(0)).records + (await step(warmUpSeconds)).records;
  for (let run = 0; run < runs; run++) {
    const { payloadBytesPerSecond: _, ...costs } = await rig.measure(topic, () => step(RUN_SECONDS));
    steps += costs.records;
    const metrics: Metrics = { ...costs, handledPerSecond: costs.recordsPerSecond };
    yield { measurement, metrics };
  }
  return steps;
}
