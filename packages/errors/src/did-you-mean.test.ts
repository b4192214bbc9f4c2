import { expect, test } from 'vitest';
import { didYouMean } from './did-you-mean.js';

test.each([
  { name: 'retension.ms', known: ['segment.ms', 'retention.ms'], expected: ' Did you mean "retention.ms"?' },
  { name: 'odrers', known: ['orders', 'payments'], expected: ' Did you mean "orders"?' },
  { name: 'zebra', known: ['orders', 'payments'], expected: '' },
  { name: 'orders', known: [], expected: '' },
])('$name among $known', ({ name, known, expected }) => {
  expect(didYouMean(name, known)).toBe(expected);
});
