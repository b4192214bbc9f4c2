import type { Sample } from '../experiments/experiment.js';
import { SYSTEMS } from '../systems.js';
import { formatAmount, formatMetric, isMoreBetter, type MetricName } from './metrics.js';
import { type Contest, type Outcome, summarizeSeries } from './outcome.js';
import type { Summary } from './statistics.js';

export const ABSENT = '–';

const COST_COLUMNS: readonly [heading: string, metric: MetricName][] = [
  ['Records', 'recordsPerSecond'],
  ['Payload', 'payloadBytesPerSecond'],
  ['Broker CPU', 'brokerCpuPerMillion'],
  ['Client CPU', 'clientCpuPerMillion'],
  ['Other CPU', 'otherCpuPerMillion'],
  ['Disk bytes', 'diskBytesPerPayloadByte'],
  ['Segment rolls', 'segmentRolls'],
  ['Broker RSS', 'brokerPeakRssBytes'],
];

export const PERCENTILES: typeof COST_COLUMNS = [
  ['p50', 'p50Seconds'],
  ['p90', 'p90Seconds'],
  ['p99', 'p99Seconds'],
  ['p99.9', 'p999Seconds'],
  ['Longest', 'maxSeconds'],
];

const LATENCY_COLUMNS: typeof COST_COLUMNS = [
  ['Offered', 'offeredPerSecond'],
  ['Received', 'receivedPerSecond'],
  ...PERCENTILES,
];

const OTHER_FIGURES: typeof COST_COLUMNS = [
  ['First acknowledgement', 'startSeconds'],
  ['Longest pause', 'pauseSeconds'],
  ['Errors', 'clientErrors'],
  ['Handled', 'handledPerSecond'],
  ['Wait', 'waitSeconds'],
  ['Client growth', 'clientGrowthBytes'],
  ['Time', 'seconds'],
  ['Idle CPU', 'brokerCores'],
];

export function markdownTable(headings: readonly string[], lines: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => '---'), ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function withSpread(metric: MetricName, summary: Summary | undefined): string {
  if (!summary) return ABSENT;
  const median = formatMetric(metric, summary.median);
  if (summary.count === 1) return median;
  return `${median} (${formatAmount(metric, summary.min)}–${formatAmount(metric, summary.max)})`;
}

export function timesCell(ratio: number, round: (hundredths: number) => number): string {
  return `${(round(Number((ratio * 100).toFixed(6))) / 100).toFixed(2)}×`;
}

/** Rounded against us, so that a missed target never reads as reached. */
function ratioCell({ ratio, comparison }: Contest): string {
  if (ratio === undefined) return ABSENT;
  return timesCell(ratio, comparison.atMost === undefined ? Math.floor : Math.ceil);
}

function verdict(met: boolean | undefined): string {
  if (met === undefined) return 'not run';
  return met ? 'met' : '**missed**';
}

function targetCells({ comparison: { atLeast, atMost }, met }: Contest): string[] {
  const bound = atLeast ?? atMost;
  if (bound === undefined) return [ABSENT, ABSENT];
  return [`${atLeast === undefined ? '≤' : '≥'} ${Number(bound.toFixed(2))}×`, verdict(met)];
}

function limitCells(metric: MetricName, limit: number, summary: Summary | undefined): string[] {
  const isFloor = isMoreBetter(metric);
  const worst = isFloor ? summary?.min : summary?.max;
  const met = worst === undefined ? undefined : isFloor ? worst >= limit : worst <= limit;
  return [
    'A limit on its worst run',
    worst === undefined ? ABSENT : formatMetric(metric, worst),
    ABSENT,
    `${isFloor ? '≥' : '≤'} ${formatMetric(metric, limit)}`,
    verdict(met),
  ];
}

/** The cells from "Against" on, for each thing that the row is held against. */
function judgements({ row: { metric, limit }, subject: { summary }, contests }: Outcome): string[][] {
  const lines = contests.map((contest) => [
    contest.label,
    withSpread(metric, contest.summary),
    ratioCell(contest),
    ...targetCells(contest),
  ]);
  if (limit !== undefined) lines.push(limitCells(metric, limit, summary));
  return lines.length > 0 ? lines : [Array(5).fill(ABSENT)];
}

export function targetTable(outcomes: readonly Outcome[]): string {
  return markdownTable(
    ['#', 'Workload', 'Tailrace', 'Against', 'Its figure', 'Ratio', 'Target', 'Result'],
    outcomes.flatMap((outcome) => {
      const { row, subject } = outcome;
      const lead = [row.number, row.title, withSpread(row.metric, subject.summary)];
      return judgements(outcome).map((cells, index) => [...(index === 0 ? lead : ['', '', '']), ...cells]);
    }),
  );
}

/** The medians of every series that has the given metric. */
function medianTable(samples: readonly Sample[], having: MetricName, columns: typeof COST_COLUMNS): string {
  const shown = samples.filter(({ metrics }) => metrics[having] !== undefined);
  const series = new Map(shown.map((sample) => [`${sample.measurement}/${sample.system}`, sample]));
  const measurements = [...new Set(shown.map(({ measurement }) => measurement))];
  const lines = [...series.values()]
    .sort((a, b) => measurements.indexOf(a.measurement) - measurements.indexOf(b.measurement))
    .map((each) => [
      each.measurement,
      SYSTEMS[each.system].title,
      ...columns.map(([, metric]) => {
        const summary = summarizeSeries(samples, each, metric);
        return summary ? formatMetric(metric, summary.median) : ABSENT;
      }),
    ]);
  return markdownTable(['Measurement', 'System', ...columns.map(([heading]) => heading)], lines);
}

export function costTable(samples: readonly Sample[]): string {
  return medianTable(samples, 'records', COST_COLUMNS);
}

export function latencyTable(samples: readonly Sample[]): string {
  return medianTable(samples, 'p99Seconds', LATENCY_COLUMNS);
}

/** A line of progress. */
export function describeSample({ measurement, system, metrics }: Sample): string {
  const figures = [...OTHER_FIGURES, ...LATENCY_COLUMNS, ...COST_COLUMNS].flatMap(([heading, metric]) => {
    const value = metrics[metric];
    return value === undefined ? [] : [`${heading} ${formatMetric(metric, value)}`];
  });
  return `${measurement.padEnd(20)} ${system.padEnd(14)} ${figures.join(', ')}`;
}
