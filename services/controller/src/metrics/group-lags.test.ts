import { expect, test } from 'vitest';
import { lagSamples, MAX_LAG_SERIES } from './group-lags.js';

test('of any number of groups, those furthest behind have series, and all are in the totals', () => {
  const lags = Array.from({ length: 10_000 }, (_, index) => ({
    group: `g${index}`,
    topic: 't',
    records: 2,
    ms: index,
  }));
  const samples = lagSamples(lags);
  const valuesOf = (name) => samples.filter((sample) => sample.name === name).map(({ value }) => value);
  expect(samples).toHaveLength(2 + 2 * MAX_LAG_SERIES);
  expect(Math.min(...valuesOf('tailrace_group_lag_seconds'))).toBe((10_000 - MAX_LAG_SERIES) / 1000);
  expect(valuesOf('tailrace_cluster_lag_records')).toEqual([20_000]);
  expect(valuesOf('tailrace_cluster_lag_seconds')).toEqual([9.999]);
});
