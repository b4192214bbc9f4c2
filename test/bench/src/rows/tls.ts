import { Throughput } from '../experiments/throughput.js';
import { LARGE, SMALL } from '../workloads.js';
import { consuming, producing, type Row } from './row.js';
import { CALLS } from './targets.js';

const small = new Throughput({ ...SMALL, name: 'small-tls', overTls: true }, { tunedAs: SMALL });
const large = new Throughput({ ...LARGE, name: 'large-tls', overTls: true }, { tunedAs: LARGE });

const against = [{ system: 'kafka', atLeast: 1.5 }] as const;
const againstBoth = [...against, { system: 'kafka-synced' }] as const;

export const TLS_ROWS: readonly Row[] = [
  ...[...CALLS, { call: "Kafka's Java client", system: 'tailrace-java' } as const].map<Row>(
    ({ call, system }) => ({
      number: '70',
      title: `Produce 100-byte records by ${call}`,
      ...producing(small),
      system,
      against: againstBoth,
    }),
  ),
  { number: '71', title: 'Consume 100-byte records', ...consuming(small), against },
  { number: '72', title: 'Produce 1 KiB random records', ...producing(large), against: againstBoth },
];
