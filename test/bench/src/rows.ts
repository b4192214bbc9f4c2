import type { Experiment, Series } from './experiments/experiment.js';
import { FAULT_ROWS } from './rows/faults.js';
import { GROUP_ROWS } from './rows/groups.js';
import type { Row } from './rows/row.js';
import { SCALE_ROWS } from './rows/scale.js';
import { SHAPE_ROWS } from './rows/shapes.js';
import { TARGET_ROWS } from './rows/targets.js';
import { TLS_ROWS } from './rows/tls.js';
import { TRANSACTION_ROWS } from './rows/transactions.js';
import type { SystemName } from './systems.js';

/** Rows that share a table in the results. `--rows` takes the name for all of them. */
export interface Section {
  readonly name: string;
  readonly title: string;
  readonly rows: readonly Row[];
}

export const SECTIONS: readonly Section[] = [
  { name: 'targets', title: 'Targets', rows: TARGET_ROWS },
  { name: 'faults', title: 'Faults', rows: FAULT_ROWS },
  { name: 'groups', title: 'Consumer groups', rows: GROUP_ROWS },
  {
    name: 'shapes',
    title: 'Other shapes of load',
    rows: SHAPE_ROWS,
  },
  {
    name: 'scale',
    title: 'Scale',
    rows: SCALE_ROWS,
  },
  { name: 'transactions', title: 'Transactions', rows: TRANSACTION_ROWS },
  { name: 'tls', title: 'Over TLS', rows: TLS_ROWS },
];

export const ROWS: readonly Row[] = SECTIONS.flatMap(({ rows }) => rows);

/** The numbers of the rows that are chosen by number or by their section's name, in the tables' order. */
export function numbersOf(choices: readonly string[]): string[] {
  const chosen = SECTIONS.flatMap(({ name, rows }) =>
    rows.filter(({ number }) => choices.includes(name) || choices.includes(number)),
  );
  return [...new Set(chosen.map(({ number }) => number))];
}

/** Every series that a row uses, with the experiment that measures it. */
export function seriesOf(row: Row): (Series & { readonly experiment: Experiment })[] {
  const peers = row.against.map(({ system, borrowed }) => ({ ...(borrowed ?? row), system }));
  return [...(row.after ? [row.after] : []), row, ...peers].map(({ experiment, measurement, system }) => ({
    experiment,
    measurement,
    system,
  }));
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
