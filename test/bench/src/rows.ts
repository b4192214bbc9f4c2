import type { Experiment, Series } from './experiments/experiment.js';
import { START, Throughput } from './experiments/throughput.js';
import type { MetricName } from './report/metrics.js';
import type { SystemName } from './systems.js';
import { JSON_LZ4, LARGE, SMALL, WIDE } from './workloads.js';

/** What a row's subject is held against, and the ratio of the two medians that it should reach. */
export interface Comparison {
  readonly system: SystemName;
  /** When it is not the row's own. */
  readonly measurement?: string;
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Row extends Series {
  readonly number: string;
  readonly title: string;
  readonly experiment: Experiment;
  readonly metric: MetricName;
  readonly against: readonly Comparison[];
}

const small = new Throughput(SMALL);
const large = new Throughput(LARGE);
const json = new Throughput(JSON_LZ4, 1.5);
const wide = new Throughput(WIDE);

function producing(experiment: Throughput) {
  return {
    experiment,
    measurement: experiment.produce,
    system: 'tailrace',
    metric: 'recordsPerSecond',
  } as const;
}

function consuming(experiment: Throughput) {
  return { ...producing(experiment), measurement: experiment.consume };
}

function timesKafka(asShipped: number, synced: number): Comparison[] {
  return [
    { system: 'kafka', atLeast: asShipped },
    { system: 'kafka-synced', atLeast: synced },
  ];
}

const CALLS = [
  { call: 'send', system: 'tailrace' },
  { call: 'sendMany', system: 'tailrace-many' },
] as const;

export const ROWS: readonly Row[] = [
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '1',
    title: `Produce 100-byte records by ${call}`,
    ...producing(small),
    system,
    against: [...timesKafka(2, 3), { system: 'ceiling' }],
  })),
  {
    number: '2',
    title: 'Produce 1 KiB random records',
    ...producing(large),
    against: [...timesKafka(1, 1.5), { system: 'ceiling', atLeast: 0.7 }],
  },
  { number: '3', title: 'Produce 300-byte JSON, lz4', ...producing(json), against: timesKafka(2, 2) },
  {
    number: '4',
    title: 'Consume 100-byte records',
    ...consuming(small),
    against: [{ system: 'kafka', atLeast: 2 }],
  },
  {
    number: '4',
    title: 'Consume 300-byte JSON, lz4',
    ...consuming(json),
    against: [{ system: 'kafka', atLeast: 2 }],
  },
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '5',
    title: `Produce to 2,000 partitions by ${call}`,
    ...producing(wide),
    system,
    against: [...timesKafka(3, 10), { system, measurement: small.produce, atLeast: 0.6 }],
  })),
  {
    number: '10',
    title: "Broker's peak memory in row 1",
    ...producing(small),
    metric: 'brokerPeakRssBytes',
    against: [{ system: 'kafka', atMost: 1 / 3 }],
  },
  {
    number: '11',
    title: 'Start to first acknowledged record',
    ...producing(small),
    measurement: START,
    metric: 'startSeconds',
    against: [{ system: 'kafka', atMost: 1 / 5 }],
  },
];

/** The series that each experiment has to measure for these rows, among the given systems. */
export function plan(rows: readonly Row[], systems: readonly SystemName[]): Map<Experiment, Series[]> {
  const wanted = new Map<Experiment, Series[]>();
  for (const row of rows) {
    const series = [row, ...row.against]
      .filter(({ system }) => systems.includes(system))
      .map(({ system }) => ({ measurement: row.measurement, system }));
    if (series.length > 0) wanted.set(row.experiment, [...(wanted.get(row.experiment) ?? []), ...series]);
  }
  return wanted;
}
