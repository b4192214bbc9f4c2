import { expect, test } from 'vitest';
import { ROWS } from '../rows.js';
import { renderChart } from './chart.js';
import { judge } from './outcome.js';
import { costTable, targetTable } from './tables.js';

function runs(measurement, system, metric, ...values) {
  return values.map((value) => ({ measurement, system, metrics: { records: 1, [metric]: value } }));
}

function rates(measurement, system, ...millions) {
  return runs(measurement, system, 'recordsPerSecond', ...millions.map((each) => each * 1e6));
}

function outcome(number, samples) {
  return judge(
    ROWS.find((row) => row.number === number),
    samples,
  );
}

function body(table) {
  return table.split('\n').slice(2);
}

const ROW_1 = [
  ...rates('produce small', 'tailrace', 3, 9, 2),
  ...rates('produce small', 'kafka', 1.5, 1.4, 1.6),
  ...rates('produce small', 'kafka-synced', 1.001),
  ...rates('produce small', 'ceiling', 6),
];

test('holds medians against targets, and never rounds a miss up to its target', () => {
  expect(body(targetTable([outcome('1', ROW_1)]))).toEqual([
    '| 1 | Produce 100-byte records by send with a promise | 3 M/s (2–9) | Kafka as shipped | 1.5 M/s (1.4–1.6) | 2.00× | ≥ 2× | met |',
    '|  |  |  | Kafka synced | 1 M/s | 2.99× | ≥ 3× | **missed** |',
    '|  |  |  | Ceiling | 6 M/s | 0.50× | – | – |',
  ]);
});

test("compares with another row's measurement, and claims nothing about a system that did not run", () => {
  const samples = [...ROW_1, ...rates('produce wide', 'tailrace', 2.1)];
  expect(body(targetTable([outcome('5', samples)]))).toEqual([
    '| 5 | Produce to 2,000 partitions by send with a promise | 2.1 M/s | Kafka as shipped | – | – | ≥ 3× | not run |',
    '|  |  |  | Kafka synced | – | – | ≥ 10× | not run |',
    '|  |  |  | Tailrace (row 1) | 3 M/s (2–9) | 0.70× | ≥ 0.6× | met |',
  ]);
});

test('holds only the faster Node client against the target', () => {
  const samples = [
    ...ROW_1,
    ...rates('produce small', 'kafkajs', 0.3),
    ...rates('produce small', 'platformatic', 1),
  ];
  const [kafkajs, platformatic] = body(targetTable([outcome('9', samples)]));
  expect(kafkajs).toContain('| 10.00× | – | – |');
  expect(platformatic).toContain('| 3.00× | ≥ 5× | **missed** |');
});

test.each([
  { seconds: 1, cells: '| 0.20× | ≤ 0.2× | met |' },
  { seconds: 1.001, cells: '| 0.21× | ≤ 0.2× | **missed** |' },
])('where less is better, $seconds s against 5 s gives $cells', ({ seconds, cells }) => {
  const samples = [
    ...runs('start', 'tailrace', 'startSeconds', seconds),
    ...runs('start', 'kafka', 'startSeconds', 5),
  ];
  expect(targetTable([outcome('11', samples)])).toContain(cells);
});

test.each([
  { pauses: [0.3, 0.4, 1], cells: '| 1 s | – | ≤ 1 s | met |' },
  { pauses: [0.3, 0.4, 1.2], cells: '| 1.2 s | – | ≤ 1 s | **missed** |' },
  { pauses: [], cells: '| – | – | ≤ 1 s | not run |' },
])('holds the worst of $pauses against a limit', ({ pauses, cells }) => {
  const samples = runs('kill replicated', 'tailrace', 'pauseSeconds', ...pauses);
  expect(body(targetTable([outcome('12', samples)]))[1]).toContain(cells);
});

test('lists the costs of each series once, grouped by measurement', () => {
  const samples = [
    { measurement: 'start', system: 'kafka', metrics: { startSeconds: 3 } },
    ...runs('produce small', 'tailrace', 'brokerCpuPerMillion', 0.1, 0.5, 0.2),
    ...runs('consume small', 'tailrace', 'brokerPeakRssBytes', 2 ** 27),
    ...runs('produce small', 'kafka', 'diskBytesPerPayloadByte', Number.NaN),
  ];
  expect(body(costTable(samples))).toEqual([
    '| produce small | Tailrace | – | – | 0.2 s | – | – | – | – | – |',
    '| produce small | Kafka as shipped | – | – | – | – | – | – | – | – |',
    '| consume small | Tailrace | – | – | – | – | – | – | – | 128 MiB |',
  ]);
});

test('draws bars in proportion to the medians, and none for a row that did not run', () => {
  const chart = renderChart([outcome('1', ROW_1), outcome('2', ROW_1)]);
  const widths = [...chart.matchAll(/<rect x=.*? width="(\d+)"/g)].map(([, width]) => Number(width));
  expect(widths.map((width) => width / widths[0])).toEqual(
    [1, 1 / 2, 1 / 3, 2].map((each) => expect.closeTo(each, 1)),
  );
  expect(chart).not.toContain('1 KiB');
});
