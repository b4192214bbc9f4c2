import type { BrokerState, PartitionName, PartitionSample } from '@tailrace/admin';
import { printable } from '@tailrace/errors';
import prettyMilliseconds from 'pretty-ms';

export type Cells = readonly (readonly (string | number)[])[];

/** Aligned columns, the first row being the heading. A newline in a cell is escaped, so no cell can pass for a row. */
export function formatTable(cells: Cells): string {
  const rows = cells.map((row) => row.map((cell) => printable(`${cell}`)));
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Leaves out those that have only a heading. */
export function formatTables(tables: readonly Cells[]): string[] {
  return tables.filter((rows) => rows.length > 1).map(formatTable);
}

export function formatNumber(value: number): string {
  // The first call of `toLocaleString` loads locale data, which slows every short command.
  return `${Math.round(value)}`.replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 record`, `12,000 records`. */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** `250ms`, `3h 20m`. */
export function formatAge(ageMs: number): string {
  return prettyMilliseconds(ageMs, { unitCount: 2, secondsDecimalDigits: 0 });
}

/** `0.42 ms`, `17.3 ms`, `2.50 s`. */
export function formatDelay(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
}

export function formatConfig(config: Readonly<Record<string, string>>): string {
  return Object.entries(config)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
}

export function formatPartition({ topic, partition }: PartitionName): string {
  return `${topic}/${partition}`;
}

/** `7 partitions (a/0, a/1, a/2, a/3, a/4, …)`. */
export function formatSample({ count, partitions }: PartitionSample): string {
  const names = partitions.slice(0, 5).map(formatPartition);
  return `${formatCount(count, 'partition')} (${names.join(', ')}${count > names.length ? ', …' : ''})`;
}

/** `broker 1`, `brokers 1, 2`. */
export function formatBrokers(ids: readonly number[]): string {
  return ids.length === 0 ? 'no broker' : `broker${ids.length === 1 ? '' : 's'} ${ids.join(', ')}`;
}

export function formatBrokerState({ live, draining }: BrokerState): string {
  return `${live ? 'live' : 'down'}${draining ? ', draining' : ''}`;
}

/** `12,000 records (1.2 MiB)`. */
export function formatRecords(count: number, sizeBytes: number): string {
  return `${formatCount(count, 'record')} (${formatBytes(sizeBytes)})`;
}

/** `3s, 400 KiB/s`. */
export function formatPace(sizeBytes: number, elapsedMs: number): string {
  return `${formatAge(Math.round(elapsedMs))}, ${formatBytes((1000 * sizeBytes) / elapsedMs)}/s`;
}
