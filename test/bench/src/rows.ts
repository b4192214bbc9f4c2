import type { Experiment, Series } from './experiments/experiment.js';
import { Failover } from './experiments/failover.js';
import { KILL, ROLLING_RESTART, SILENCE } from './experiments/faults.js';
import {
  CLEAN_LEAVE,
  EMPTY_HANDLER,
  GroupTrial,
  NEW_GROUP,
  SLOW_HANDLER,
  STALL,
} from './experiments/groups.js';
import { StartUp } from './experiments/start-up.js';
import { Throughput } from './experiments/throughput.js';
import type { MetricName } from './report/metrics.js';
import type { SystemName } from './systems.js';
import { JSON_LZ4, LARGE, REPLICATED, SMALL, WIDE, WIDE_REPLICATED } from './workloads.js';

/** What a row's subject is held against, and the ratio of the two medians that it should reach. */
export interface Comparison {
  readonly system: SystemName;
  /** When the figure is another row's. */
  readonly borrowed?: { readonly row: string; readonly experiment: Experiment; readonly measurement: string };
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Row extends Series {
  readonly number: string;
  readonly title: string;
  readonly experiment: Experiment;
  readonly metric: MetricName;
  readonly against: readonly Comparison[];
  /** What no run may be worse than, in the metric's own terms. */
  readonly limit?: number;
}

const small = new Throughput(SMALL);
const large = new Throughput(LARGE);
const json = new Throughput(JSON_LZ4, { durationFactor: 1.5 });
const wide = new Throughput(WIDE);
const replicated = new Throughput(REPLICATED, { durationFactor: 1.5, warmUpFactor: 2, tunedAs: SMALL });
const rollingRestart = new Failover(ROLLING_RESTART, REPLICATED);
const stall = new GroupTrial(STALL);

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

function measuring(experiment: Experiment, metric: MetricName) {
  return { experiment, measurement: experiment.name, system: 'tailrace', metric } as const;
}

function timesKafka(asShipped: number, synced: number): Comparison[] {
  return [
    { system: 'kafka', atLeast: asShipped },
    { system: 'kafka-synced', atLeast: synced },
  ];
}

const CALLS = [
  { call: 'send with a promise', system: 'tailrace' },
  { call: 'sendMany', system: 'tailrace-many' },
] as const;

/** As Kafka's Java client is driven. */
const CALLBACK = { call: 'send with a callback', system: 'tailrace-callback' } as const;

export const ROWS: readonly Row[] = [
  ...[...CALLS, CALLBACK].map<Row>(({ call, system }) => ({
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
    against: [...timesKafka(3, 10), { system, borrowed: { row: '1', ...producing(small) }, atLeast: 0.6 }],
  })),
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '6',
    title: `Produce to three replicas by ${call}`,
    ...producing(replicated),
    system,
    against: timesKafka(2, 3),
  })),
  {
    number: '8',
    title: "Kafka's Java client produces 100-byte records",
    ...producing(small),
    system: 'tailrace-java',
    against: timesKafka(1, 1.5),
  },
  {
    number: '8',
    title: "Kafka's Java client produces 1 KiB records",
    ...producing(large),
    system: 'tailrace-java',
    against: timesKafka(1, 1.5),
  },
  {
    number: '8',
    title: "Kafka's Java client consumes 100-byte records",
    ...consuming(small),
    system: 'tailrace-java',
    against: timesKafka(1, 1.5),
  },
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
    ...measuring(new StartUp(), 'startSeconds'),
    against: [{ system: 'kafka', atMost: 1 / 5 }],
  },
  {
    number: '12',
    title: 'Pause in writes when a leader is killed',
    ...measuring(new Failover(KILL, REPLICATED), 'pauseSeconds'),
    against: [{ system: 'kafka', atMost: 1 / 5 }],
    limit: 1,
  },
  {
    number: '13',
    title: 'Pause in writes when a leader goes silent',
    ...measuring(new Failover(SILENCE, REPLICATED), 'pauseSeconds'),
    against: [],
    limit: 5,
  },
  {
    number: '14',
    title: 'Pause on 2,000 partitions when a leader is killed',
    ...measuring(new Failover(KILL, WIDE_REPLICATED), 'pauseSeconds'),
    against: [],
    limit: 5,
  },
  {
    number: '15',
    title: "Clients' errors in a rolling restart",
    ...measuring(rollingRestart, 'clientErrors'),
    against: [],
    limit: 0,
  },
  {
    number: '15',
    title: 'Pause in writes in a rolling restart',
    ...measuring(rollingRestart, 'pauseSeconds'),
    against: [],
  },
  {
    number: '16',
    title: 'Run a 10 ms handler on one partition',
    ...measuring(new GroupTrial(SLOW_HANDLER), 'handledPerSecond'),
    against: [],
    limit: 15_000,
  },
  {
    number: '16',
    title: 'Run an empty handler on one partition',
    ...measuring(new GroupTrial(EMPTY_HANDLER), 'handledPerSecond'),
    against: [],
    limit: 1_000_000,
  },
  {
    number: '17',
    title: "A new group's wait for its first record",
    ...measuring(new GroupTrial(NEW_GROUP), 'waitSeconds'),
    against: [],
    limit: 0.2,
  },
  {
    number: '17',
    title: 'Hand-over when a member leaves',
    ...measuring(new GroupTrial(CLEAN_LEAVE), 'waitSeconds'),
    against: [],
    limit: 0.5,
  },
  {
    number: '18',
    title: "Growth of a consumer's memory in a minute's stall on 10 GB",
    ...measuring(stall, 'clientGrowthBytes'),
    against: [],
    limit: 100 * 2 ** 20,
  },
  {
    number: '18',
    title: 'The part of that growth after the first 10 seconds',
    ...measuring(stall, 'clientLateGrowthBytes'),
    against: [],
    limit: 2 * 2 ** 20,
  },
];

/** Every series that a row shows, with the experiment that measures it. */
export function seriesOf(row: Row): (Series & { readonly experiment: Experiment })[] {
  const peers = row.against.map(({ system, borrowed }) => ({ ...(borrowed ?? row), system }));
  return [row, ...peers].map(({ experiment, measurement, system }) => ({ experiment, measurement, system }));
}

/** The series that each experiment has to measure for these rows, among the given systems. */
export function plan(rows: readonly Row[], systems: readonly SystemName[]): Map<Experiment, Series[]> {
  const wanted = new Map<Experiment, Series[]>();
  for (const { experiment, ...series } of rows.flatMap(seriesOf)) {
    if (systems.includes(series.system)) wanted.set(experiment, [...(wanted.get(experiment) ?? []), series]);
  }
  return wanted;
}

/** The numbers of the rows that need none of these experiments. */
export function rowsWithout(experiments: ReadonlySet<Experiment>, rows: readonly Row[]): string[] {
  const needy = rows.filter((row) => seriesOf(row).some(({ experiment }) => experiments.has(experiment)));
  const numbers = new Set(rows.map(({ number }) => number));
  for (const { number } of needy) numbers.delete(number);
  return [...numbers];
}
