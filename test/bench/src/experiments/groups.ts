import { type Driver, startDriver } from '../harness/driver.js';
import { Lab } from '../harness/lab.js';
import { prepareLoad, Rig, type Topic } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import type { Metrics } from '../report/metrics.js';
import { LARGE, ONE_PARTITION, SMALL, type Workload } from '../workloads.js';
import type { Context, Experiment, Sample, Series } from './experiment.js';

const STALL_SECONDS = 60;
const STALL_TIMEOUT_MS = 600_000;

/** Something that a consumer group does on a topic with a backlog. */
export interface Trial {
  readonly name: string;
  readonly workload: Workload;
  readonly backlogRecords: number;
  /** For a trial that is long, and varies little. */
  readonly isRunOnce?: boolean;
  measure(driver: Driver, topic: Topic): Promise<Metrics>;
}

function checkHandled({ acknowledged }: Topic, records: number): void {
  const written = acknowledged.reduce((total, count) => total + count);
  if (records !== written) throw new Error(`The group handled ${records} records of ${written}.`);
}

function handling(handlerMs: number): Trial['measure'] {
  return async (driver, topic) => {
    const input = { topic: topic.name, handlerMs, concurrency: 256 };
    const { records, seconds } = await driver.call('handleBacklog', input);
    checkHandled(topic, records);
    return { handledPerSecond: records / seconds };
  };
}

export const SLOW_HANDLER: Trial = {
  name: 'slow handler',
  workload: ONE_PARTITION,
  backlogRecords: 100_000,
  measure: handling(10),
};

export const EMPTY_HANDLER: Trial = {
  name: 'empty handler',
  workload: ONE_PARTITION,
  backlogRecords: 6_000_000,
  measure: handling(0),
};

export const NEW_GROUP: Trial = {
  name: 'new group',
  workload: SMALL,
  backlogRecords: 1,
  async measure(driver, { name }) {
    return { waitSeconds: (await driver.call('awaitFirstRecord', { topic: name })).seconds };
  },
};

export const CLEAN_LEAVE: Trial = {
  name: 'clean leave',
  workload: SMALL,
  backlogRecords: 1,
  async measure(driver, { name, load: { partitions } }) {
    return { waitSeconds: (await driver.call('handOver', { topic: name, partitions })).seconds };
  },
};

export const STALL: Trial = {
  name: 'stall',
  workload: LARGE,
  backlogRecords: 10_000_000,
  isRunOnce: true,
  async measure(driver, topic) {
    const input = { topic: topic.name, seconds: STALL_SECONDS };
    const { records, growthBytes, lateGrowthBytes } = await driver.call('stall', input, STALL_TIMEOUT_MS);
    checkHandled(topic, records);
    return { clientGrowthBytes: growthBytes, clientLateGrowthBytes: lateGrowthBytes };
  },
};

/** No run is a warm-up, so the first also creates the groups' topic and meets cold code on both sides. */
export class GroupTrial implements Experiment {
  readonly name: string;

  constructor(private readonly trial: Trial) {
    this.name = trial.name;
  }

  async *run(_wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { workload, backlogRecords, isRunOnce, measure } = this.trial;
    const { options, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, workload);
    const { rig } = await Rig.start(lab, () => deploy(lab, 'tailrace', load, context));
    const topic = await rig.createTopic(load);
    await rig.fill(topic, backlogRecords);

    // A process of its own, so that memory which producing left free cannot hide the consumer's.
    const driver = startDriver(lab, rig.deployment.driver.program);
    await driver.call('load', {});
    for (let run = 0; run < (isRunOnce ? 1 : options.runs); run++) {
      yield { measurement: this.name, system: 'tailrace', metrics: await measure(driver, topic) };
    }
  }
}
