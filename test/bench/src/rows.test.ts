import { expect, test } from 'vitest';
import { parseOptions } from './options.js';
import { ROWS, SECTIONS } from './rows.js';

test('chooses rows by section and by number, each once and in order', () => {
  const { rows } = parseOptions(['node', 'bench', '--rows', 'groups', '17', 'faults', '2']);
  expect(rows).toEqual(['2', '13', '14', '15', '16', '17', '18']);
});

test('no two sections share a row number', () => {
  const numbers = SECTIONS.flatMap(({ rows }) => [...new Set(rows.map(({ number }) => number))]);
  expect(numbers).toEqual([...new Set(numbers)]);
});

test('a row that is held against another has a number of its own', () => {
  const borrowing = ROWS.flatMap(({ number, against }) =>
    against.flatMap(({ borrowed }) => (borrowed ? [`${number} against ${borrowed.row}`] : [])),
  );
  expect(borrowing).toEqual(expect.arrayContaining(['5 against 1', '44 against 43', '55 against 54']));
});
