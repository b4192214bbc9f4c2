import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarize } from './statistics.js';

test.each([
  { name: 'one value', values: [7], expected: { count: 1, median: 7, min: 7, max: 7 } },
  { name: 'an odd count', values: [100, 9, 20], expected: { count: 3, median: 20, min: 9, max: 100 } },
  { name: 'an even count', values: [4, 1, 90, 2], expected: { count: 4, median: 3, min: 1, max: 90 } },
  { name: 'gaps', values: [Number.NaN, 0, undefined], expected: { count: 1, median: 0, min: 0, max: 0 } },
  { name: 'nothing measured', values: [undefined], expected: undefined },
])('summarizes $name', ({ values, expected }) => {
  expect(summarize(values)).toEqual(expected);
});

test('no more than half of the values lie on either side of the median', () => {
  fc.assert(
    fc.property(fc.array(fc.integer(), { minLength: 1 }), (values) => {
      const { median } = summarize(values);
      expect(values.filter((value) => value < median).length).toBeLessThanOrEqual(values.length / 2);
      expect(values.filter((value) => value > median).length).toBeLessThanOrEqual(values.length / 2);
    }),
    { seed: 1 },
  );
});
