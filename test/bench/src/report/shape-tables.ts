import type { SystemName } from '../systems.js';
import type { Outcome } from './outcome.js';
import { ABSENT, markdownTable, timesCell } from './tables.js';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

const LEGEND =
  'Each cell is a median of short runs, in records a second, and its ratio to Kafka as shipped. ' +
  'These rows have no targets.';

type Columns = readonly (readonly [heading: string, system: SystemName])[];

const SHARED_COLUMNS: Columns = [
  ['Stream', 'tailrace-stream'],
  ['CLI', 'tailrace-cli'],
  ['Java client', 'tailrace-java'],
  ['Kafka as shipped', 'kafka'],
];

const COLUMNS: Readonly<Record<string, Columns>> = {
  Produce: [
    ['`send`', 'tailrace'],
    ['`sendMany`', 'tailrace-many'],
    ...SHARED_COLUMNS,
    ['Kafka synced', 'kafka-synced'],
  ],
  Consume: [['`batches`', 'tailrace'], ['`run`', 'tailrace-run'], ...SHARED_COLUMNS],
};

function medianOf({ row, subject, contests }: Outcome, system: SystemName): number | undefined {
  const figure =
    system === row.system ? subject : contests.find(({ comparison }) => comparison.system === system);
  return figure?.summary?.median;
}

function cell(outcome: Outcome, system: SystemName): string {
  const median = medianOf(outcome, system);
  if (median === undefined) return ABSENT;
  const kafka = system === 'kafka' ? undefined : medianOf(outcome, 'kafka');
  return COMPACT.format(median) + (kafka === undefined ? '' : ` (${timesCell(median / kafka, Math.floor)})`);
}

/** One for producing and one for consuming, with a line for each shape and a column for each interface. */
export function shapeTables(outcomes: readonly Outcome[]): string {
  const tables = Object.entries(COLUMNS).flatMap(([verb, columns]) => {
    const lines = outcomes
      .filter(({ row }) => row.measurement.startsWith(verb.toLowerCase()))
      .map((each) => [each.row.number, each.row.title, ...columns.map(([, system]) => cell(each, system))]);
    return lines.length === 0
      ? []
      : [markdownTable(['#', verb, ...columns.map(([heading]) => heading)], lines)];
  });
  return [LEGEND, ...tables].join('\n\n');
}
