import { join } from 'node:path';
import { invariant } from '@tailrace/errors';
import type { Settings } from '../drivers/commands.js';
import { Lab } from '../harness/lab.js';
import { prepareLoad, Rig } from '../harness/rig.js';
import { PROFILES } from '../paths.js';
import { deployCeiling } from '../products/ceiling.js';
import { deployKafka } from '../products/kafka/deploy.js';
import type { Deployment } from '../products/product.js';
import { deployTailrace } from '../products/tailrace.js';
import { type ProductName, SYSTEM_NAMES, SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';
import type { Context, Experiment, Sample, Series } from './experiment.js';

export const START = 'start';

interface Contestant {
  readonly system: SystemName;
  readonly rig: Rig;
  readonly producer: Settings;
  readonly consumer: Settings;
}

/** One producer fills a new topic on one broker as fast as it can, and one consumer reads it back. */
export class Throughput implements Experiment {
  readonly produce: string;
  readonly consume: string;

  /** A workload that fills segments slowly takes a `durationFactor`, to run for longer than the others. */
  constructor(
    private readonly workload: Workload,
    private readonly durationFactor = 1,
  ) {
    this.produce = `produce ${workload.name}`;
    this.consume = `consume ${workload.name}`;
  }

  demand(wanted: readonly Series[]) {
    return {
      workload: this.workload,
      systems: systemsOf(wanted).filter((system) => SYSTEMS[system].product === 'kafka'),
      consumes: this.#timesConsumer(wanted, 'kafka'),
    };
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, kafka, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, this.workload);

    const rigs = new Map<ProductName, Rig>();
    const contestants: Contestant[] = [];
    for (const system of systemsOf(wanted)) {
      const { product, producerSettings } = SYSTEMS[system];
      let rig = rigs.get(product);
      if (!rig) {
        const started = await Rig.start(lab, () => this.#deploy(lab, product, context));
        rig = started.rig;
        rigs.set(product, rig);
        yield { measurement: START, system, metrics: { startSeconds: started.startSeconds } };
      }
      const tuning = product === 'kafka' ? kafka?.clients[load.name] : undefined;
      const producer = { ...producerSettings, ...tuning?.producers[system] };
      contestants.push({ system, rig, producer, consumer: tuning?.consumer ?? {} });
    }

    for (const { system, rig, producer, consumer } of contestants) {
      const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
      await rig.warmUp(topic, producer, options.warmUp);
      if (this.#timesConsumer(wanted, system)) await rig.consume(topic, consumer, 'valueEnds');
      await rig.deleteTopic(topic);
    }

    for (let run = 0; run < options.runs; run++) {
      for (const { system, rig, producer, consumer } of contestants) {
        const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
        const produced = await rig.produce(topic, producer, options.duration * this.durationFactor);
        await rig.consume(topic, consumer, 'everyByte');
        yield { measurement: this.produce, system, metrics: produced };
        if (this.#timesConsumer(wanted, system)) {
          yield {
            measurement: this.consume,
            system,
            metrics: await rig.consume(topic, consumer, 'valueEnds'),
          };
        }
        await rig.deleteTopic(topic);
      }
    }
  }

  #timesConsumer(wanted: readonly Series[], system: SystemName): boolean {
    return wanted.some((series) => series.measurement === this.consume && series.system === system);
  }

  #deploy(lab: Lab, product: ProductName, { options, kafka }: Context): Promise<Deployment> {
    switch (product) {
      case 'tailrace':
        return deployTailrace(lab, options.cpuProf ? join(PROFILES, this.workload.name) : undefined);
      case 'kafka':
        invariant(kafka, 'Kafka is tuned before it is measured');
        return deployKafka(lab, kafka.jvm);
      case 'ceiling':
        return deployCeiling(lab);
    }
  }
}

function systemsOf(wanted: readonly Series[]): SystemName[] {
  return SYSTEM_NAMES.filter((name) => wanted.some(({ system }) => system === name));
}
