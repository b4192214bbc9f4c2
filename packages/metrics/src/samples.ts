import type { METRICS, MetricName } from './catalog.js';
import type { DurationCounts } from './durations.js';

export type Labels = Readonly<Record<string, string | number>>;

/** One series as it is now. */
export interface Sample {
  readonly name: MetricName;
  readonly labels: Labels;
  readonly value: number | DurationCounts;
}

type Values = {
  readonly [Name in MetricName]?:
    | ((typeof METRICS)[Name]['type'] extends 'histogram' ? DurationCounts : number | boolean)
    | undefined;
};

/** A broker or a controller, as its endpoint sees it. None of the calls hangs. */
export interface Monitored {
  samples(): Promise<Sample[]>;
  /** Why only a restart is likely to help, if that is so. */
  whyNotLive(): Promise<string | undefined>;
  /** Why it cannot serve now, if it cannot. */
  whyNotReady(): Promise<string | undefined>;
}

/** Those that are undefined are left out. */
export function samplesOf(labels: Labels, values: Values): Sample[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined
      ? []
      : { name: name as MetricName, labels, value: typeof value === 'boolean' ? Number(value) : value },
  );
}
