import { Command, InvalidArgumentError, Option } from 'commander';
import ms, { type StringValue } from 'ms';
import { secondsSince } from '../drivers/commands.js';
import { runCommand } from '../harness/command.js';
import { Lab } from '../harness/lab.js';
import { Probe } from '../harness/probe.js';
import { type Load, prepareLoad, Rig } from '../harness/rig.js';
import { dataOption } from '../options.js';
import { PUBLISHED_RESULTS } from '../paths.js';
import { deployTailrace } from '../products/tailrace.js';
import { describeEnvironment } from '../report/environment.js';
import { SMALL } from '../workloads.js';
import { FEWEST_SAMPLES, trendsOf } from './flatness.js';
import { describeVitals, renderSoak, writeSoak } from './report.js';
import { takeVitals, type Vitals } from './vitals.js';

const WINDOW_SECONDS = 10;
const PEAK_SECONDS = 3;
const UNREACHABLE_PER_SECOND = 1e9;
/** By age, so that disk use levels off as soon on a slow machine as on a fast one. */
const RETENTION = { 'retention.ms': '15000' };

interface Options {
  /** In seconds. */
  readonly duration: number;
  readonly data: string;
}

function parseDuration(text: string): number {
  const seconds = text ? ms(text as StringValue) / 1000 : 0;
  const shortest = FEWEST_SAMPLES * WINDOW_SECONDS;
  if (seconds >= shortest) return seconds;
  throw new InvalidArgumentError(`Give ${shortest}s or more, with its unit, such as 10m or 2h.`);
}

/** What a consumer receives from a producer that sends as fast as it can, once both are warm. */
async function measurePeak(lab: Lab, rig: Rig, probe: Probe, load: Load): Promise<number> {
  const topic = await rig.createTopic(load);
  let received = 0;
  await probe.run(topic, { recordsPerSecond: UNREACHABLE_PER_SECOND }, async () => {
    await lab.sleep(PEAK_SECONDS);
    await probe.take();
    await lab.sleep(PEAK_SECONDS);
    received = (await probe.take()).count;
  });
  await rig.deleteTopic(topic);
  return received / PEAK_SECONDS;
}

async function soak({ duration, data }: Options, signal: AbortSignal): Promise<void> {
  const environment = await describeEnvironment({
    runs: 1,
    duration,
    warmUp: PEAK_SECONDS,
    cpuProf: false,
    data,
  });
  await using lab = await Lab.open(data, signal);
  const load = await prepareLoad(lab, SMALL);
  const { rig } = await Rig.start(lab, () => deployTailrace(lab, undefined));
  const probe = await Probe.open(lab, rig);
  const peakPerSecond = await measurePeak(lab, rig, probe, load);

  const samples: Vitals[] = [];
  const record = { environment, peakPerSecond, offeredPerSecond: peakPerSecond / 2, samples };
  const publish = (verdict: string) => writeSoak(PUBLISHED_RESULTS, record, verdict);
  const watch = async () => {
    const startMs = performance.now();
    for (let atSeconds = WINDOW_SECONDS; atSeconds <= duration; atSeconds += WINDOW_SECONDS) {
      await lab.sleep(Math.max(0, atSeconds - secondsSince(startMs)));
      const vitals = await takeVitals(rig.deployment, probe, atSeconds);
      samples.push(vitals);
      console.error(describeVitals(vitals));
      await publish('**Unfinished.**');
    }
  };
  const topic = await rig.createTopic(load, RETENTION);
  const { verifiedRecords } = await probe
    .run(topic, { recordsPerSecond: record.offeredPerSecond }, watch)
    .catch(async (error) => {
      if (samples.length > 0) await publish(`**Failed.** ${String(error).split('\n')[0]}`);
      throw error;
    });

  const grown = trendsOf(samples).flatMap(({ name, flat }) => (flat ? [] : [name]));
  const verdict =
    (grown.length === 0 ? 'Everything stayed flat.' : `**Not flat:** ${grown.join('; ')}.`) +
    ` All ${verifiedRecords.toLocaleString('en')} acknowledged records were received, with the right checksum.`;
  await publish(verdict);
  console.log(renderSoak(record, verdict));
  console.error(`Results are in ${PUBLISHED_RESULTS}`);
  if (grown.length > 0) process.exitCode = 1;
}

const options = new Command('npm run soak --')
  .description(
    'Keeps one broker under load, and checks that nothing grows. docs/benchmarks.md gives the method.',
  )
  .addOption(
    new Option('--duration <time>', 'how long to keep the load')
      .argParser(parseDuration)
      .default(30 * 60, '30m'),
  )
  .addOption(dataOption())
  .parse()
  .opts<Options>();

await runCommand((signal) => soak(options, signal));
