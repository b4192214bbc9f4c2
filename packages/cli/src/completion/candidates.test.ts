import { expect, test } from 'vitest';
import { buildProgram } from '../syntax/program.js';
import { candidates } from './candidates.js';

const NAMES = { topic: ['orders', 'orders.dead'], group: ['billing', 'bad $(name)', 'b\u001b[2J'] };
const program = buildProgram('0.0.0');

test.each([
  ['co', expect.arrayContaining(['controller', 'consume', 'completion'])],
  ['_', []],
  ['topic del', ['delete-records', 'delete']],
  ['help topic del', ['delete-records', 'delete']],
  ['consume orders --un', ['--until-end']],
  ['consume --max 5 --json ', NAMES.topic],
  ['consume orders ', expect.arrayContaining(['--from', '--help'])],
  ['consume orders --max ', []],
  ['consume orders --group b', ['billing']],
  ['consume orders --from=e', ['--from=earliest']],
  ['produce orders --compression l', ['lz4']],
  ['produce orders ', 'files'],
  ['produce --tls-ca=', 'files'],
  ['log verify ', 'files'],
  ['topic create ', []],
  ['topic create t --config segment.', ['segment.ms=', 'segment.bytes=']],
  ['topic alter t --reset segment.m', ['segment.ms']],
  ['topic describe orders.', ['orders.dead']],
  ['group describe ', ['billing']],
  ['group replay dead --source-topic ', NAMES.topic],
  ['acl add ops --operation re', ['read']],
  ['completion ', ['bash', 'zsh', 'fish']],
])('"tailrace %s" is completed', async (line, expected) => {
  const [kind, ...found] = await candidates(program, line.split(' '), async (kind) => NAMES[kind]);
  expect(kind === 'files' ? kind : found.map((each) => each.split('\t')[0])).toEqual(expected);
});
