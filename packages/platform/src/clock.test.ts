import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { repeat, sleep } from './clock.js';
import { Simulation } from './simulated/index.js';

test('sleep waits, and leaves no listener', async () => {
  const simulation = new Simulation(1);
  const { signal } = new AbortController();
  await simulation.run(sleep(simulation.clock, 250, signal));
  expect([simulation.clock.monotonic(), getEventListeners(signal, 'abort')]).toEqual([250, []]);
});

test('an aborted sleep rejects, and leaves no timer', async () => {
  const simulation = new Simulation(1);
  const controller = new AbortController();
  const asleep = sleep(simulation.clock, 250, controller.signal);
  controller.abort(new Error('wake up'));
  await expect(asleep).rejects.toThrow('wake up');
  await expect(sleep(simulation.clock, 250, controller.signal)).rejects.toThrow('wake up');
  await expect(simulation.run(new Promise(() => {}))).rejects.toThrow('Deadlock at 0.000 ms');
});

test('repeat goes on until it is cancelled, from its own callback too', async () => {
  const simulation = new Simulation(1);
  const times: number[] = [];
  const timer = repeat(simulation.clock, 10, () => {
    if (times.push(simulation.clock.monotonic()) === 3) timer.cancel();
  });
  await simulation.runFor(100);
  expect(times).toEqual([10, 20, 30]);
});
