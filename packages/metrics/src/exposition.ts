import { AggregatorRegistry, type Registry } from 'prom-client';
import { METRICS, type MetricName } from './catalog.js';
import { BUCKET_BOUNDS_MS } from './durations.js';
import type { Labels, Sample } from './samples.js';

interface Line {
  readonly metricName?: string;
  readonly labels: Labels;
  readonly value: number;
}

/** The counting was done on other threads, so this takes the way that the library has for the figures of other processes. */
export function registryOf(samples: readonly Sample[]): Registry {
  const linesByName = new Map<MetricName, Line[]>();
  for (const sample of samples) {
    const lines = linesByName.get(sample.name) ?? [];
    lines.push(...linesOf(sample));
    linesByName.set(sample.name, lines);
  }
  const metrics = Array.from(linesByName, ([name, values]) => {
    const { type, help } = METRICS[name];
    return { name, type, help, values, aggregator: 'first' };
  });
  return AggregatorRegistry.aggregate([metrics]);
}

function linesOf({ name, labels, value }: Sample): Line[] {
  if (typeof value === 'number') return [{ labels, value }];
  let count = 0;
  const buckets = value.counts.map((inBucket, bucket) => {
    const boundMs = BUCKET_BOUNDS_MS[bucket];
    count += inBucket;
    const le = boundMs === undefined ? '+Inf' : boundMs / 1000;
    return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: count };
  });
  return [
    ...buckets,
    { metricName: `${name}_sum`, labels, value: value.totalMs / 1000 },
    { metricName: `${name}_count`, labels, value: count },
  ];
}
