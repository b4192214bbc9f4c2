import type { Settings, Timed } from '../drivers/commands.js';
import { Lab } from '../harness/lab.js';
import { type Load, prepareLoad, Rig, type Topic } from '../harness/rig.js';
import type { Options } from '../options.js';
import type { Depth } from '../payloads/checksum.js';
import { deploy } from '../products/deploy.js';
import type { KafkaTuning } from '../products/kafka/tuning.js';
import { type ProductName, SYSTEMS, type SystemName } from '../systems.js';
import { JSON_LZ4, SMALL, type Workload } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';

const MOST_RUNS = 3;
/** Of `--duration`, for a run and for the warm-up of each shape. */
const RUN_SHARE = 1 / 12;
/** Of `--warm-up`, once for each product. */
const WARM_UP_SHARE = 0.5;
/** The command's runs include starting it. */
const CLI_RUN_FACTOR = 3;

export interface Shape extends Workload {
  /** The workload whose sweep gives Kafka's producer settings. */
  readonly tunedAs: Workload;
  /** What a timed read looks at. */
  readonly depth: Depth;
  readonly topicConfig?: Readonly<Record<string, string>>;
  readonly producerSettings?: Settings;
}

export const producingOf = ({ name }: Shape) => `produce ${name}`;
export const consumingOf = ({ name }: Shape) => `consume ${name}`;

/** Many shapes of load in short runs. Each product's broker and client serve them all. */
export class ShapeSurvey implements Experiment {
  readonly name = 'shapes';

  constructor(private readonly shapes: readonly Shape[]) {}

  demand(wanted: readonly Series[]) {
    return this.shapes.flatMap((shape) => {
      const { writers, readers } = castOf(shape, wanted);
      const systems = writers.flatMap((system) => SYSTEMS[system].sweptOn ?? []);
      const consumes = readers.some((system) => SYSTEMS[system].sweptOn);
      return [
        { workload: shape.tunedAs, systems, consumes: false },
        { workload: readsAs(shape), systems: [], consumes },
      ];
    });
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, kafka, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const rigs = new Map<ProductName, Rig>();
    for (const product of new Set(systemsOf(wanted).map((system) => SYSTEMS[system].product))) {
      const { rig } = await Rig.start(lab, () =>
        deploy(lab, product, { ...SMALL, name: this.name }, context),
      );
      rigs.set(product, rig);
    }

    let isCold = true;
    for (const shape of this.shapes) {
      const cast = castOf(shape, wanted);
      if (cast.writers.length === 0) continue;
      const contest = new Contest(shape, await prepareLoad(lab, shape), rigs, kafka);
      if (isCold) await contest.warmUp(cast, options.warmUp * WARM_UP_SHARE);
      isCold = false;
      yield* contest.run(cast, options);
    }
  }
}

interface Cast {
  readonly writers: readonly SystemName[];
  readonly readers: readonly SystemName[];
}

function castOf(shape: Shape, wanted: readonly Series[]): Cast {
  const systems = (name: string) => systemsOf(wanted.filter(({ measurement }) => measurement === name));
  const writers = systems(producingOf(shape));
  const hasTopic = (reader: SystemName) => writers.some((writer) => sharesProduct(writer, reader));
  return { writers, readers: systems(consumingOf(shape)).filter(hasTopic) };
}

function sharesProduct(one: SystemName, other: SystemName): boolean {
  return SYSTEMS[one].product === SYSTEMS[other].product;
}

/** Only these two workloads have a sweep of the consumer's settings. */
function readsAs({ tunedAs }: Shape): Workload {
  return tunedAs === JSON_LZ4 ? JSON_LZ4 : SMALL;
}

function sampleOf(measurement: string, system: SystemName, { records, seconds }: Timed): Sample {
  return { measurement, system, metrics: { recordsPerSecond: records / seconds } };
}

/** One shape. Each writer fills a topic of its own, and each reader reads the first that its product has. */
class Contest {
  readonly #topics = new Map<SystemName, Topic>();

  constructor(
    private readonly shape: Shape,
    private readonly load: Load,
    private readonly rigs: ReadonlyMap<ProductName, Rig>,
    private readonly kafka: KafkaTuning | undefined,
  ) {}

  /** A JVM needs seconds to compile the code that all shapes share. */
  async warmUp({ writers }: Cast, seconds: number): Promise<void> {
    for (const system of writers.filter((each) => each === this.#firstOfProduct(writers, each))) {
      await this.#rig(system).warmUp(
        await this.#createTopic(system),
        this.#producerSettings(system),
        seconds,
      );
    }
    await this.#readBack();
    await this.#deleteTopics();
  }

  async *run({ writers, readers }: Cast, options: Options): AsyncIterable<Sample> {
    const runs = Math.min(options.runs, MOST_RUNS);
    yield* this.#produce(writers, runs, options.duration * RUN_SHARE);
    await this.#readBack();
    for (let run = 0; run < runs; run++) {
      for (const system of readers) {
        const topic = this.#topics.get(this.#firstOfProduct(writers, system)) as Topic;
        const settings = { ...this.#consumerSettings(system), ...SYSTEMS[system].consumerSettings };
        const timed = await this.#rig(system).consume(topic, settings, this.shape.depth);
        yield sampleOf(consumingOf(this.shape), system, timed);
      }
    }
    await this.#deleteTopics();
  }

  async *#produce(writers: readonly SystemName[], runs: number, runSeconds: number): AsyncIterable<Sample> {
    const producers = [];
    for (const system of writers) {
      const topic = await this.#createTopic(system);
      const producer = await this.#rig(system).keepProducer(topic, this.#producerSettings(system));
      await producer.produce(runSeconds);
      producers.push({ system, producer });
    }
    for (let run = 0; run < runs; run++) {
      for (const { system, producer } of producers) {
        const timed = await producer.produce(runSeconds * (system === 'tailrace-cli' ? CLI_RUN_FACTOR : 1));
        yield sampleOf(producingOf(this.shape), system, timed);
      }
    }
    for (const { producer } of producers) await producer.close();
  }

  /** It also warms the consumers up. */
  #readBack(): Promise<void> {
    return this.#onEachRig(async (rig, topics) => {
      for (const [system, topic] of topics)
        await rig.consume(topic, this.#consumerSettings(system), 'everyByte');
    });
  }

  /** Side by side, which suits only what is not timed. */
  async #onEachRig(work: (rig: Rig, topics: [SystemName, Topic][]) => Promise<void>): Promise<void> {
    const rigs = new Set([...this.#topics.keys()].map((system) => this.#rig(system)));
    const topicsOn = (rig: Rig) => [...this.#topics].filter(([system]) => this.#rig(system) === rig);
    await Promise.all([...rigs].map((rig) => work(rig, topicsOn(rig))));
  }

  async #createTopic(system: SystemName): Promise<Topic> {
    const config = { ...SYSTEMS[system].topicConfig, ...this.shape.topicConfig };
    const topic = await this.#rig(system).createTopic(this.load, config);
    this.#topics.set(system, topic);
    return topic;
  }

  async #deleteTopics(): Promise<void> {
    await this.#onEachRig((rig, topics) => rig.deleteTopic(...topics.map(([, topic]) => topic)));
    this.#topics.clear();
  }

  #producerSettings(system: SystemName): Settings {
    const { producerSettings, sweptOn } = SYSTEMS[system];
    const swept = sweptOn && this.kafka?.clients[this.shape.tunedAs.name]?.producers[sweptOn];
    return { ...producerSettings, ...swept, ...this.shape.producerSettings };
  }

  #consumerSettings(system: SystemName): Settings {
    return (SYSTEMS[system].sweptOn && this.kafka?.clients[readsAs(this.shape).name]?.consumer) ?? {};
  }

  #firstOfProduct(writers: readonly SystemName[], system: SystemName): SystemName {
    return writers.find((writer) => sharesProduct(writer, system)) as SystemName;
  }

  #rig(system: SystemName): Rig {
    return this.rigs.get(SYSTEMS[system].product) as Rig;
  }
}
