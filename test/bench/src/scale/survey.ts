import type { Settings } from '../drivers/commands.js';
import {
  type Context,
  type Experiment,
  type Sample,
  type Series,
  systemsOf,
} from '../experiments/experiment.js';
import { Lab } from '../harness/lab.js';
import { type Load, prepareLoad, Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { CONSUMER_AXES } from '../products/kafka/axes.js';
import { startingPoint } from '../products/kafka/search.js';
import type { TailraceVariant } from '../products/tailrace.js';
import { SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';

const MOST_RUNS = 3;

export type Finding = Omit<Sample, 'system'>;

export interface Setting {
  readonly workload: Workload;
  /** The workload whose sweep gives the settings with which Kafka's client writes in bulk. */
  readonly tunedAs?: Workload;
  readonly kafkaSettings?: Settings;
  readonly variant?: TailraceVariant;
}

/** One system's running brokers. */
export interface Site {
  readonly lab: Lab;
  readonly rig: Rig;
  readonly load: Load;
  readonly system: SystemName;
  readonly runs: number;
  /** For writing and reading in bulk. */
  readonly producer: Settings;
  readonly consumer: Settings;
}

export interface Plan extends Setting {
  readonly name: string;
  measure(site: Site, isWanted: (measurement: string) => boolean): AsyncIterable<Finding>;
}

export async function openSite(
  lab: Lab,
  system: SystemName,
  setting: Setting,
  context: Context,
): Promise<Site> {
  const { workload, tunedAs, kafkaSettings, variant } = setting;
  const { product, sweptOn } = SYSTEMS[system];
  const load = await prepareLoad(lab, workload);
  const { rig } = await Rig.start(lab, () => deploy(lab, product, load, context, kafkaSettings, variant));
  const tuning = tunedAs && context.kafka?.clients[tunedAs.name];
  const producer = sweptOn ? { ...tuning?.producers[sweptOn] } : { call: 'sendMany' };
  const consumer = sweptOn ? { ...startingPoint(CONSUMER_AXES), ...tuning?.consumer } : {};
  return { lab, rig, load, system, runs: Math.min(context.options.runs, MOST_RUNS), producer, consumer };
}

/** Follows a plan on each system, one after the other, each with the machine and its page cache to itself. */
export class Survey implements Experiment {
  readonly name: string;
  readonly demand: Experiment['demand'];

  constructor(private readonly plan: Plan) {
    const { name, tunedAs } = plan;
    this.name = name;
    this.demand = tunedAs && (() => ({ workload: tunedAs, systems: ['kafka'], consumes: false }));
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    for (const system of systemsOf(wanted)) {
      await using lab = await Lab.open(context.options.data, context.signal);
      const site = await openSite(lab, system, this.plan, context);
      const isWanted = (measurement: string) =>
        wanted.some((series) => series.system === system && series.measurement === measurement);
      for await (const finding of this.plan.measure(site, isWanted)) yield { ...finding, system };
    }
  }
}
