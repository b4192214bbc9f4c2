import { machineMs } from '../drivers/clock.js';
import { machineCpuSeconds } from '../harness/counters.js';
import { Lab } from '../harness/lab.js';
import { Probe } from '../harness/probe.js';
import { type Load, prepareLoad, Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { summarizeSeries } from '../report/outcome.js';
import { type ProductName, SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';
import {
  type Context,
  type Experiment,
  type Sample,
  type Series,
  type Span,
  systemsOf,
} from './experiment.js';

const LIGHT_RECORDS_PER_SECOND = 1000;
const CALM_CHECK_SECONDS = 0.1;
const MOST_CALM_CHECKS = 30;

const PRODUCER_SETTINGS: Partial<Record<SystemName, { 'linger.ms': number }>> = {
  'kafka-synced': { 'linger.ms': 0 },
};

interface Stand {
  readonly lab: Lab;
  readonly load: Load;
  readonly rig: Rig;
  readonly probe: Probe;
}

interface Contestant extends Stand {
  readonly system: SystemName;
}

async function openStand(lab: Lab, product: ProductName, load: Load, context: Context): Promise<Stand> {
  const { rig } = await Rig.start(lab, () => deploy(lab, product, load, context));
  return { lab, load, rig, probe: await Probe.open(lab, rig) };
}

/** A JVM goes on compiling after its turn, which would hold up the next system. */
async function awaitCalm(lab: Lab): Promise<void> {
  for (let check = 0; check < MOST_CALM_CHECKS; check++) {
    const before = await machineCpuSeconds();
    await lab.sleep(CALM_CHECK_SECONDS);
    if ((await machineCpuSeconds()) - before < CALM_CHECK_SECONDS / 2) return;
  }
}

async function measure(
  { lab, load, rig, probe, system }: Contestant,
  recordsPerSecond: number,
  seconds: number,
) {
  const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
  await awaitCalm(lab);
  const steady = { recordsPerSecond, settings: PRODUCER_SETTINGS[system], depth: 'valueEnds' } as const;
  const brokers = rig.deployment.brokers.map(({ pid }) => pid);
  const roles = { Producer: [probe.sender.pid], Consumer: [probe.receiver.pid], 'Broker shard': brokers };
  let span: Span | undefined;
  const { count, verifiedRecords, ...percentiles } = await probe.run(topic, steady, async () => {
    const startMs = machineMs();
    await lab.sleep(seconds);
    span = { startMs, endMs: machineMs(), roles };
  });
  await probe.readBack(topic, verifiedRecords);
  await rig.deleteTopic(topic);
  return { ...percentiles, offeredPerSecond: recordsPerSecond, receivedPerSecond: count / seconds, span };
}

/** The time from when a record is due to be sent until a consumer has it, under a light and a heavy load. */
export class Latency implements Experiment {
  readonly name = 'latency';
  readonly light = 'latency light';
  readonly heavy = 'latency heavy';

  constructor(
    private readonly workload: Workload,
    /** The heavy load is half of this one's rate, as measured earlier in the same invocation. */
    private readonly peak: Series,
  ) {}

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, this.workload);

    const stands = new Map<ProductName, Stand>();
    const contestants: Contestant[] = [];
    for (const system of systemsOf(wanted)) {
      const { product } = SYSTEMS[system];
      const stand = stands.get(product) ?? (await openStand(lab, product, load, context));
      stands.set(product, stand);
      contestants.push({ system, ...stand });
    }

    for (const { measurement, recordsPerSecond, warmUpSeconds } of this.#loads(context)) {
      for (const contestant of contestants) await measure(contestant, recordsPerSecond, warmUpSeconds);
      for (let run = 0; run < options.runs; run++) {
        for (const contestant of contestants) {
          const metrics = await measure(contestant, recordsPerSecond, options.duration);
          yield { measurement, system: contestant.system, metrics };
        }
      }
    }
  }

  /** The heavy load comes first, since it is the one that warms up the compilers. */
  #loads({ options: { warmUp }, earlier }: Context) {
    const light = {
      measurement: this.light,
      recordsPerSecond: LIGHT_RECORDS_PER_SECOND,
      warmUpSeconds: warmUp / 3,
    };
    const peak = summarizeSeries(earlier, this.peak, 'recordsPerSecond');
    if (peak)
      return [{ measurement: this.heavy, recordsPerSecond: peak.median / 2, warmUpSeconds: warmUp }, light];
    console.error(
      `The heavy load is left out, since ${this.peak.system} has no figure for "${this.peak.measurement}".`,
    );
    return [light];
  }
}
