import type { Experiment } from '../experiments/experiment.js';
import type { MetricName } from '../report/metrics.js';
import { catchUp } from '../scale/catch-up.js';
import { COLD_READ, coldRead } from '../scale/cold-read.js';
import { COMPACT, compaction } from '../scale/compaction.js';
import { COMMITS, CONNECTIONS, CONSUMERS, crowds } from '../scale/crowds.js';
import { besideLiveTraffic, LIVE_ALONE } from '../scale/neighbours.js';
import { CREATE_MANY, failoverOfMany, IDLE_MANY, manyPartitions, RESTART_MANY } from '../scale/partitions.js';
import { growingStore, offsetIn, restartWith, timeIn } from '../scale/stored.js';
import { Survey } from '../scale/survey.js';
import { ONE_SHARD, PLAIN_DISK, SLOW_DISK, TWO_SHARDS, Variants } from '../scale/variants.js';
import { type Comparison, measuring, type Row } from './row.js';

const KAFKA: Comparison = { system: 'kafka' };
/** The bounds that stand for "about the same time" and "throughput holds". */
const ABOUT_THE_SAME = { atMost: 1.25 };
const HOLDS = { atLeast: 0.9 };

const crowded = new Survey(
  crowds({ consumers: 10, backlogRecords: 600_000, connections: 1000, groups: 1000 }),
);
const stored = new Survey(growingStore({ less: 1_000_000, more: 10_000_000 }));
const disks = new Variants(PLAIN_DISK, SLOW_DISK);
const partitions = new Survey(manyPartitions(10_000));
const neighbours = new Survey(besideLiveTraffic([coldRead(1_000_000), compaction(2 ** 18, 8)]));
const shards = new Variants(ONE_SHARD, TWO_SHARDS);

function finding(experiment: Experiment, measurement: string, metric: MetricName) {
  return { ...measuring(experiment, metric), measurement };
}

function row(
  number: number,
  title: string,
  subject: Pick<Row, 'experiment' | 'measurement' | 'system' | 'metric'>,
  ...against: Comparison[]
): Row {
  return { ...subject, number: `${number}`, title, against };
}

/** A row that is held against Tailrace's figure in another. */
function besideOwn(base: Row, number: number, title: string, measurement: string, bound = {}): Row {
  const borrowed = { row: base.number, experiment: base.experiment, measurement: base.measurement };
  return row(
    number,
    title,
    { ...base, measurement },
    { system: base.system, borrowed, ...bound },
    ...base.against,
  );
}

/** By Tailrace's client, and by Kafka's against Tailrace. */
function byBothClients(number: number, title: string, measurement: string, metric: MetricName): Row[] {
  const subject = finding(crowded, measurement, metric);
  return [
    row(number, title, subject, KAFKA),
    row(number, `${title}, by Kafka's Java client`, { ...subject, system: 'tailrace-java' }, KAFKA),
  ];
}

const atBothSizes = (
  [
    ['Restart after kill -9', restartWith, 'seconds'],
    ['Read at an offset', offsetIn, 'waitSeconds'],
    ['Look up a time', timeIn, 'waitSeconds'],
  ] as const
).map(([title, at, metric]) => {
  const less = row(43, `${title} with 1 GB stored`, finding(stored, at('less'), metric), KAFKA);
  const more = besideOwn(
    { ...less, against: [] },
    44,
    `${title} with 10 GB stored`,
    at('more'),
    ABOUT_THE_SAME,
  );
  return { less, more };
});

const liveAlone = row(45, "Live traffic's p99 alone", finding(neighbours, LIVE_ALONE, 'p99Seconds'), KAFKA);
const plainDisk = row(48, 'Produce by sendMany', finding(disks, PLAIN_DISK.measurement, 'recordsPerSecond'));
const oneShard = row(54, 'Produce to one shard', finding(shards, ONE_SHARD.measurement, 'recordsPerSecond'));

export const SCALE_ROWS: readonly Row[] = [
  ...byBothClients(40, '1,000 connections await single records', CONNECTIONS, 'handledPerSecond'),
  row(41, '10 consumers read one topic', finding(crowded, CONSUMERS, 'recordsPerSecond'), KAFKA),
  ...byBothClients(42, '1,000 groups await commits', COMMITS, 'handledPerSecond'),
  ...atBothSizes.map(({ less }) => less),
  ...atBothSizes.map(({ more }) => more),
  liveAlone,
  row(46, 'Cold read of 1 GB', finding(neighbours, COLD_READ, 'payloadBytesPerSecond'), KAFKA),
  besideOwn(liveAlone, 46, "Live traffic's p99 beside the cold read", COLD_READ, { atMost: 2 }),
  row(47, 'Compaction', finding(neighbours, COMPACT, 'payloadBytesPerSecond'), KAFKA),
  besideOwn(liveAlone, 47, "Live traffic's p99 beside compaction", COMPACT),
  row(47, "Live traffic's longest wait beside compaction", finding(neighbours, COMPACT, 'maxSeconds'), KAFKA),
  plainDisk,
  besideOwn(plainDisk, 49, 'Produce by sendMany when a sync takes 2 ms more', SLOW_DISK.measurement, HOLDS),
  row(50, 'Create 10,000 partitions and write to each', finding(partitions, CREATE_MANY, 'seconds')),
  row(50, 'CPU with 10,000 idle partitions', finding(partitions, IDLE_MANY, 'brokerCores')),
  row(50, 'Memory with 10,000 idle partitions', finding(partitions, IDLE_MANY, 'brokerPeakRssBytes')),
  row(51, 'Restart after kill -9 with 10,000 partitions', finding(partitions, RESTART_MANY, 'seconds')),
  row(52, 'Failover with 10,000 partitions', measuring(new Survey(failoverOfMany(10_000)), 'seconds')),
  row(
    53,
    'Catch-up of a new replica',
    measuring(new Survey(catchUp(500_000)), 'payloadBytesPerSecond'),
    KAFKA,
  ),
  oneShard,
  besideOwn(oneShard, 55, 'Produce to two shards', TWO_SHARDS.measurement),
];
