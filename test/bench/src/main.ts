import { rm } from 'node:fs/promises';
import type { Sample } from './experiments/experiment.js';
import { type Options, parseOptions } from './options.js';
import { LATEST_RESULTS, PROFILES, PUBLISHED_RESULTS } from './paths.js';
import { tuneKafka } from './products/kafka/tuning.js';
import { describeEnvironment } from './report/environment.js';
import { renderMarkdown, writeReport } from './report/report.js';
import { describeSample } from './report/tables.js';
import { plan, ROWS } from './rows.js';

async function bench(options: Options, signal: AbortSignal): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads its counters from /proc, so it needs Linux.');
  const rows = ROWS.filter(({ number }) => options.rows.includes(number));
  const experiments = [...plan(rows, options.systems)];
  if (experiments.length === 0) throw new Error('None of these systems takes part in these rows.');

  const demands = experiments
    .map(([experiment, wanted]) => experiment.demand(wanted))
    .filter(({ systems }) => systems.length > 0);
  const kafka = demands.length > 0 ? await tuneKafka(demands, options, signal) : undefined;
  if (options.sweep === 'only') return;

  if (options.cpuProf) await rm(PROFILES, { recursive: true, force: true });
  const samples: Sample[] = [];
  const results = { environment: await describeEnvironment(options), kafka, samples };
  for (const [experiment, wanted] of experiments) {
    for await (const sample of experiment.run(wanted, { options, kafka, signal })) {
      console.error(describeSample(sample));
      samples.push(sample);
    }
    // A later failure then loses only its own experiment.
    await writeReport(LATEST_RESULTS, rows, results);
  }

  if (options.standard) await writeReport(PUBLISHED_RESULTS, rows, results);
  console.log(renderMarkdown(rows, results));
  console.error(`Results are in ${options.standard ? PUBLISHED_RESULTS : LATEST_RESULTS}`);
  if (options.cpuProf) console.error(`Profiles are in ${PROFILES}`);
}

const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(name, () => interruption.abort(new Error(`Stopped by ${name}.`)));
}

try {
  await bench(parseOptions(process.argv), interruption.signal);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
