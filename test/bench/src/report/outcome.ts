import type { Sample, Series } from '../experiments/experiment.js';
import type { Comparison, Row } from '../rows/row.js';
import { SYSTEMS } from '../systems.js';
import type { MetricName } from './metrics.js';
import { type Summary, summarize } from './statistics.js';

export interface Figure {
  readonly label: string;
  /** Absent when the series was not run. */
  readonly summary: Summary | undefined;
}

export interface Contest extends Figure {
  readonly comparison: Comparison;
  /** The subject's median over this one's. */
  readonly ratio: number | undefined;
  /** Absent without a ratio or without a target. */
  readonly met: boolean | undefined;
}

export interface Outcome {
  readonly row: Row;
  readonly subject: Figure;
  readonly contests: readonly Contest[];
}

export function summarizeSeries(samples: readonly Sample[], series: Series, metric: MetricName) {
  const matching = samples.filter(
    ({ measurement, system }) => measurement === series.measurement && system === series.system,
  );
  return summarize(matching.map(({ metrics }) => metrics[metric]));
}

function meets(ratio: number | undefined, { atLeast, atMost }: Comparison): boolean | undefined {
  if (ratio === undefined || (atLeast ?? atMost) === undefined) return undefined;
  return ratio >= (atLeast ?? 0) && ratio <= (atMost ?? Infinity);
}

/** One that was not run keeps its target, since it might have been the fastest. */
function withoutTargetsOnSlower(contests: readonly Contest[]): Contest[] {
  const leastRatio = Math.min(...contests.map(({ ratio }) => ratio ?? Infinity));
  return contests.map((contest) =>
    (contest.ratio ?? 0) > leastRatio
      ? { ...contest, comparison: { system: contest.comparison.system }, met: undefined }
      : contest,
  );
}

export function judge(row: Row, samples: readonly Sample[]): Outcome {
  const ours = summarizeSeries(samples, row, row.metric);
  const contests = row.against.map((comparison) => {
    const { system, borrowed } = comparison;
    const { measurement } = borrowed ?? row;
    const summary = summarizeSeries(samples, { system, measurement }, row.metric);
    const ratio = ours && summary && ours.median / summary.median;
    const label = SYSTEMS[system].title + (borrowed ? ` (row ${borrowed.row})` : '');
    return { label, summary, comparison, ratio, met: meets(ratio, comparison) };
  });
  return {
    row,
    subject: { label: SYSTEMS[row.system].title, summary: ours },
    contests: row.againstFastest ? withoutTargetsOnSlower(contests) : contests,
  };
}
