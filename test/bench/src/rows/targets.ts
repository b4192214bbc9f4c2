import { Failover } from '../experiments/failover.js';
import { KILL } from '../experiments/faults.js';
import { Latency } from '../experiments/latency.js';
import { StartUp } from '../experiments/start-up.js';
import { Throughput } from '../experiments/throughput.js';
import { JSON_LZ4, LARGE, REPLICATED, SMALL, WIDE } from '../workloads.js';
import { consuming, measuring, producing, type Row, timesKafka } from './row.js';

export const small = new Throughput(SMALL);
const large = new Throughput(LARGE);
const json = new Throughput(JSON_LZ4, { durationFactor: 1.5 });
const wide = new Throughput(WIDE);
const replicated = new Throughput(REPLICATED, { durationFactor: 1.5, warmUpFactor: 2, tunedAs: SMALL });
const kafkasPeak = { ...producing(small), system: 'kafka' } as const;
const latency = new Latency(SMALL, kafkasPeak);

export const CALLS = [
  { call: 'send with a promise', system: 'tailrace' },
  { call: 'sendMany', system: 'tailrace-many' },
] as const;

/** As Kafka's Java client is driven. */
const CALLBACK = { call: 'send with a callback', system: 'tailrace-callback' } as const;

const TIMES_NODE_CLIENTS = {
  against: [
    { system: 'kafkajs', atLeast: 5 },
    { system: 'platformatic', atLeast: 5 },
  ],
  againstFastest: true,
} as const;

export const TARGET_ROWS: readonly Row[] = [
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
  ...[
    { load: 'at 1,000 records a second', measurement: latency.light },
    { load: "at half of Kafka's row 1 rate", measurement: latency.heavy },
  ].map<Row>(({ load, measurement }) => ({
    number: '7',
    title: `Send-to-receive p99 ${load}`,
    ...measuring(latency, 'p99Seconds'),
    measurement,
    after: kafkasPeak,
    against: [
      { system: 'kafka', atMost: 1 / 2 },
      { system: 'kafka-synced', atMost: 1 / 2 },
    ],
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
  ...CALLS.map<Row>(({ call, system }) => ({
    number: '9',
    title: `Produce 100-byte records by ${call}, against Node clients`,
    ...producing(small),
    system,
    ...TIMES_NODE_CLIENTS,
  })),
  {
    number: '9',
    title: 'Consume 100-byte records, against Node clients',
    ...consuming(small),
    ...TIMES_NODE_CLIENTS,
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
];
