import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agreedEnd } from './divergence.js';

/** A log as the epoch of each of its records. */
function outline(records, { startOffset = 0, leadingIn } = {}) {
  const epochs = [...new Set(records)].map((epoch) => ({ epoch, startOffset: records.indexOf(epoch) }));
  if (leadingIn === undefined) return { startOffset, endOffset: records.length, epochs };
  if (!records.includes(leadingIn)) epochs.push({ epoch: leadingIn, startOffset: records.length });
  return { startOffset, endOffset: Infinity, epochs };
}

test.each([
  { name: 'is behind', follower: [1, 1], leader: [1, 1, 1], expected: 2 },
  { name: 'has more of the last epoch', follower: [1, 1, 1], leader: [1, 1], expected: 2 },
  { name: 'led an epoch that nobody else saw', follower: [1, 2, 2], leader: [1, 1, 3], expected: 1 },
  { name: 'has records of the current epoch', follower: [1, 9, 9], leader: [1, 9, 9, 9], expected: 3 },
  { name: 'shares no epoch', follower: [2, 2], leader: [1, 1, 3], expected: 0 },
  { name: 'is empty', follower: [], leader: [1], expected: 0 },
])('a follower that $name agrees up to $expected', ({ follower, leader, expected }) => {
  expect(agreedEnd(outline(follower), outline(leader, { leadingIn: 9 }))).toBe(expected);
});

test('a follower whose epochs the leader has deleted cannot be placed', () => {
  const leader = { startOffset: 5, endOffset: Infinity, epochs: [{ epoch: 3, startOffset: 5 }] };
  expect(agreedEnd(outline([2, 2, 2, 2, 2, 2]), leader)).toBe(-1);
});

test('after any history of elections, the agreed end is the common prefix', () => {
  const term = fc.record({
    leader: fc.nat(2),
    appended: fc.nat(3),
    copied: fc.tuple(...Array(3).fill(fc.option(fc.nat(9)))),
  });
  const property = fc.property(fc.array(term, { maxLength: 12 }), (terms) => {
    const logs = [[], [], []];
    for (const [epoch, { leader, appended, copied }] of terms.entries()) {
      logs[leader].push(...Array(appended).fill(epoch));
      for (const [follower, count] of copied.entries()) {
        if (follower === leader || count === null) continue;
        const differsAt = logs[follower].findIndex((each, offset) => each !== logs[leader][offset]);
        const agreed = agreedEnd(outline(logs[follower]), outline(logs[leader], { leadingIn: epoch }));
        expect(agreed).toBe(differsAt < 0 ? logs[follower].length : differsAt);
        logs[follower] = logs[leader].slice(0, agreed + count);
      }
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
