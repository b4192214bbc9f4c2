import { expect, test } from 'vitest';
import { parseStartPosition } from './start-position.js';

const NOW = Date.UTC(2025, 5, 1, 12);

test.each([
  ['latest', 'latest'],
  ['2025', { offset: 2025 }],
  ['15m', { timestamp: NOW - 900_000 }],
  ['2 hours ago', { timestamp: NOW - 7_200_000 }],
  ['2025-06-01T12:00Z', { timestamp: NOW }],
  ['2025-06-01 14:00:00.5+02:00', { timestamp: NOW + 500 }],
  ['2025-06-01', { timestamp: new Date(2025, 5, 1).getTime() }],
  ['2025-06-01T08:30', { timestamp: new Date(2025, 5, 1, 8, 30).getTime() }],
])('%s is a position', (text, expected) => {
  expect(parseStartPosition(text, NOW)).toEqual(expected);
});

test.each(['01/02/2025', '2025-02-30', '2025-13-01', '2025-06-01T25:00', '-1', '1.5', 'yesterday'])(
  '%s is refused',
  (text) => {
    expect(() => parseStartPosition(text, NOW)).toThrow('Give earliest, latest, an offset');
  },
);
