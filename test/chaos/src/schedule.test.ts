import { expect, test } from 'vitest';
import { isOneWay, schedule } from './schedule.js';

function rounds(seed, count) {
  const endless = schedule(seed);
  return Array.from({ length: count }, () => endless.next().value);
}

test('a seed fixes the schedule', () => {
  expect(rounds(1, 20)).toEqual(rounds(1, 20));
  expect(rounds(1, 20)).not.toEqual(rounds(2, 20));
});

test('the rounds of a long run hold every kind of fault, and cuts of one way and of both', () => {
  const faults = rounds(3, 50).flatMap((round) => round.faults);
  expect(new Set(faults.map(({ kind }) => kind)).size).toBe(23);
  const cuts = faults.filter(({ effect }) => effect.action === 'cut');
  expect(new Set(cuts.map(({ effect }) => isOneWay(effect.links)))).toEqual(new Set([true, false]));
  for (const { effect } of faults) expect(effect.links ?? effect.services).not.toHaveLength(0);
});
