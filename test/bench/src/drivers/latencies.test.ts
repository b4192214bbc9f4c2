import { expect, test } from 'vitest';
import { Latencies } from './latencies.js';

test('gives the percentiles of each window apart', () => {
  const latencies = new Latencies();
  latencies.record(60_000);
  expect(latencies.take()).toMatchObject({ count: 1, p50Seconds: expect.closeTo(60, 1) });

  for (let ms = 1; ms <= 1000; ms++) latencies.record(ms);
  expect(latencies.take()).toEqual({
    count: 1000,
    p50Seconds: expect.closeTo(0.5, 2),
    p90Seconds: expect.closeTo(0.9, 2),
    p99Seconds: expect.closeTo(0.99, 2),
    p999Seconds: expect.closeTo(0.999, 2),
    maxSeconds: expect.closeTo(1, 2),
  });
});
