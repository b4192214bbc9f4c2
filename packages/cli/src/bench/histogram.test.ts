import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawHistograms } from './chart.js';
import { LatencyHistogram } from './histogram.js';

function distributionOf(timesMs) {
  const histogram = new LatencyHistogram();
  for (const ms of timesMs) histogram.record(ms);
  return histogram.distribution();
}

const seriesOf = (name, timesMs) => ({ name, times: distributionOf(timesMs), paint: (text) => text });

test('every time is in its bucket, and the drawing fits a terminal', () => {
  const times = fc.array(
    fc.nat(3_600_000_000).map((microseconds) => microseconds / 1000),
    { minLength: 1 },
  );
  const holds = fc.property(times, (timesMs) => {
    const { histogram, max } = distributionOf(timesMs);
    let counted = 0;
    for (const { upToMs, count } of histogram) {
      counted += count;
      expect(counted).toBe(timesMs.filter((ms) => ms <= upToMs).length);
    }
    expect(counted).toBe(timesMs.length);
    expect(Math.abs(max - Math.max(...timesMs))).toBeLessThanOrEqual(0.001 + max / 1000);
    const lines = drawHistograms([seriesOf('a', timesMs), seriesOf('b', timesMs)]).split('\n');
    expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(80);
  });
  fc.assert(holds, { seed: 20_250_601, numRuns: 30 });
});

test('histograms share their rows, show a lone outlier, and mark the percentiles', () => {
  const fast = [...Array(1200).fill(0.4), ...Array(600).fill(0.6), ...Array(199).fill(1), 1.8];
  expect(drawHistograms([seriesOf('fast', fast), seriesOf('slow', [3])]).split('\n')).toEqual([
    '   UP TO │FAST                              │SLOW',
    '  0.5 ms │████████████████  60.0% p50       │',
    '  0.7 ms │████████          30.0%           │',
    '    1 ms │██▊               10.0% p99-p99.9 │',
    '  1.5 ms │                                  │',
    '    2 ms │▏                 <0.1%           │',
    '    3 ms │                                  │████████████████ 100.0% p50-p99.9',
  ]);
});
