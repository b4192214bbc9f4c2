import { expect, test } from 'vitest';
import { renderMarkdown } from './report.js';
import { merge } from './results.js';

function invocation(commit, rows, samples) {
  return { rows, environment: { commit, date: '2025-01-01' }, kafka: undefined, samples };
}

function sample(measurement, metrics) {
  return { measurement, system: 'tailrace', metrics };
}

const FIRST = invocation(
  'aaa',
  ['1', '10', '11'],
  [
    sample('produce small', { recordsPerSecond: 1e6, brokerPeakRssBytes: 2 ** 20 }),
    sample('start', { startSeconds: 3 }),
  ],
);

test('a later invocation replaces its own rows, even where they share a measurement with others', () => {
  const second = invocation(
    'bbb',
    ['10', '11'],
    [
      sample('produce small', { recordsPerSecond: 9e6, brokerPeakRssBytes: 2 ** 21 }),
      sample('start', { startSeconds: 4 }),
    ],
  );
  const merged = merge([FIRST], second);
  expect(merged[0].samples.map(({ measurement }) => measurement)).toEqual(['produce small']);

  const markdown = renderMarkdown(merged);
  expect(markdown).toContain('by send with a promise | 1 M/s |');
  expect(markdown).toContain('in row 1 | 2 MiB |');
  expect(markdown).toContain('record | 4 s |');
  expect(markdown).toMatch(/## Row 1\n\n.*\(aaa\)/);
  expect(markdown).toMatch(/## Rows 10, 11\n\n.*\(bbb\)/);
});

test('an invocation with no rows left is dropped', () => {
  const again = { ...FIRST, environment: { commit: 'bbb' } };
  expect(merge([FIRST], again)).toEqual([again]);
  expect(merge([FIRST], invocation('ccc', [], []))).toEqual([FIRST]);
});
