import { expect, test } from 'vitest';
import { LAG_LIMITS, LagHistory } from './lag-history.js';

/** A session whose clock has one timer, which `step` fires. */
function setUp() {
  let nowMs = 0;
  let timer = () => {};
  const asked = [];
  const history = new LagHistory({
    clock: {
      now: () => nowMs,
      after(_, callback) {
        timer = callback;
      },
    },
    ended: new AbortController().signal,
    recent: { get: (_, ask) => ask() },
    reader: { describeGroup: async (name) => ({ name, lag: asked.push(name), lagMs: 0 }) },
  });
  async function step() {
    nowMs += LAG_LIMITS.followStepMs;
    timer();
    await null;
  }
  return { history, asked, step };
}

const STEPS_IN_SPAN = LAG_LIMITS.spanMs / LAG_LIMITS.followStepMs;

test('a history keeps one span, and sampling ends a span after the page was left', async () => {
  const { history, asked, step } = setUp();
  for (let count = 0; count < 2 * STEPS_IN_SPAN; count++) {
    history.follow('billing');
    await step();
  }
  expect(history.follow('billing')).toHaveLength(STEPS_IN_SPAN);
  for (let count = 0; count < 2 * STEPS_IN_SPAN; count++) await step();
  expect(asked).toHaveLength(3 * STEPS_IN_SPAN - 1);
});

test('the group that was seen longest ago gives way', async () => {
  const { history } = setUp();
  for (let index = 0; index <= LAG_LIMITS.groups; index++) await history.describe(`group-${index}`);
  expect(history.follow('group-0')).toEqual([]);
  expect(history.follow('group-1')).toHaveLength(1);
});
