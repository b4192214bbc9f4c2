import { afterEach, expect, test, vi } from 'vitest';
import { clientOptionsOf } from './client-options.js';

afterEach(() => vi.unstubAllEnvs());

test('a file of certificates turns on TLS, and a password file outweighs the variable', () => {
  vi.stubEnv('TAILRACE_PASSWORD', 'secret');
  expect(clientOptionsOf({})).toEqual({});
  expect(clientOptionsOf({ tls: true, user: 'ann' })).toEqual({
    tls: {},
    auth: { user: 'ann', password: 'secret' },
  });
  expect(clientOptionsOf({ tlsCa: 'ca', user: 'ann', passwordFile: 'file' })).toEqual({
    tls: { caFile: 'ca' },
    auth: { user: 'ann', passwordFile: 'file' },
  });
});

test.each([
  [{ user: 'ann' }, '--user needs --password-file, or the variable TAILRACE_PASSWORD.'],
  [{ passwordFile: 'file' }, '--password-file needs --user.'],
  [{ tlsCert: 'file' }, '--tls-cert and --tls-key go together. Add --tls-key.'],
])('%o is refused', (flags, message) => {
  vi.stubEnv('TAILRACE_PASSWORD', '');
  expect(() => clientOptionsOf(flags)).toThrow(message);
});
