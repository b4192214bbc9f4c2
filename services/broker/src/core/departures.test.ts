import { expect, test } from 'vitest';
import { Departures } from './departures.js';

test('a departure counts from when it was first seen, and only for a broker that was seen live', () => {
  let nowMs = 0;
  const departures = new Departures({ monotonic: () => nowMs });
  const recentAt = (atMs, liveIds) => {
    nowMs = atMs;
    departures.note([1, 2, 3].map((id) => ({ id, live: liveIds.includes(id) })));
    return [1, 2, 3].filter((id) => departures.wasLiveWithin(id, 100));
  };
  expect(recentAt(0, [1, 2])).toEqual([1, 2]);
  expect(recentAt(500, [1])).toEqual([1, 2]);
  expect(recentAt(599, [1])).toEqual([1, 2]);
  expect(recentAt(600, [1])).toEqual([1]);
  expect(recentAt(700, [1, 2])).toEqual([1, 2]);
});
