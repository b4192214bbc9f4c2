import { Simulation } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { Workload } from './workload.js';

test('a cluster that never answers fails for lack of progress', async () => {
  const simulation = new Simulation(1);
  const workload = new Workload({
    platform: (client) => simulation.machine(client).start(),
    brokers: ['nowhere:9092'],
    topic: 't',
    partitions: 1,
    burstRecords: 50,
    pauseMs: 500,
    observeIntervalMs: 100,
  });
  await simulation.runFor(1000);
  await expect(simulation.run(workload.finish(10_000))).rejects.toMatchObject({ kind: 'no progress' });
  expect(workload.counts.acknowledged).toBe(0);
  expect(workload.counts.notWritten).toBeGreaterThan(0);
});
