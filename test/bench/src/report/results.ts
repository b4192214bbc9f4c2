import type { Sample } from '../experiments/experiment.js';
import type { KafkaTuning } from '../products/kafka/tuning.js';
import { ROWS, seriesOf } from '../rows.js';
import type { Environment } from './environment.js';

/** What one invocation measured. A row takes all its figures from one, so no ratio spans two. */
export interface Invocation {
  readonly rows: readonly string[];
  readonly environment: Environment;
  readonly kafka: KafkaTuning | undefined;
  readonly samples: readonly Sample[];
}

/** With only these rows, and only the samples that they use. */
export function narrowed(invocation: Invocation, rows: readonly string[]): Invocation {
  const used = ROWS.filter(({ number }) => rows.includes(number)).flatMap(seriesOf);
  const samples = invocation.samples.filter((sample) =>
    used.some(({ measurement, system }) => measurement === sample.measurement && system === sample.system),
  );
  return { ...invocation, rows, samples };
}

/** The latest invocation takes its rows from the earlier ones, which keep the rest. */
export function merge(earlier: readonly Invocation[], latest: Invocation): Invocation[] {
  const isKept = (number: string) => !latest.rows.includes(number);
  const kept = earlier.map((each) => narrowed(each, each.rows.filter(isKept)));
  return [...kept, latest].filter(({ rows }) => rows.length > 0);
}
