import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../../drivers/commands.js';
import { Lab } from '../../harness/lab.js';
import { type Load, prepareLoad, Rig, SEGMENT_BYTES } from '../../harness/rig.js';
import type { Options } from '../../options.js';
import { CACHE } from '../../paths.js';
import { formatMetric } from '../../report/metrics.js';
import { SYSTEMS, type SystemName } from '../../systems.js';
import { SMALL, type Workload } from '../../workloads.js';
import { CONSUMER_AXES, hasManyPartitions, jvmAxes, producerAxes } from './axes.js';
import { deployKafka, type Jvm } from './deploy.js';
import { installKafka, KAFKA_VERSION } from './install.js';
import { type Axes, search, startingPoint, type Trial } from './search.js';

const CACHE_FILE = join(CACHE, 'kafka-sweep.json');
const WARM_UP_SECONDS = 8;
const TRIAL_SECONDS = 2.5;
/** Longer, since JVMs differ by less than client settings do. */
const JVM_TRIAL_SECONDS = 4;

/** A search's trials, best first. The fingerprint tells when the machine or the candidates have changed. */
type Sweeps = Record<string, { fingerprint: string; trials: Trial<unknown>[] }>;

/** What an experiment asks of Kafka. */
export interface Demand {
  readonly workload: Workload;
  readonly systems: readonly SystemName[];
  readonly consumes: boolean;
}

export interface ClientTuning {
  readonly producers: Partial<Record<SystemName, Settings>>;
  readonly consumer: Settings;
}

export interface KafkaTuning {
  readonly version: string;
  readonly jvm: Jvm;
  /** By workload. */
  readonly clients: Readonly<Record<string, ClientTuning>>;
  /** The trials behind the settings; none when the sweep was skipped. */
  readonly sweeps: Sweeps;
}

/** Installs Kafka and finds its best settings, sweeping those that are not in the cache. */
export async function tuneKafka(
  demands: readonly Demand[],
  options: Options,
  signal: AbortSignal,
): Promise<KafkaTuning> {
  const jdks = await installKafka(signal);
  const cached: Sweeps = existsSync(CACHE_FILE) ? JSON.parse(await readFile(CACHE_FILE, 'utf8')) : {};
  const sweeper = new Sweeper(cached, options, signal);
  const jvm = await sweeper.bestJvm(jvmAxes(jdks));
  const clients: Record<string, ClientTuning> = {};
  for (const workload of new Set(demands.map((demand) => demand.workload))) {
    const sharing = demands.filter((demand) => demand.workload === workload);
    const systems = [...new Set(sharing.flatMap((demand) => demand.systems))];
    const consumes = sharing.some((demand) => demand.consumes);
    clients[workload.name] = await sweeper.bestClients(jvm, { workload, systems, consumes });
  }
  return { version: KAFKA_VERSION, jvm, clients, sweeps: sweeper.used };
}

class Sweeper {
  readonly used: Sweeps = {};

  constructor(
    private readonly cached: Sweeps,
    private readonly options: Options,
    private readonly signal: AbortSignal,
  ) {}

  bestJvm(axes: Axes<Jvm>): Promise<Jvm> {
    const settings = startingPoint(producerAxes(SMALL));
    return this.#best('JVM', axes, () =>
      search(axes, async (jvm) => {
        await using lab = await Lab.open(this.options.data, this.signal);
        const { rig, load } = await start(lab, jvm, SMALL);
        const topic = await rig.createTopic(load);
        await rig.warmUp(topic, settings, WARM_UP_SECONDS);
        return logged(jvm, await rig.produce(topic, settings, JVM_TRIAL_SECONDS));
      }),
    );
  }

  async bestClients(jvm: Jvm, { workload, systems, consumes }: Demand): Promise<ClientTuning> {
    await using lab = await Lab.open(this.options.data, this.signal);
    const axes = producerAxes(workload);
    let started: ReturnType<typeof startWarm> | undefined;
    const warm = () => {
      started ??= startWarm(lab, jvm, workload);
      return started;
    };

    const producers: ClientTuning['producers'] = {};
    for (const system of systems) {
      producers[system] = await this.#best(`${workload.name} producer, ${system}`, axes, async () => {
        const { rig, load } = await warm();
        return sweepProducer(rig, load, system);
      });
    }
    if (!consumes) return { producers, consumer: {} };

    const consumer = await this.#best(`${workload.name} consumer`, CONSUMER_AXES, async () => {
      const { rig, load } = await warm();
      return sweepConsumer(rig, load, producers.kafka ?? startingPoint(axes));
    });
    return { producers, consumer };
  }

  async #best<Point>(name: string, axes: Axes<Point>, sweep: () => Promise<Trial<Point>[]>): Promise<Point> {
    if (this.options.sweep === 'skip') return startingPoint(axes);
    const conditions = [
      KAFKA_VERSION,
      cpus().map(({ model }) => model),
      this.options.data,
      SEGMENT_BYTES,
      axes,
    ];
    const fingerprint = createHash('sha256').update(JSON.stringify(conditions)).digest('hex');

    let result = this.cached[name];
    if (this.options.sweep === 'again' || result?.fingerprint !== fingerprint) {
      console.error(`Sweeping Kafka's ${name}`);
      result = { fingerprint, trials: await sweep() };
      this.cached[name] = result;
      await writeFile(CACHE_FILE, JSON.stringify(this.cached, null, 2));
    }
    this.used[name] = result;
    return result.trials[0]?.point as Point;
  }
}

async function start(lab: Lab, jvm: Jvm, workload: Workload): Promise<{ rig: Rig; load: Load }> {
  const { rig } = await Rig.start(lab, () => deployKafka(lab, jvm));
  return { rig, load: await prepareLoad(lab, workload) };
}

async function startWarm(lab: Lab, jvm: Jvm, workload: Workload): Promise<{ rig: Rig; load: Load }> {
  const { rig, load } = await start(lab, jvm, workload);
  const topic = await rig.createTopic(load);
  await rig.warmUp(topic, startingPoint(producerAxes(workload)), WARM_UP_SECONDS);
  await rig.deleteTopic(topic);
  return { rig, load };
}

async function sweepProducer(rig: Rig, load: Load, system: SystemName): Promise<Trial<Settings>[]> {
  const create = () => rig.createTopic(load, SYSTEMS[system].topicConfig);
  // Creating thousands of partitions takes longer than a trial, so those trials share a topic.
  const shared = hasManyPartitions(load) ? await create() : undefined;
  const trials = await search(producerAxes(load), async (settings) => {
    const topic = shared ?? (await create());
    const result = await rig.produce(topic, settings, TRIAL_SECONDS);
    if (!shared) await rig.deleteTopic(topic);
    return logged(settings, result);
  });
  if (shared) await rig.deleteTopic(shared);
  return trials;
}

async function sweepConsumer(rig: Rig, load: Load, producer: Settings): Promise<Trial<Settings>[]> {
  const backlog = await rig.createTopic(load);
  await rig.produce(backlog, producer, 2 * TRIAL_SECONDS);
  await rig.consume(backlog, startingPoint(CONSUMER_AXES), 'everyByte');
  await rig.consume(backlog, startingPoint(CONSUMER_AXES), 'valueEnds');
  return search(CONSUMER_AXES, async (settings) =>
    logged(settings, await rig.consume(backlog, settings, 'valueEnds')),
  );
}

function logged(point: unknown, { recordsPerSecond }: { recordsPerSecond: number }): number {
  console.error(`  ${formatMetric('recordsPerSecond', recordsPerSecond)}  ${JSON.stringify(point)}`);
  return recordsPerSecond;
}
