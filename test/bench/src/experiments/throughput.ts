import type { Settings } from '../drivers/commands.js';
import { Lab } from '../harness/lab.js';
import { type Load, prepareLoad, Rig, type Topic } from '../harness/rig.js';
import type { Options } from '../options.js';
import { deploy } from '../products/deploy.js';
import { CONSUMER_AXES, hasManyPartitions, REPLICATION_SETTINGS } from '../products/kafka/axes.js';
import { startingPoint } from '../products/kafka/search.js';
import { type ProductName, SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';

interface Variation {
  /** For a workload that fills segments slowly, to run for longer than the others. */
  readonly durationFactor?: number;
  /** For several JVMs that compile their code on the same cores. */
  readonly warmUpFactor?: number;
  /** The workload whose sweep gives Kafka's client settings, when this one has no sweep of its own. */
  readonly tunedAs?: Workload;
}

interface Contestant {
  readonly system: SystemName;
  readonly rig: Rig;
  readonly producer: Settings;
  readonly consumer: Settings;
}

/** One producer fills a topic as fast as it can, and one consumer reads it back. */
export class Throughput implements Experiment {
  readonly name: string;
  readonly produce: string;
  readonly consume: string;
  readonly #durationFactor: number;
  readonly #warmUpFactor: number;
  readonly #tunedAs: Workload;

  constructor(
    private readonly workload: Workload,
    { durationFactor = 1, warmUpFactor = 1, tunedAs = workload }: Variation = {},
  ) {
    this.name = workload.name;
    this.produce = `produce ${workload.name}`;
    this.consume = `consume ${workload.name}`;
    this.#durationFactor = durationFactor;
    this.#warmUpFactor = warmUpFactor;
    this.#tunedAs = tunedAs;
  }

  demand(wanted: readonly Series[]) {
    return {
      workload: this.#tunedAs,
      systems: systemsOf(wanted).flatMap((system) => SYSTEMS[system].sweptOn ?? []),
      consumes: wanted.some(
        ({ measurement, system }) => measurement === this.consume && SYSTEMS[system].sweptOn,
      ),
    };
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, kafka, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, this.workload);
    const kafkaSettings = load.brokers > 1 ? REPLICATION_SETTINGS : {};

    const rigs = new Map<ProductName, Rig>();
    const contestants: Contestant[] = [];
    for (const system of systemsOf(wanted)) {
      const { product, producerSettings, consumerSettings, sweptOn } = SYSTEMS[system];
      const launch = () => deploy(lab, product, load, context, kafkaSettings);
      const rig = rigs.get(product) ?? (await Rig.start(lab, launch)).rig;
      rigs.set(product, rig);
      const tuning = sweptOn && kafka?.clients[this.#tunedAs.name];
      const producer = { ...producerSettings, ...(sweptOn && tuning?.producers[sweptOn]) };
      // Where only the read-back consumes, a good guess keeps it short.
      const consumer = tuning
        ? { ...startingPoint(CONSUMER_AXES), ...tuning.consumer }
        : { ...consumerSettings };
      contestants.push({ system, rig, producer, consumer });
    }

    if (hasManyPartitions(load)) yield* this.#onKeptTopics(contestants, load, options);
    else yield* this.#onNewTopics(contestants, load, options, wanted);
  }

  async *#onNewTopics(contestants: Contestant[], load: Load, options: Options, wanted: readonly Series[]) {
    for (const { system, rig, producer, consumer } of contestants) {
      const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
      await rig.warmUp(topic, producer, options.warmUp * this.#warmUpFactor);
      if (this.#timesConsumer(wanted, system)) await rig.consume(topic, consumer, 'valueEnds');
      await rig.deleteTopic(topic);
    }

    for (let run = 0; run < options.runs; run++) {
      for (const contestant of contestants) {
        const { system, rig, consumer } = contestant;
        const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
        yield await this.#produce(contestant, topic, options);
        await rig.consume(topic, consumer, 'everyByte');
        if (this.#timesConsumer(wanted, system)) {
          const metrics = await rig.consume(topic, consumer, 'valueEnds');
          yield { measurement: this.consume, system, metrics };
        }
        await rig.deleteTopic(topic);
      }
    }
  }

  /** Kafka takes longer to create and delete thousands of partitions than a run takes. */
  async *#onKeptTopics(contestants: Contestant[], load: Load, options: Options) {
    const topics = new Map<Contestant, Topic>();
    for (const contestant of contestants) {
      const { system, rig, producer } = contestant;
      const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
      await rig.warmUp(topic, producer, options.warmUp * this.#warmUpFactor);
      topics.set(contestant, topic);
    }
    for (let run = 0; run < options.runs; run++) {
      for (const [contestant, topic] of topics) yield await this.#produce(contestant, topic, options);
    }
    for (const [{ rig, consumer }, topic] of topics) await rig.consume(topic, consumer, 'everyByte');
  }

  async #produce(
    { system, rig, producer }: Contestant,
    topic: Topic,
    { duration }: Options,
  ): Promise<Sample> {
    const metrics = await rig.produce(topic, producer, duration * this.#durationFactor);
    return { measurement: this.produce, system, metrics };
  }

  #timesConsumer(wanted: readonly Series[], system: SystemName): boolean {
    return wanted.some((series) => series.measurement === this.consume && series.system === system);
  }
}
