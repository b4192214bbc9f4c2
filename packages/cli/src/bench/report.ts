import { formatBytes, formatCount, formatNumber, formatTable } from '../terminal/format.js';
import type { Latency, Percentiles } from './latency.js';

export interface Throughput {
  readonly seconds: number;
  readonly recordsPerSecond: number;
  /** Of values, before compression. */
  readonly bytesPerSecond: number;
}

export interface BenchResult {
  readonly records: number;
  readonly recordBytes: number;
  readonly partitions: number;
  readonly compression: string;
  readonly produce: Throughput;
  readonly consume: Throughput;
  readonly latency: Latency & { readonly recordsPerSecond: number };
}

export function formatResult({
  records,
  recordBytes,
  partitions,
  compression,
  produce,
  consume,
  latency,
}: BenchResult): string {
  const speed = (name: string, { recordsPerSecond, bytesPerSecond, seconds }: Throughput) => [
    name,
    formatNumber(recordsPerSecond),
    `${formatBytes(bytesPerSecond)}/s`,
    `${seconds.toFixed(2)} s`,
  ];
  const delay = (name: string, { p50, p99, p999, max }: Percentiles) => [
    name,
    ...[p50, p99, p999, max].map((ms) => `${ms.toFixed(2)} ms`),
  ];
  return [
    `${formatCount(records, 'record')} of ${formatBytes(recordBytes)}, ${formatCount(partitions, 'partition')}, compression ${compression}`,
    formatTable([
      ['THROUGHPUT', 'RECORDS/S', 'VALUES', 'TIME'],
      speed('produce', produce),
      speed('consume', consume),
    ]),
    formatTable([
      [`LATENCY AT ${formatNumber(latency.recordsPerSecond)}/S`, 'P50', 'P99', 'P99.9', 'MAX'],
      delay('acknowledged', latency.acknowledgedMs),
      delay('end to end', latency.endToEndMs),
    ]),
  ].join('\n\n');
}
