import { expect, test } from 'vitest';
import { BankHistory } from './bank-history.js';
import { loan, payment } from './shift.js';

/** A history, and the topics as a sound cluster would leave them. */
function bank() {
  const history = new BankHistory();
  const all = [];
  let count = 0;
  const store = (entries) => {
    for (const entry of entries) {
      const { topic, partition } = entry;
      all.push({ topic, partition, offset: all.length, entry });
      if (topic === 'ledger') all.push({ topic: 'statements', partition: 0, offset: all.length, entry });
    }
  };
  const open = (producer) => {
    history.apply({ type: 'opened', producer, transactionalId: 'desk' });
  };
  const begin = (producer = 'a') => {
    const transfer = `t${++count}`;
    const entries = [...payment([0, 1], count), ...loan('desk', count)].map((posting, index) => ({
      transfer,
      index,
      ...posting,
    }));
    history.apply({ type: 'begun', producer, transfer, entries });
    return entries;
  };
  const end = ([{ transfer }], outcome) => {
    history.apply({ type: 'committing', transfer });
    if (outcome) history.apply({ type: 'ended', transfer, outcome });
  };
  const transfer = (outcome, isStored, producer = 'a') => {
    const entries = begin(producer);
    end(entries, outcome);
    if (isStored) store(entries);
  };
  const without = (topic, name, index) =>
    all.filter((each) => each.topic !== topic || each.entry.transfer !== name || each.entry.index !== index);
  const read = (sightings) => {
    const pass = history.startPass('ledger', 0, 0);
    for (const sighting of sightings) history.read(pass, sighting);
  };
  const home = () => all.filter(({ topic, partition }) => topic === 'ledger' && partition === 0);
  open('a');
  transfer('committed', true);
  return { history, all, store, open, begin, end, transfer, without, read, home };
}

test('a sound history passes, compacted or not, and is counted', () => {
  const { history, all, begin, transfer, without, read, home } = bank();
  for (const outcome of ['aborted', 'failed', 'unknown']) transfer(outcome, false);
  transfer('unknown', true);
  transfer(undefined, true);
  begin();
  transfer('fenced', false);
  read(home());
  const counts = {
    committed: 1,
    aborted: 1,
    failed: 1,
    fenced: 1,
    abandoned: 1,
    'unknown, committed': 2,
    'unknown, aborted': 1,
  };
  expect(history.finish(all)).toEqual(counts);
  expect(history.finish(without('balances', 't1', 2))).toEqual(counts);
});

/** Each gives the final read, if that is not all that was stored. */
const BAD_HISTORIES = [
  ['lost', 'a commit is not there', (b) => b.transfer('committed', false)],
  ['aborted read', 'an abort is there', (b) => b.transfer('aborted', true)],
  ['aborted read', 'a certain failure is there', (b) => b.transfer('failed', true)],
  ['aborted read', 'an abandoned transfer is there', (b) => b.store(b.begin())],
  [
    'aborted read',
    'a live reader is ahead of the commit',
    (b) => {
      const entries = b.begin();
      b.store(entries);
      b.read(b.home());
      b.end(entries, 'committed');
    },
  ],
  [
    'aborted read',
    'a live reader saw what then fails',
    (b) => {
      b.transfer(undefined, true);
      b.read(b.home());
      b.history.apply({ type: 'ended', transfer: 't2', outcome: 'failed' });
      return b.all.filter(({ entry }) => entry.transfer === 't1');
    },
  ],
  [
    'torn',
    'half of an unknown outcome is there',
    (b) => {
      b.transfer('unknown', true);
      return b.without('ledger', 't2', 1);
    },
  ],
  [
    'torn',
    'only a live reader saw an unknown outcome',
    (b) => {
      b.transfer('unknown', true);
      b.read(b.home());
      return b.all.filter(({ entry }) => entry.transfer === 't1');
    },
  ],
  [
    'torn',
    'a balance is stale',
    (b) => {
      b.transfer('committed', true);
      return b.without('balances', 't2', 3);
    },
  ],
  [
    'wrong total',
    'an amount has changed',
    (b) => b.all.map((each, at) => (at > 0 ? each : { ...each, entry: { ...each.entry, amount: 7 } })),
  ],
  ['duplicated', 'an entry is there twice', (b) => [...b.all, { ...b.all[0], offset: 99 }]],
  ['duplicated', 'a statement is there twice', (b) => [...b.all, { ...b.all[1], offset: 99 }]],
  ['skipped', 'a statement is missing', (b) => b.without('statements', 't1', 1)],
  [
    'reordered',
    'statements are out of order',
    (b) => {
      b.transfer('committed', true);
      return [...b.without('statements', 't1', 0), { ...b.all[1], offset: 99 }];
    },
  ],
  [
    'skipped',
    'a live reader passed over a commit',
    (b) => {
      b.transfer('committed', true);
      b.read(b.home().slice(1));
    },
  ],
  ['reordered', 'a live reader got a record twice', (b) => b.read([...b.home(), ...b.home()])],
  ['phantom', 'nobody sent it', (b) => b.store([{ ...b.all[0].entry, transfer: 'other' }])],
  [
    'unfenced commit',
    'a zombie commits after its successor has written',
    (b) => {
      b.history.apply({ type: 'written', producer: 'a' });
      b.open('b');
      b.history.apply({ type: 'written', producer: 'b' });
      b.transfer('committed', true);
    },
  ],
  [
    'unfenced commit',
    'two producers take turns',
    (b) => {
      b.open('b');
      b.transfer('committed', true, 'b');
      b.transfer('committed', true);
    },
  ],
  [
    'unfenced commit',
    'a producer commits after it was told that it is fenced',
    (b) => {
      b.transfer('fenced', false);
      b.transfer('committed', true);
    },
  ],
];

test.each(BAD_HISTORIES)('%s: %s', (kind, _, spoil) => {
  const spoiled = bank();
  expect(() => spoiled.history.finish(spoil(spoiled) ?? spoiled.all)).toThrow(new RegExp(`^${kind}:`));
});
