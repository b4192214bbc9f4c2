import { homedir } from 'node:os';
import { expect, test, vi } from 'vitest';
import { withSilentAdmin } from '../commands/with-admin.js';
import { buildProgram } from '../syntax/program.js';
import { candidates } from './candidates.js';
import { clusterNames } from './cluster-names.js';

vi.mock('../commands/with-admin.js', () => ({ withSilentAdmin: vi.fn(async () => [{ name: 'orders' }]) }));

test.each([
  ['--brokers=b1:1 --user ops', { brokers: ['b1:1'], user: 'ops' }],
  ['--tls --brokers b1:1', { brokers: ['b1:1'], tls: true }],
  ['--tls-ca ~/ca.crt', { tlsCa: `${homedir()}/ca.crt` }],
])('after "%s", the cluster is asked as the command would ask it', async (flags, expected) => {
  const words = ['consume', ...flags.split(' '), 'o'];
  expect(await candidates(buildProgram('0.0.0'), words, clusterNames)).toEqual(['words', 'orders']);
  expect(withSilentAdmin.mock.lastCall[0]).toMatchObject(expected);
});
