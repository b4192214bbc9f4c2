import { join } from 'node:path';
import { machineMs } from '../drivers/clock.js';
import { type Settings, secondsSince } from '../drivers/commands.js';
import { checkReadBack, type Depth, payloadBytes } from '../payloads/checksum.js';
import { type PayloadRecord, writePayloadFile } from '../payloads/payload-file.js';
import type { Deployment } from '../products/product.js';
import { FIRST_RECORD, type Workload } from '../workloads.js';
import {
  countSegments,
  cpuSeconds,
  deviceWrittenBytes,
  machineCpuSeconds,
  peakRssBytes,
  resetPeakRss,
} from './counters.js';
import type { Lab } from './lab.js';

/**
 * The same on both sides, and far below either's default of 1 GiB, so that short runs roll segments:
 * sixteen partitions each roll once for every checkpoint of Tailrace's.
 */
export const SEGMENT_BYTES = 16 * 2 ** 20;

const FILL_TIMEOUT_MS = 600_000;

export interface Topic {
  readonly name: string;
  readonly load: Load;
  /** How many segments the broker had without this topic. */
  readonly otherSegments: number;
  /** A count for each producer that has written to it. */
  readonly acknowledged: number[];
}

/** A workload whose payload has been built and written out. */
export interface Load extends Workload {
  readonly records: readonly PayloadRecord[];
  readonly payloadPath: string;
}

export async function prepareLoad(lab: Lab, workload: Workload): Promise<Load> {
  const records = workload.payload();
  const payloadPath = join(lab.folder, `${workload.name}.payload`);
  await writePayloadFile(payloadPath, records);
  return { ...workload, records, payloadPath };
}

/** Running brokers with their client, and the measured steps that experiments are made of. */
export class Rig {
  readonly #lab: Lab;
  readonly deployment: Deployment;
  #topicsCreated = 0;

  /** Launches a broker on an empty folder, and times it until it has acknowledged one record. */
  static async start(
    lab: Lab,
    deploy: () => Promise<Deployment>,
  ): Promise<{ rig: Rig; startSeconds: number }> {
    const load = await prepareLoad(lab, FIRST_RECORD);
    const deployment = await deploy();
    const rig = new Rig(lab, deployment);
    for (const broker of deployment.brokers) await broker.listening();
    const topic = await rig.createTopic(load);
    await rig.#openProducer(topic, {});
    const startSeconds = secondsSince(deployment.launchedAtMs);

    await deployment.driver.call('closeProducer', {});
    await rig.deleteTopic(topic);
    return { rig, startSeconds };
  }

  private constructor(lab: Lab, deployment: Deployment) {
    this.#lab = lab;
    this.deployment = deployment;
  }

  async createTopic(
    load: Load,
    config: Readonly<Record<string, string>> = {},
    replicas = this.deployment.brokers.length,
  ): Promise<Topic> {
    const name = `${load.name}-${this.#topicsCreated++}`;
    const otherSegments = await this.#segments();
    const majority = Math.floor(replicas / 2) + 1;
    await this.deployment.driver.call('createTopic', {
      topic: name,
      partitions: load.partitions,
      replicas,
      config: { 'segment.bytes': `${SEGMENT_BYTES}`, 'min.insync.replicas': `${majority}`, ...config },
    });
    return { name, load, otherSegments, acknowledged: [] };
  }

  /** Returns once the files are gone, so that no later run pays for removing them. */
  async deleteTopic(...topics: Topic[]): Promise<void> {
    for (const { name } of topics) await this.deployment.driver.call('deleteTopic', { topic: name });
    const leftSegments = Math.min(...topics.map(({ otherSegments }) => otherSegments));
    await this.#lab.until(
      'the files of a deleted topic to go',
      async () => (await this.#segments()) <= leftSegments,
    );
    await this.#syncDisk();
  }

  async produce(topic: Topic, settings: Settings, minSeconds: number) {
    const { driver, dataFolder } = this.deployment;
    const leadIn = await this.#openProducer(topic, settings);
    await this.#syncDisk();
    const rollsBefore = await countSegments(dataFolder, 1);
    const writtenBefore = await deviceWrittenBytes(dataFolder);
    const metrics = await this.measure(topic, () => driver.call('produce', { minRecords: 1, minSeconds }));
    topic.acknowledged.push(leadIn + metrics.records);
    await driver.call('closeProducer', {});

    // What Kafka left in the page cache costs it no time, but does count as written.
    await this.#syncDisk();
    const writtenBytes = (await deviceWrittenBytes(dataFolder)) - writtenBefore;
    return {
      ...metrics,
      diskBytesPerPayloadByte: writtenBytes / payloadBytes(topic.load.records, metrics.records),
      segmentRolls: (await countSegments(dataFolder, 1)) - rollsBefore,
    };
  }

  /** For runs so short that a new producer would be cold. It stays open beside the rig's others. */
  async keepProducer(topic: Topic, settings: Settings) {
    const { driver } = this.deployment;
    let acknowledged = await this.#openProducer(topic, settings);
    return {
      produce: async (minSeconds: number) => {
        const timed = await driver.call('produce', { topic: topic.name, minRecords: 1, minSeconds });
        acknowledged += timed.records;
        await this.#syncDisk();
        return timed;
      },
      close: async () => {
        await driver.call('closeProducer', { topic: topic.name });
        topic.acknowledged.push(acknowledged);
      },
    };
  }

  /** Writes at least this many records, untimed. */
  async fill(topic: Topic, minRecords: number, settings: Settings = { call: 'sendMany' }): Promise<void> {
    const { driver } = this.deployment;
    const leadIn = await this.#openProducer(topic, settings);
    const input = { minRecords: minRecords - leadIn, minSeconds: 0 };
    const { records } = await driver.call('produce', input, FILL_TIMEOUT_MS);
    topic.acknowledged.push(leadIn + records);
    await driver.call('closeProducer', {});
    await this.#syncDisk();
  }

  /** In two rounds, since the end of the first throws away some of the code that it had compiled. */
  async warmUp(topic: Topic, settings: Settings, seconds: number): Promise<void> {
    await this.produce(topic, settings, seconds / 2);
    await this.produce(topic, settings, seconds / 2);
  }

  /** Fails unless the topic holds exactly the records that were acknowledged. */
  async consume(topic: Topic, settings: Settings, depth: Depth) {
    const { driver } = this.deployment;
    const { checksum, ...metrics } = await this.measure(topic, () =>
      driver.call('consume', { topic: topic.name, depth, settings }),
    );
    checkReadBack(topic.load.records, topic.acknowledged, depth, { records: metrics.records, checksum });
    return metrics;
  }

  /** Sends the payload once, so that connecting and each partition's first write come before the timing. */
  async #openProducer(topic: Topic, settings: Settings): Promise<number> {
    const { driver } = this.deployment;
    const { payloadPath, compression, form, records } = topic.load;
    await driver.call('openProducer', { topic: topic.name, payloadPath, compression, form, settings });
    const sent = await driver.call('produce', { minRecords: records.length, minSeconds: 0 });
    return sent.records;
  }

  /** Adds what the step cost the servers and the client to its result. */
  async measure<T extends { records: number; seconds: number }>(topic: Topic, step: () => Promise<T>) {
    const { brokers, coordinators, driver } = this.deployment;
    const pids = [...brokers, ...coordinators].map(({ pid }) => pid);
    const overServers = async (counter: (pid: number) => Promise<number>) =>
      (await Promise.all(pids.map(counter))).reduce((sum, each) => sum + each);
    const cpu = async () => ({
      broker: await overServers(cpuSeconds),
      client: await cpuSeconds(driver.pid),
      machine: await machineCpuSeconds(),
    });

    await Promise.all(pids.map(resetPeakRss));
    const before = await cpu();
    const startMs = machineMs();
    const result = await step();
    const roles = { Client: [driver.pid], 'Broker shard': brokers.map(({ pid }) => pid) };
    const span = { startMs, endMs: machineMs(), roles };
    const after = await cpu();
    const perMillion = (who: keyof typeof after) => ((after[who] - before[who]) / result.records) * 1e6;
    return {
      ...result,
      span,
      recordsPerSecond: result.records / result.seconds,
      payloadBytesPerSecond: payloadBytes(topic.load.records, result.records) / result.seconds,
      brokerCpuPerMillion: perMillion('broker'),
      clientCpuPerMillion: perMillion('client'),
      otherCpuPerMillion: Math.max(0, perMillion('machine') - perMillion('broker') - perMillion('client')),
      brokerPeakRssBytes: await overServers(peakRssBytes),
    };
  }

  #segments(): Promise<number> {
    return countSegments(this.deployment.dataFolder);
  }

  #syncDisk(): Promise<void> {
    return this.#lab.run({ name: 'sync', command: ['sync', '--file-system', this.#lab.folder] });
  }
}
