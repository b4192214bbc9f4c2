import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Outcome, Placements } from './outcome.js';
import { SendResults } from './send-results.js';

function sendTo(promises, outcome, settled) {
  outcome.count++;
  promises.promise(outcome).then(
    ({ partition, offset }) => settled.push(`${partition}@${offset}`),
    (error) => settled.push(error.message),
  );
}

test("promises settle in the order of their sends, and none waits for another partition's", async () => {
  const promises = new SendResults();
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

test('a refusal, which holds no record, rejects its promise and gives its callback the error', async () => {
  const results = new SendResults();
  const [refusal, error, callback] = [new Outcome(), new Error('refused'), vi.fn()];
  const promise = results.promise(refusal);
  results.callBack(refusal, callback);
  refusal.fail(error);
  await expect(promise).rejects.toBe(error);
  expect(callback.mock.calls).toEqual([[error, undefined]]);
});

test('a promise follows its record to the outcome that it moves to', async () => {
  const promises = new SendResults();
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

test('callbacks get a receipt or an error, and may send or throw without harming the others', async () => {
  const results = new SendResults();
  const [written, later, refused] = [0, 1, 2].map((partition) => new Outcome('t', partition));
  const seen = [];
  const send = (outcome, then = () => {}) => {
    outcome.count++;
    results.callBack(outcome, (error, receipt) => {
      seen.push(error?.message ?? `${receipt.partition}@${receipt.offset}`);
      then();
    });
  };
  const thrown = [];
  vi.stubGlobal('queueMicrotask', (task) => thrown.push(task));
  onTestFinished(() => vi.unstubAllGlobals());
  send(refused);
  send(written, () => send(later));
  send(written, () => {
    throw new Error('mine');
  });
  send(written);
  written.succeed(10);
  await results.caughtUp;
  expect(seen).toEqual(['0@10', '0@11', '0@12']);
  expect(thrown).toHaveLength(1);
  expect(thrown[0]).toThrow('mine');

  later.succeed(0);
  refused.fail(new Error('refused'));
  await results.caughtUp;
  expect(seen.slice(3)).toEqual(['refused', '1@0']);
});
