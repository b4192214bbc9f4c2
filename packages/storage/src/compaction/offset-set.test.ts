import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OffsetSet } from './offset-set.js';

const BASE = 2 ** 40;

test('it agrees with a Set within the part of each range that fits', () => {
  const offset = fc.integer({ min: BASE, max: BASE + 40 });
  const round = fc.record({ start: offset, end: offset, added: fc.array(offset, { size: 'medium' }) });
  const all = Array.from({ length: 41 }, (_, index) => BASE + index);
  fc.assert(
    fc.property(fc.array(round), (rounds) => {
      const set = new OffsetSet(3);
      for (const { start, end, added } of rounds) {
        set.reset(start, end);
        for (const each of added) set.add(each);
        const covered = all.filter((each) => each >= start && each < Math.min(end, start + 24));
        const held = covered.filter((each) => added.includes(each));
        expect(all.filter((each) => set.covers(each))).toEqual(covered);
        expect(all.filter((each) => set.has(each))).toEqual(held);
        expect(all.filter((each) => set.hasAll(each, each + 2))).toEqual(
          held.filter((each) => held.includes(each + 1)),
        );
      }
    }),
    { seed: 1 },
  );
});
