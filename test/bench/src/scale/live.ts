import type { Driver } from '../harness/driver.js';
import { Probe } from '../harness/probe.js';
import { prepareLoad } from '../harness/rig.js';
import type { Metrics } from '../report/metrics.js';
import { SMALL } from '../workloads.js';
import type { Finding, Site } from './survey.js';

const RECORDS_PER_SECOND = 1000;
const WARM_UP_SECONDS = 3;
const ALONE_SECONDS = 3;

/** Gives a step's figures, with the latencies of the live traffic meanwhile. Without a step, it waits a while. */
type Timer = (step?: () => Promise<Metrics>) => Promise<Metrics>;

/** Keeps light traffic on a topic of its own while `work` runs. The sender is a client with nothing else to do. */
export async function besideLiveTraffic(
  { lab, rig }: Site,
  sender: Driver,
  work: (timed: Timer) => Promise<Finding[]>,
): Promise<Finding[]> {
  const topic = await rig.createTopic(await prepareLoad(lab, SMALL));
  const probe = await Probe.open(lab, rig, sender);
  let findings: Finding[] = [];
  await probe.run(topic, { recordsPerSecond: RECORDS_PER_SECOND }, async () => {
    await lab.sleep(WARM_UP_SECONDS);
    findings = await work(async (step) => {
      await probe.take();
      const metrics = step ? await step() : await lab.sleep(ALONE_SECONDS).then(() => ({}));
      const { p50Seconds, p99Seconds, maxSeconds } = await probe.take();
      return { ...metrics, p50Seconds, p99Seconds, maxSeconds };
    });
  });
  return findings;
}
