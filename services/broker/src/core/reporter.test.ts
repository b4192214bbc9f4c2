import { Simulation } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { Reporter } from './reporter.js';

test('the news of very many replicas goes in several reports, which leave none out', async () => {
  const simulation = new Simulation(1);
  const counts = [];
  const reporter = new Reporter(
    simulation.clock,
    (source, report) => report.ends.push(source) > 0,
    async ({ ends }) => void counts.push(ends.length),
  );
  for (let source = 0; source < 25_000; source++) reporter.note(source);
  await simulation.runFor(1);
  expect(counts).toEqual([10_000, 10_000, 5000]);
});
