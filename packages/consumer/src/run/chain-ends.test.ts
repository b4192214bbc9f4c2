import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChainEnds } from './chain-ends.js';

test('it answers as a map does, through collisions and growth', () => {
  const chain = fc.integer({ min: -1, max: 80 }).map((number) => number * 8);
  const steps = fc.array(fc.tuple(chain, fc.nat(3)), { maxLength: 300, size: 'max' });
  const property = fc.property(steps, (given) => {
    const ends = new ChainEnds();
    const model = new Map();
    for (const [chain, choice] of given) {
      const task = { chain, nextInBucket: undefined };
      expect(choice === 0 ? ends.remove(chain) : ends.replace(task)).toBe(model.get(chain));
      model.set(chain, choice === 0 ? undefined : task);
    }
  });
  fc.assert(property, { seed: 1 });
});
