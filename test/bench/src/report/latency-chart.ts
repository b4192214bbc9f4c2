import type { Sample } from '../experiments/experiment.js';
import type { Row } from '../rows/row.js';
import { SYSTEMS } from '../systems.js';
import type { Panel } from './line-chart.js';
import { summarizeSeries } from './outcome.js';
import { PERCENTILES } from './tables.js';

/** Each system's median at each percentile. A row that measured no latency has no panel. */
export function latencyPanel(row: Row, samples: readonly Sample[]): Panel[] {
  const lines = [row, ...row.against]
    .map(({ system }) => ({
      label: SYSTEMS[system].title,
      values: PERCENTILES.flatMap(
        ([, metric]) => summarizeSeries(samples, { ...row, system }, metric)?.median ?? [],
      ),
    }))
    .filter(({ values }) => values.length > 0);
  if (lines.length === 0) return [];
  const title = `${row.number}. ${row.title.replace('p99', 'latency')}`;
  const xLabels = PERCENTILES.map(([heading]) => heading);
  return [{ title, metric: row.metric, logarithmic: true, xLabels, lines }];
}
