import type { MetricName } from '../report/metrics.js';
import { summarize } from '../report/statistics.js';
import { ROLES, type Vitals } from './vitals.js';

const WARM_UP_SHARE = 0.1;

/** The fewest that leave one in each third after the warm-up. */
export const FEWEST_SAMPLES = 4;

export interface Gauge {
  readonly title: string;
  readonly metric: MetricName;
  /** The most that the last third's median may be, as a multiple of the first third's. */
  readonly limit: number;
  readonly lines: readonly { readonly label: string; read(vitals: Vitals): number }[];
}

function ofEachProcess(name: keyof Vitals['broker']): Gauge['lines'] {
  return ROLES.map((label) => ({ label, read: (vitals) => vitals[label][name] }));
}

/** Files and disk use rise and fall between retention's checks, so their limits are wider. */
export const GAUGES: readonly Gauge[] = [
  { title: 'Resident memory', metric: 'memoryBytes', limit: 1.2, lines: ofEachProcess('rssBytes') },
  { title: 'Memory maps', metric: 'count', limit: 1.25, lines: ofEachProcess('maps') },
  { title: 'Open descriptors', metric: 'count', limit: 1.5, lines: ofEachProcess('descriptors') },
  {
    title: 'Disk use',
    metric: 'diskBytes',
    limit: 1.5,
    lines: [{ label: 'broker', read: (vitals) => vitals.diskBytes }],
  },
  {
    title: 'Latency',
    metric: 'p99Seconds',
    limit: 2,
    lines: [{ label: 'p99', read: (vitals) => vitals.p99Seconds }],
  },
];

export interface Trend {
  readonly name: string;
  readonly gauge: Gauge;
  readonly first: number;
  readonly last: number;
  readonly flat: boolean;
}

/** None when there are too few samples to tell. */
export function trendsOf(samples: readonly Vitals[]): Trend[] {
  if (samples.length < FEWEST_SAMPLES) return [];
  const warm = samples.slice(Math.ceil(samples.length * WARM_UP_SHARE));
  const third = Math.floor(warm.length / 3);
  return GAUGES.flatMap((gauge) =>
    gauge.lines.map(({ label, read }) => {
      const median = (part: readonly Vitals[]) => summarize(part.map(read))?.median ?? Number.NaN;
      const first = median(warm.slice(0, third));
      const last = median(warm.slice(-third));
      return { name: `${gauge.title}, ${label}`, gauge, first, last, flat: last <= first * gauge.limit };
    }),
  );
}
