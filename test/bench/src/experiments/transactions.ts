import type { Settings } from '../drivers/commands.js';
import { Lab } from '../harness/lab.js';
import { prepareLoad, Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { CONSUMER_AXES, TRANSACTION_SETTINGS } from '../products/kafka/axes.js';
import { startingPoint } from '../products/kafka/search.js';
import { SYSTEMS, type SystemName } from '../systems.js';
import { SMALL, type Workload } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';

/** How a producer groups its records. Without settings it uses no transactions. */
export type Grouping = {
  transactionMs?: number;
  overlap?: 1;
  transactionRecords?: number;
  producers?: number;
};

/** Kafka's client has nothing to wait for in a small transaction, and asks again at once when it is told to. */
const SMALL_TRANSACTION_SETTINGS: Settings = { 'linger.ms': 0, 'retry.backoff.ms': 1 };

/** Producers fill a topic as fast as they can, in each of several ways in turn. */
export class Transacting implements Experiment {
  readonly name: string;

  constructor(
    private readonly workload: Workload,
    private readonly groupings: Readonly<Record<string, Grouping>>,
  ) {
    this.name = `transactions, ${workload.name}`;
  }

  demand(wanted: readonly Series[]) {
    const systems = systemsOf(wanted).flatMap((system) => SYSTEMS[system].sweptOn ?? []);
    return { workload: SMALL, systems, consumes: false };
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, this.workload);
    const rigs = new Map<string, Rig>();
    const contestants = [];
    for (const system of systemsOf(wanted)) {
      // The coordinator's log has to be synced too, and only the broker's setting reaches that.
      const syncs: Settings = system === 'kafka-synced' ? { 'log.flush.interval.messages': 1 } : {};
      const launch = () =>
        deploy(lab, SYSTEMS[system].product, load, context, { ...TRANSACTION_SETTINGS, ...syncs });
      const broker = system === 'kafka-synced' ? system : SYSTEMS[system].product;
      const rig = rigs.get(broker) ?? (await Rig.start(lab, launch)).rig;
      rigs.set(broker, rig);
      for (const [measurement, grouping] of Object.entries(this.groupings)) {
        if (!wanted.some((series) => series.system === system && series.measurement === measurement))
          continue;
        const settings = producerSettings(system, grouping, context);
        const topic = await rig.createTopic(load);
        await rig.warmUp(topic, settings, options.warmUp);
        await rig.deleteTopic(topic);
        contestants.push({ system, measurement, rig, settings, grouping });
      }
    }

    for (let run = 0; run < options.runs; run++) {
      for (const { system, measurement, rig, settings, grouping } of contestants) {
        const topic = await rig.createTopic(load);
        const metrics = await rig.produce(topic, settings, options.duration);
        await rig.consume(topic, consumerSettings(system), 'everyByte');
        await rig.deleteTopic(topic);
        const { transactionRecords } = grouping;
        const rate = transactionRecords && {
          transactionsPerSecond: metrics.recordsPerSecond / transactionRecords,
        };
        yield { measurement, system, metrics: { ...metrics, ...rate } };
      }
    }
  }
}

function producerSettings(system: SystemName, grouping: Grouping, { kafka }: Context): Settings {
  const { sweptOn, producerSettings } = SYSTEMS[system];
  const tuned = sweptOn && kafka?.clients[SMALL.name]?.producers[sweptOn];
  const own = sweptOn && grouping.transactionRecords ? SMALL_TRANSACTION_SETTINGS : tuned;
  return { ...producerSettings, ...own, ...grouping };
}

function consumerSettings(system: SystemName): Settings {
  return SYSTEMS[system].sweptOn
    ? { ...startingPoint(CONSUMER_AXES), 'isolation.level': 'read_committed' }
    : {};
}
