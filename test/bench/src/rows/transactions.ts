import { Transacting } from '../experiments/transactions.js';
import type { SystemName } from '../systems.js';
import { FEW_SMALL, SMALL } from '../workloads.js';
import type { Row } from './row.js';
import { CALLS } from './targets.js';

const PLAIN = 'produce without transactions';
const PERIODIC = 'produce, committing every 100 ms';
const OVERLAPPING = 'produce, committing every 100 ms with overlap';
const bulk = new Transacting(SMALL, {
  [PLAIN]: {},
  [PERIODIC]: { transactionMs: 100 },
  [OVERLAPPING]: { transactionMs: 100, overlap: 1 },
});

const keepsMost = (system: SystemName) => ({
  system,
  borrowed: { row: '1', experiment: bulk, measurement: PLAIN },
  atLeast: 0.85,
});

const SMALL_ONES = {
  'transactions of 1 producer': { transactionRecords: 2, producers: 1 },
  'transactions of 32 producers': { transactionRecords: 2, producers: 32 },
};
const small = new Transacting(FEW_SMALL, SMALL_ONES);

export const TRANSACTION_ROWS: readonly Row[] = [
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '60',
    title: `Commit every 100 ms, awaited, by ${call}`,
    experiment: bulk,
    measurement: PERIODIC,
    system,
    metric: 'recordsPerSecond',
    against: [keepsMost(system), { system: 'kafka' }, { system: 'kafka-synced' }],
  })),
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '60',
    title: `Commit every 100 ms, overlapping, by ${call}`,
    experiment: bulk,
    measurement: OVERLAPPING,
    system,
    metric: 'recordsPerSecond',
    against: [keepsMost(system)],
  })),
  ...Object.keys(SMALL_ONES).map<Row>((measurement) => ({
    number: '61',
    title: `Two-record ${measurement}`,
    experiment: small,
    measurement,
    system: 'tailrace',
    metric: 'transactionsPerSecond',
    against: [{ system: 'kafka' }, { system: 'kafka-synced', atLeast: 2 }],
  })),
];
