import { Simulation } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { answerInTurns } from './lists.js';

const ITEMS = [...Array(2500).keys()];

function setUp() {
  const simulation = new Simulation(1);
  const { clock } = simulation.machine('broker').start();
  const connection = new AbortController();
  return { simulation, clock, connection, context: { core: { clock }, signal: connection.signal } };
}

test('a long list is answered whole and in order', async () => {
  const { simulation, context } = setUp();
  expect(await simulation.run(answerInTurns(context, ITEMS, String))).toEqual(ITEMS.map(String));
});

test('others have a turn in the middle of a long list, and a close ends the work', async () => {
  const { simulation, clock, connection, context } = setUp();
  const answered = [];
  clock.after(0, () => connection.abort(new Error('closed')));
  const answering = answerInTurns(context, ITEMS, (item) => answered.push(item));
  await expect(simulation.run(answering)).rejects.toThrow('closed');
  expect(answered).toHaveLength(1000);
});
