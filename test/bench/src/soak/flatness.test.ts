import { expect, test } from 'vitest';
import { trendsOf } from './flatness.js';

const PROCESS = { rssBytes: 100, descriptors: 30, maps: 200 };

function notFlat(changeAt) {
  const samples = Array.from({ length: 180 }, (_, index) => ({
    p99Seconds: 0.01,
    diskBytes: 1000,
    broker: PROCESS,
    producer: PROCESS,
    consumer: PROCESS,
    ...changeAt(index),
  }));
  return trendsOf(samples).flatMap(({ name, flat }) => (flat ? [] : [name]));
}

test('names what grows steadily', () => {
  const leak = (index) => ({ consumer: { ...PROCESS, rssBytes: 100 + index / 2 }, diskBytes: 1000 * index });
  expect(notFlat(leak)).toEqual(['Resident memory, consumer', 'Disk use, broker']);
});

test('allows growth during the warm-up, and a late spike', () => {
  expect(
    notFlat((index) => ({ diskBytes: Math.min(index, 18), p99Seconds: index === 179 ? 5 : 0.01 })),
  ).toEqual([]);
});
