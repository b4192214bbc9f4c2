import { Drill } from '../harness/drill.js';
import { Lab } from '../harness/lab.js';
import { prepareLoad, Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { SYSTEMS, type SystemName } from '../systems.js';
import type { Workload } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';
import type { Fault } from './faults.js';

/** A fault strikes a cluster under a steady load. Each system keeps its cluster and topic for all its runs. */
export class Failover implements Experiment {
  readonly name: string;

  constructor(
    private readonly fault: Fault,
    private readonly workload: Workload,
  ) {
    this.name = `${fault.name} ${workload.name}`;
  }

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, signal } = context;
    await using lab = await Lab.open(options.data, signal);
    const load = await prepareLoad(lab, this.workload);

    const drills = new Map<SystemName, Drill>();
    for (const system of systemsOf(wanted)) {
      const { rig } = await Rig.start(lab, () => deploy(lab, SYSTEMS[system].product, load, context));
      const drill = new Drill(lab, rig, await rig.createTopic(load));
      await drill.warmUp(options.warmUp / 2);
      drills.set(system, drill);
    }

    for (let run = 0; run < options.runs; run++) {
      for (const [system, drill] of drills) {
        yield { measurement: this.name, system, metrics: await drill.run(this.fault, run) };
      }
    }
  }
}
