import { expect, test } from 'vitest';
import { GroupHistory } from './group-history.js';

const a = { consumer: 'a', memberId: 'a', partition: 0, epoch: 1 };
const b = { consumer: 'b', memberId: 'b', partition: 0, epoch: 2 };
/** The first consumer, after it has joined again. */
const again = { ...b, consumer: 'a' };

const grant = (spell, committed = 0) => ({ type: 'granted', ...spell, committed });
const start = (spell, offset, key = 'k') => ({ type: 'started', ...spell, offset, key });
const end = (spell, offset, key = 'k', outcome = 'handled') => ({
  type: 'ended',
  ...spell,
  offset,
  key,
  outcome,
});
const handle = (spell, offset, key, outcome) => [start(spell, offset, key), end(spell, offset, key, outcome)];
const send = (spell, offset, sequence = 1) => ({ type: 'committing', ...spell, offset, sequence });
const accept = (spell, offset, sequence = 1) => ({ type: 'accepted', ...spell, offset, sequence });
const commit = (...args) => [send(...args), accept(...args)];

/** The events follow `a`'s grant, a millisecond apart. */
function play(events) {
  const history = new GroupHistory('t');
  for (const [atMs, event] of [grant(a), ...events].flat().entries()) history.apply({ atMs, ...event });
  return history.partition(0);
}

test.each([
  ['a replay from the commit', [handle(a, 0), commit(a, 1), handle(a, 1), grant(b, 1), handle(b, 1)]],
  ['keys that overtake each other', [start(a, 0), handle(a, 1, 'other'), end(a, 0), commit(a, 2)]],
  ['a retry', [handle(a, 0, 'k', 'failed'), handle(a, 0), handle(a, 1)]],
  ['a handler that outlasts its spell', [start(a, 0), grant(b), handle(b, 0), handle(b, 1), end(a, 0)]],
  ['a batch that was yielded in time', [grant(b), { ...start(a, 0), atMs: 0.5 }]],
  ['a commit whose answer is late', [handle(a, 0), send(a, 1), grant(b, 1), accept(a, 1)]],
  ['an overtaken commit', [handle(a, 0), send(a, 0), commit(a, 1, 2), commit(a, 0)]],
])('allows %s', (_, events) => {
  expect(() => play(events)).not.toThrow();
});

test.each([
  ['two owners', 'a start after another was granted', [grant(b), start(a, 0)]],
  ['two owners', 'a start without a grant', [start(b, 0)]],
  ['two owners', 'an epoch granted twice', [grant({ ...b, epoch: 1 })]],
  ['overlapped', 'two handlers of a key', [start(a, 0), start(a, 1)]],
  ['overlapped', 'two handlers of a key, across spells', [start(a, 0), grant(again), start(again, 0)]],
  ['reordered', 'a key that passes its failed record', [handle(a, 0, 'k', 'failed'), start(a, 1)]],
  ['reordered', 'a key that goes back', [handle(a, 0), handle(a, 1), start(a, 0)]],
  [
    'reordered',
    'a record that one member skips and the next handles',
    [handle(a, 1), grant(b), handle(b, 0)],
  ],
  ['duplicated', 'a replay below the commit', [handle(a, 0), grant(b, 1), start(b, 0)]],
  ['skipped', 'a commit past a running record', [start(a, 0), handle(a, 1, 'other'), send(a, 2)]],
  ['skipped', 'a commit past a failed record', [handle(a, 0, 'k', 'failed'), send(a, 1)]],
  ['skipped', 'a grant past an unhandled record', [grant(b, 1)]],
  ['unfenced commit', "a zombie's commit", [grant(b), commit(a, 0)]],
  ['commit went backwards', 'a lower commit', [handle(a, 0), commit(a, 1), commit(a, 0, 2)]],
  ['commit went backwards', 'a grant below a commit', [handle(a, 0), commit(a, 1), grant(b)]],
  [
    'commit went backwards',
    'a commit that a grant missed',
    [handle(a, 0), send(a, 1), grant(b), accept(a, 1)],
  ],
])('reports %s for %s', (kind, _, events) => {
  expect(() => play(events)).toThrow(expect.objectContaining({ kind }));
});

test('an observer sees no less than was committed or seen before, and no more than is finished', () => {
  const ledger = play([handle(a, 0), handle(a, 1), commit(a, 1)]);
  expect(() => ledger.observed(0, ledger.floor)).toThrow('commit went backwards');
  expect(() => ledger.observed(3, ledger.floor)).toThrow('skipped');
  ledger.observed(2, ledger.floor);
  expect(() => ledger.observed(1, ledger.floor)).toThrow('commit went backwards');
});

test('a record that was never handled needs a dead letter', () => {
  const ledger = play([handle(a, 0, 'k', 'gave up'), handle(a, 1, 'k', 'gave up'), grant(b), handle(b, 0)]);
  expect(() => ledger.finish(new Set([0]))).toThrow('offset 1 was never handled');
  expect(() => ledger.finish(new Set([1]))).not.toThrow();
});
