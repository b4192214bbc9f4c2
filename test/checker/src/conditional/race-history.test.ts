import { expect, test } from 'vitest';
import { RaceHistory } from './race-history.js';

const won = (offset) => ({ type: 'won', offset });
const refused = (endOffset) => ({ type: 'refused', endOffset });
const unknown = { type: 'unknown' };

/** The bids of a round, each `[expectedOffset, recordCount, result]`, are all sent before any is answered. */
function check(rounds, log) {
  const history = new RaceHistory();
  for (const bids of rounds) {
    const ids = bids.map(([expectedOffset, recordCount]) => history.sending(expectedOffset, recordCount));
    for (const [at, id] of ids.entries()) history.settled(id, bids[at][2]);
  }
  return history.finish(log);
}

test('a sound history passes, and is counted', () => {
  const rounds = [
    [
      [0, 2, won(0)],
      [0, 1, refused(2)],
    ],
    [
      [2, 1, unknown],
      [2, 1, unknown],
      [2, 1, { type: 'failed' }],
    ],
  ];
  expect(check(rounds, [0, 0, 3])).toEqual({ won: 1, refused: 1, failed: 1, unknown: 2 });
});

test.each([
  [
    'lost',
    'two win one offset',
    [
      [
        [0, 1, won(0)],
        [0, 1, won(0)],
      ],
    ],
    [1],
  ],
  ['lost', 'half of a bid is there', [[[0, 2, unknown]]], [0]],
  ['misplaced', 'a win is elsewhere', [[[0, 1, won(1)]]], []],
  ['misplaced', 'a retry is stored again', [[[0, 1, won(0)]]], [0, 0]],
  ['misplaced', 'the right guess is refused', [[[0, 1, refused(0)]]], []],
  ['phantom', 'a refused bid is there', [[[0, 1, refused(1)]]], [0]],
  ['end went backwards', 'a refusal names an end that is never reached', [[[0, 1, refused(1)]]], []],
  [
    'end went backwards',
    'a refusal names an end that a later bid fills',
    [[[0, 1, refused(1)]], [[0, 1, won(0)]]],
    [1],
  ],
])('%s: %s', (kind, _, rounds, log) => {
  expect(() => check(rounds, log)).toThrow(new RegExp(`^${kind}:`));
});
