import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Outcome, Placements } from './outcome.js';
import { SendPromises } from './send-promises.js';

function sendTo(promises, outcome, settled) {
  outcome.count++;
  promises.forNewest(outcome).then(
    ({ partition, offset }) => settled.push(`${partition}@${offset}`),
    (error) => settled.push(error.message),
  );
}

test("promises settle in the order of their sends, and none waits for another partition's", async () => {
  const promises = new SendPromises();
  const [early, late, stalled] = [0, 1, 2].map((partition) => new Outcome('t', partition));
  const settled = [];
  const expected = [];
  for (let index = 0; index < 1000; index++) {
    for (const outcome of index < 600 ? [early, stalled] : [early, stalled, late])
      sendTo(promises, outcome, settled);
    expected.push(`0@${index}`, ...(index < 600 ? [] : [`1@${index - 600}`]));
  }
  late.succeed(0);
  early.succeed(0);
  await promises.caughtUp;
  expect(settled).toEqual(expected);

  stalled.fail(new Error('refused'));
  await setImmediate();
  expect(settled.slice(expected.length)).toEqual(Array(1000).fill('refused'));
});

test('a promise follows its record to the outcome that it moves to', async () => {
  const promises = new SendPromises();
  const [held, batch] = [new Outcome(), new Outcome('t', 3)];
  const settled = [];
  sendTo(promises, held, settled);
  const placements = new Placements(1);
  batch.count = 5;
  placements.setNewest(0, batch);
  held.move(placements);
  await setImmediate();
  expect(settled).toEqual([]);
  batch.succeed(100);
  await setImmediate();
  expect(settled).toEqual(['3@104']);
});
