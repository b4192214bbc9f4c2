import { startDriver } from '../harness/driver.js';
import { Probe } from '../harness/probe.js';
import { prepareLoad } from '../harness/rig.js';
import type { Metrics } from '../report/metrics.js';
import { LARGE, SMALL } from '../workloads.js';
import type { Finding, Plan, Site } from './survey.js';

const RECORDS_PER_SECOND = 1000;
/** At the measured rate, the compilers would take half a minute to finish. */
const WARM_UP = { recordsPerSecond: 10_000, seconds: 2.5 };
const ALONE_SECONDS = 1.5;
const MOST_RUNS = 2;

export const LIVE_ALONE = 'live alone';

/** Gives a step's figures, with the latencies of the live traffic meanwhile. */
export type Timed = (step: () => Promise<Metrics>) => Promise<Metrics>;

/** Heavy work that shares a broker with live traffic. */
export interface Neighbour {
  readonly measurement: string;
  /** Writes what this many runs need, and gives the function that makes each. */
  prepare(site: Site): Promise<(timed: Timed) => Promise<Metrics>>;
}

/** Light traffic goes on between two further clients, alone and beside each neighbour in turn. */
export function besideLiveTraffic(neighbours: readonly Neighbour[]): Plan {
  return {
    name: 'neighbours',
    workload: LARGE,
    tunedAs: LARGE,
    kafkaSettings: { 'log.cleaner.backoff.ms': 500 },
    async *measure(site, isWanted) {
      const { lab, rig } = site;
      const runs = Math.min(site.runs, MOST_RUNS);
      const probe = await Probe.open(lab, rig, startDriver(lab, rig.deployment.driver.program));
      const timed: Timed = async (step) => {
        await probe.take();
        const metrics = await step();
        const { p50Seconds, p99Seconds, maxSeconds } = await probe.take();
        return { ...metrics, p50Seconds, p99Seconds, maxSeconds };
      };
      const alone = () => timed(() => lab.sleep(ALONE_SECONDS).then(() => ({})));
      const turns = new Map<string, (timed: Timed) => Promise<Metrics>>([[LIVE_ALONE, alone]]);
      for (const { measurement, prepare } of neighbours) {
        if (isWanted(measurement)) turns.set(measurement, await prepare({ ...site, runs }));
      }

      const live = await prepareLoad(lab, SMALL);
      await probe.run(await rig.createTopic(live), WARM_UP, () => lab.sleep(WARM_UP.seconds));
      const findings: Finding[] = [];
      await probe.run(await rig.createTopic(live), { recordsPerSecond: RECORDS_PER_SECOND }, async () => {
        for (let run = 0; run < runs; run++) {
          for (const [measurement, turn] of turns) findings.push({ measurement, metrics: await turn(timed) });
        }
      });
      yield* findings;
    },
  };
}
