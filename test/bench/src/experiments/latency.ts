import { Lab } from '../harness/lab.js';
import { Probe } from '../harness/probe.js';
import { prepareLoad, Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { summarizeSeries } from '../report/outcome.js';
import { type ProductName, SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';

const LIGHT_RECORDS_PER_SECOND = 1000;

const PRODUCER_SETTINGS: Partial<Record<SystemName, { 'linger.ms': number }>> = {
  'kafka-synced': { 'linger.ms': 0 },
};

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
    const systems = systemsOf(wanted);

    const stands = new Map<ProductName, { rig: Rig; probe: Probe }>();
    const standOf = async (product: ProductName) => {
      const rig =
        stands.get(product)?.rig ?? (await Rig.start(lab, () => deploy(lab, product, load, context))).rig;
      const stand = stands.get(product) ?? { rig, probe: await Probe.open(lab, rig) };
      stands.set(product, stand);
      return stand;
    };
    const measure = async (system: SystemName, recordsPerSecond: number, seconds: number) => {
      const { rig, probe } = await standOf(SYSTEMS[system].product);
      const topic = await rig.createTopic(load, SYSTEMS[system].topicConfig);
      const steady = { recordsPerSecond, settings: PRODUCER_SETTINGS[system] };
      const { count, verifiedRecords, ...percentiles } = await probe.run(topic, steady, () =>
        lab.sleep(seconds),
      );
      await rig.deleteTopic(topic);
      return { ...percentiles, offeredPerSecond: recordsPerSecond, receivedPerSecond: count / seconds };
    };

    for (const { measurement, recordsPerSecond, warmUpSeconds } of this.#loads(context)) {
      for (const system of systems) await measure(system, recordsPerSecond, warmUpSeconds);
      for (let run = 0; run < options.runs; run++) {
        for (const system of systems) {
          yield { measurement, system, metrics: await measure(system, recordsPerSecond, options.duration) };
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
