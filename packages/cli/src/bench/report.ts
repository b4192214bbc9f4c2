import { styleText } from 'node:util';
import { formatBytes, formatCount, formatDelay, formatNumber, formatTable } from '../terminal/format.js';
import { drawHistograms, type Series } from './chart.js';
import type { Latency } from './latency.js';
import type { Throughput } from './throughput.js';

/** Below this share of the rate asked for, the load was not the one that the user meant. */
const KEPT_UP_SHARE = 0.95;

export interface BenchSetup {
  readonly topic: string;
  readonly recordBytes: number;
  readonly partitions: number;
  readonly replicas: number;
  readonly compression: string;
}

/** A phase is missing if a signal came before it had measured anything. */
export interface BenchResult extends BenchSetup {
  readonly interrupted: boolean;
  /** Those acknowledged while producing. */
  readonly records: number;
  readonly produce: Throughput | undefined;
  readonly consume: Throughput | undefined;
  readonly latency: Latency | undefined;
}

export function formatResult(result: BenchResult, inColour: boolean): string {
  const { recordBytes, partitions, replicas, compression, produce, consume, latency } = result;
  const setup = [
    `Records of ${formatBytes(recordBytes)}`,
    formatCount(partitions, 'partition'),
    formatCount(replicas, 'replica'),
    `compression ${compression}`,
  ];
  const speeds = [...speedRows('produce', produce), ...speedRows('consume', consume)];
  const parts = [setup.join(', ')];
  if (produce) parts.push(formatTable([['THROUGHPUT', 'RECORDS/S', 'VALUES', 'RECORDS', 'TIME'], ...speeds]));
  if (latency) parts.push(...latencyParts(latency, inColour));
  if (result.interrupted)
    parts.push(`Interrupted${produce ? ': these are the results so far' : ' before any result'}.`);
  return `${parts.join('\n\n')}\n`;
}

function speedRows(name: string, speed: Throughput | undefined): string[][] {
  if (!speed) return [];
  const { recordsPerSecond, bytesPerSecond, records, seconds } = speed;
  const values = `${formatBytes(bytesPerSecond)}/s`;
  return [[name, formatNumber(recordsPerSecond), values, formatNumber(records), `${seconds.toFixed(2)} s`]];
}

function latencyParts(latency: Latency, inColour: boolean): string[] {
  const { recordsPerSecond, sentPerSecond } = latency;
  const painter = (colour: 'cyan' | 'green') => (text: string) => (inColour ? styleText(colour, text) : text);
  const all: Series[] = [
    { name: 'acknowledged', times: latency.acknowledgedMs, paint: painter('cyan') },
    { name: 'end to end', times: latency.endToEndMs, paint: painter('green') },
  ];
  const table = formatTable([
    [`LATENCY AT ${formatNumber(recordsPerSecond)}/S`, 'P50', 'P90', 'P99', 'P99.9', 'MAX'],
    ...all.map(({ name, times: { p50, p90, p99, p999, max } }) => [
      name,
      ...[p50, p90, p99, p999, max].map(formatDelay),
    ]),
  ]);
  const parts = [table, drawHistograms(all)];
  if (sentPerSecond < KEPT_UP_SHARE * recordsPerSecond) {
    parts.push(
      `Only ${formatNumber(sentPerSecond)} records a second could be sent, so these times include a growing queue.\nTry a lower --rate.`,
    );
  }
  return parts;
}
