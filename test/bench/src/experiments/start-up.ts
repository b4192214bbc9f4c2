import { Lab } from '../harness/lab.js';
import { Rig } from '../harness/rig.js';
import { deploy } from '../products/deploy.js';
import { SYSTEMS } from '../systems.js';
import { FIRST_RECORD } from '../workloads.js';
import { type Context, type Experiment, type Sample, type Series, systemsOf } from './experiment.js';

/** A new broker for every run, timed until it has acknowledged one record. */
export class StartUp implements Experiment {
  readonly name = 'start';

  async *run(wanted: readonly Series[], context: Context): AsyncIterable<Sample> {
    const { options, signal } = context;
    for (let run = 0; run < options.runs; run++) {
      for (const system of systemsOf(wanted)) {
        await using lab = await Lab.open(options.data, signal);
        const { rig, startSeconds } = await Rig.start(lab, () =>
          deploy(lab, SYSTEMS[system].product, FIRST_RECORD, context),
        );
        // Only a process that ends in order leaves its compiled code for the next.
        await Promise.all(rig.deployment.brokers.map((broker) => broker.stop('SIGTERM')));
        yield { measurement: this.name, system, metrics: { startSeconds } };
      }
    }
  }
}
