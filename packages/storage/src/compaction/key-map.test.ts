import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyMap } from './key-map.js';

test('it agrees with a Map on whatever it took, and always takes a first key', () => {
  const key = fc.oneof(
    fc.string({ unit: fc.constantFrom('a', 'b', '\0'), maxLength: 4 }),
    fc.string({ size: 'large' }),
  );
  const keys = fc.array(key, { size: 'medium' });
  fc.assert(
    fc.property(
      fc.array(keys),
      fc.integer({ min: 64, max: 4096 }),
      fc.integer(),
      (rounds, memoryBytes, seed) => {
        const map = new KeyMap(memoryBytes, seed);
        for (const round of rounds) {
          const expected = new Map();
          map.reset(round.length);
          for (const [index, text] of round.entries()) {
            const previous = map.replace(Buffer.from(text), 2 ** 40 + index);
            if (previous === (expected.get(text) ?? -1)) expected.set(text, 2 ** 40 + index);
            else expect([previous, expected.size > 0, expected.has(text)]).toEqual([undefined, true, false]);
          }
          const all = rounds.flat();
          expect(all.map((text) => map.get(Buffer.from(text)))).toEqual(
            all.map((text) => expected.get(text) ?? -1),
          );
        }
      },
    ),
    { seed: 1 },
  );
});

test('it holds a key for each 32 bytes of memory, and no more', () => {
  const map = new KeyMap(32_000, 1);
  map.reset(Infinity);
  let count = 0;
  while (map.replace(Buffer.from(`key-${count}`), count) !== undefined) count++;
  expect(count).toBe(1000);
});
