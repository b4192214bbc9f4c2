import type { Experiment, Series } from '../experiments/experiment.js';
import type { Throughput } from '../experiments/throughput.js';
import type { MetricName } from '../report/metrics.js';
import type { SystemName } from '../systems.js';

/** What a row's subject is held against, and the ratio of the two medians that it should reach. */
export interface Comparison {
  readonly system: SystemName;
  /** When the figure is another row's. */
  readonly borrowed?: { readonly row: string; readonly experiment: Experiment; readonly measurement: string };
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Row extends Series {
  readonly number: string;
  readonly title: string;
  readonly experiment: Experiment;
  readonly metric: MetricName;
  readonly against: readonly Comparison[];
  /** Whether the target holds only against the fastest of those. The others are shown beside it. */
  readonly againstFastest?: boolean;
  /** A series that must be measured before this row's, which takes its load from it. */
  readonly after?: Series & { readonly experiment: Experiment };
  /** What no run may be worse than, in the metric's own terms. */
  readonly limit?: number;
}

export function producing(experiment: Throughput) {
  return {
    experiment,
    measurement: experiment.produce,
    system: 'tailrace',
    metric: 'recordsPerSecond',
  } as const;
}

export function consuming(experiment: Throughput) {
  return { ...producing(experiment), measurement: experiment.consume };
}

export function measuring(experiment: Experiment, metric: MetricName) {
  return { experiment, measurement: experiment.name, system: 'tailrace', metric } as const;
}

export function timesKafka(asShipped: number, synced: number): Comparison[] {
  return [
    { system: 'kafka', atLeast: asShipped },
    { system: 'kafka-synced', atLeast: synced },
  ];
}
