import { Simulation } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { Inlet } from './inlet.js';
import { Account } from './memory/account.js';
import { Budget } from './memory/budget.js';
import { ReadPacer } from './read-pacer.js';

const MIB = 2 ** 20;

test('while memory is short, large requests are read a little in each round, and small ones at once', async () => {
  const simulation = new Simulation(1);
  const { clock } = simulation.machine('broker').start();
  const budget = new Budget(clock, 32 * MIB);
  const pacer = new ReadPacer(clock);
  const paused = new Set();
  const arriving = (name, sizeBytes) => {
    const socket = { pause: () => paused.add(name), resume: () => paused.delete(name) };
    const inlet = new Inlet({
      clock,
      socket,
      pacer,
      account: new Account(budget, socket),
      seat: { confirm() {} },
    });
    inlet.take(sizeBytes, 'client');
    return inlet;
  };
  const inlets = [arriving('first', 8 * MIB), arriving('second', 8 * MIB), arriving('small', MIB)];
  inlets[0].noteProgress(4 * MIB);
  expect([...paused]).toEqual([]);

  arriving('waiting', 8 * MIB);
  for (const inlet of inlets) inlet.noteProgress(MIB);
  expect([...paused]).toEqual(['waiting', 'second']);
  await simulation.runFor(1);
  expect([...paused]).toEqual(['waiting']);
});
