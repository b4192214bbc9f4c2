import { expect, test } from 'vitest';
import { parseOptions } from './options.js';
import { SECTIONS } from './rows.js';

test('chooses rows by section and by number, each once and in order', () => {
  const { rows } = parseOptions(['node', 'bench', '--rows', 'groups', '17', 'faults', '2']);
  expect(rows).toEqual(['2', '13', '14', '15', '16', '17', '18']);
});

test('no two sections share a row number', () => {
  const numbers = SECTIONS.flatMap(({ rows }) => [...new Set(rows.map(({ number }) => number))]);
  expect(numbers).toEqual([...new Set(numbers)]);
});
