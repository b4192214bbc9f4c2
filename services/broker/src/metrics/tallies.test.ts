import { Simulation } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { MAX_TALLIED_TOPICS, Tallies } from './tallies.js';

test('of any number of topics, a fixed number have counts of their own, and all are in the totals', () => {
  const tallies = new Tallies(new Simulation(1).clock);
  for (let topic = 0; topic < 10_000; topic++) {
    tallies.noteAppend(`t${topic}`, 2, 200);
    tallies.noteRead(`t${topic}`, 1, 100);
  }
  expect(tallies.topics.size).toBe(MAX_TALLIED_TOPICS);
  expect(tallies.total).toEqual({ recordsIn: 20_000, bytesIn: 2e6, recordsOut: 10_000, bytesOut: 1e6 });

  tallies.keepTopics((name) => name !== 't0');
  tallies.noteAppend('t9999', 5, 500);
  expect(tallies.topics.has('t0')).toBe(false);
  expect(tallies.topics.get('t9999')?.recordsIn).toBe(5);
});
