import { join } from 'node:path';
import type { Context, Experiment, Sample, Series } from '../experiments/experiment.js';
import { Lab } from '../harness/lab.js';
import type { TailraceVariant } from '../products/tailrace.js';
import { SMALL } from '../workloads.js';
import { openSite, type Site } from './survey.js';

const WARM_UP_SECONDS = 1;
const RUN_SECONDS = 1;
/** As slow-syncs.cts delays them. */
const SLOW_SYNC_SECONDS = 0.002;
const CHECK_SECONDS = 0.25;

export interface Variant extends TailraceVariant {
  readonly measurement: string;
  /** Throws unless the broker is what the variant says. */
  verify?(site: Site): Promise<void>;
}

export const PLAIN_DISK: Variant = { measurement: 'plain disk' };

export const SLOW_DISK: Variant = {
  measurement: 'slow disk',
  nodeFlags: [`--require=${join(import.meta.dirname, 'slow-syncs.cjs')}`],
  async verify({ rig, load }) {
    const { driver } = rig.deployment;
    const topic = await rig.createTopic(load);
    await driver.call('gatherProducers', { topic: topic.name, payloadPath: load.payloadPath, size: 1 });
    await driver.call('driveCrowd', { seconds: 0 });
    const { records, seconds } = await driver.call('driveCrowd', { seconds: CHECK_SECONDS });
    if (seconds / records < SLOW_SYNC_SECONDS) throw new Error("The broker's syncs escaped the delay.");
    await driver.call('closeProducers', {});
    await rig.deleteTopic(topic);
  },
};

export const ONE_SHARD: Variant = { measurement: 'one shard', shards: 1 };
export const TWO_SHARDS: Variant = { measurement: 'two shards', shards: 2 };

/** Two set-ups of Tailrace take turns at the load of row 1, by `sendMany`. */
export class Variants implements Experiment {
  readonly name: string;

  constructor(
    private readonly first: Variant,
    private readonly second: Variant,
  ) {
    this.name = `${first.measurement} and ${second.measurement}`;
  }

  async *run(_wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    await using firstLab = await Lab.open(context.options.data, context.signal);
    await using secondLab = await Lab.open(context.options.data, context.signal);
    const contestants = [
      await enter(firstLab, this.first, context),
      await enter(secondLab, this.second, context),
    ];
    for (let run = 0; contestants.some(({ site }) => run < site.runs); run++) {
      for (const { measurement, site } of contestants) {
        const { rig, load, system, producer, consumer } = site;
        const topic = await rig.createTopic(load);
        yield { measurement, system, metrics: await rig.produce(topic, producer, RUN_SECONDS) };
        await rig.consume(topic, consumer, 'valueEnds');
        await rig.deleteTopic(topic);
      }
    }
  }
}

async function enter(lab: Lab, variant: Variant, context: Context) {
  const site = await openSite(lab, 'tailrace', { workload: SMALL, variant }, context);
  const topic = await site.rig.createTopic(site.load);
  await site.rig.produce(topic, site.producer, WARM_UP_SECONDS);
  await site.rig.deleteTopic(topic);
  await variant.verify?.(site);
  return { measurement: variant.measurement, site };
}
