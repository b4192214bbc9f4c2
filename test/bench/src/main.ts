import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { secondsSince } from './drivers/commands.js';
import type { Context, Experiment, Sample, Series } from './experiments/experiment.js';
import { runCommand } from './harness/command.js';
import { type Options, parseOptions } from './options.js';
import { LATEST_RESULTS, PROFILES, PUBLISHED_RESULTS } from './paths.js';
import { tuneKafka } from './products/kafka/tuning.js';
import { describeEnvironment } from './report/environment.js';
import { describeProfiles, updateProfiles } from './report/profiles.js';
import { renderMarkdown, updateReport, writeReport } from './report/report.js';
import { narrowed } from './report/results.js';
import { describeSample } from './report/tables.js';
import { plan, ROWS, rowsWithout } from './rows.js';
import { needsJvm, runsHere } from './systems.js';

async function measure(experiment: Experiment, wanted: Series[], context: Context): Promise<Sample[]> {
  const startMs = performance.now();
  const samples: Sample[] = [];
  for await (const sample of experiment.run(wanted, context)) {
    console.error(describeSample(sample));
    samples.push(sample);
  }
  console.error(`Measured "${experiment.name}" in ${Math.round(secondsSince(startMs))} s`);
  return samples;
}

async function bench(options: Options, signal: AbortSignal): Promise<void> {
  const rows = ROWS.filter(({ number }) => options.rows.includes(number));
  const experiments = [...plan(rows, options.systems.filter(runsHere))];
  if (experiments.length === 0) throw new Error('None of these systems takes part in these rows.');

  const withKafka = experiments.filter(([, wanted]) => wanted.some(({ system }) => needsJvm(system)));
  const demands = withKafka.flatMap(([experiment, wanted]) => experiment.demand?.(wanted) ?? []);
  const kafka = withKafka.length > 0 ? await tuneKafka(demands, options, signal) : undefined;
  if (options.sweep === 'only') return;

  if (options.cpuProf) await rm(PROFILES, { recursive: true, force: true });
  const samples: Sample[] = [];
  const invocation = { rows: [], environment: await describeEnvironment(options), kafka, samples };
  const unfinished = new Set(experiments.map(([experiment]) => experiment));
  const finished = () => narrowed(invocation, rowsWithout(unfinished, rows));
  for (const [experiment, wanted] of experiments) {
    try {
      samples.push(...(await measure(experiment, wanted, { options, kafka, earlier: samples, signal })));
      unfinished.delete(experiment);
    } catch (error) {
      signal.throwIfAborted();
      console.error(`Measuring "${experiment.name}" failed.`, error);
      continue;
    }
    await writeReport(LATEST_RESULTS, [finished()]);
    if (options.standard) await updateReport(PUBLISHED_RESULTS, finished());
  }

  const results = finished();
  if (results.rows.length > 0) {
    console.log(renderMarkdown([results]));
    console.error(`Results are in ${options.standard ? PUBLISHED_RESULTS : LATEST_RESULTS}`);
  }
  if (options.cpuProf && existsSync(PROFILES) && results.rows.length > 0) {
    const sections = await describeProfiles(PROFILES, results);
    for (const folder of [LATEST_RESULTS, PUBLISHED_RESULTS]) await updateProfiles(folder, sections);
    console.error(`Profiles are in ${PROFILES}, and their summary is in ${PUBLISHED_RESULTS}`);
  }
  const failed = options.rows.filter((number) => !results.rows.includes(number));
  if (failed.length > 0)
    throw new Error(`Some rows failed. To run them again, give --rows ${failed.join(' ')}`);
}

await runCommand((signal) => bench(parseOptions(process.argv), signal));
