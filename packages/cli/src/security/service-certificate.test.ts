import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { afterEach, expect, test, vi } from 'vitest';
import { checkServiceCertificate } from './service-certificate.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const authority = await createAuthority('ours');

/** Gives the warnings. */
async function check({
  subject = {},
  signer = authority,
  hosts = ['a.test'],
  authenticates = true,
  laterDays = 0,
}) {
  const own = { name: 'service', hosts: ['a.test', '*.b.test', '::1'], days: 100, ...subject };
  const tls = { ca: authority.cert, ...(await issueCertificate(signer, own)) };
  vi.setSystemTime(Date.now() + laterDays * DAY_MS);
  const warnings = [];
  checkServiceCertificate({ tls, serviceName: 'service', authenticates }, hosts, {
    warn: (text) => warnings.push(text),
  });
  return warnings;
}

afterEach(() => vi.useRealTimers());

test('a good certificate passes, and is warned of near its end', async () => {
  expect(await check({ hosts: ['A.test', 'one.b.test', '::1'] })).toEqual([]);
  expect(await check({ subject: { name: 'any' }, authenticates: false })).toEqual([]);
  expect(await check({ laterDays: 80 })).toEqual([expect.stringContaining('is valid only until')]);
});

test.each([
  { subject: { name: 'ann' }, message: 'has the common name "ann"' },
  { subject: { hosts: [] }, message: 'both serverAuth and clientAuth' },
  {
    hosts: ['a.test', 'c.test'],
    message: 'does not cover c.test, which this service advertises. It covers a.test, *.b.test, ::1.',
  },
  { hosts: ['127.0.0.1'], message: 'does not cover 127.0.0.1' },
  { laterDays: 101, message: 'expired on' },
  { laterDays: -2, message: 'is not valid before' },
  { signer: await createAuthority('ours'), message: 'was not signed by an authority' },
])('a certificate is refused with $message', async ({ message, ...given }) => {
  await expect(check(given)).rejects.toThrow(message);
});
