import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { TlsCredentials } from '@tailrace/platform/tls';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type Etcd, startEtcd } from '../../../../../test/support/etcd.js';
import { freePorts } from '../../../../../test/support/ports.js';
import { readEndpoints } from './etcd-endpoints.js';
import { EtcdMember } from './etcd-member.js';
import { openEtcdStore } from './etcd-store.js';

const ROOT = { user: 'root', password: 'root-secret' };
const OURS = { user: 'tailrace', password: 'our-secret' };
const ORDINARY = { essential: false };

const folder = mkdtempSync(join(tmpdir(), 'tailrace-test-'));
const filesOf = (name) => ({
  caFile: join(folder, `${name}.ca`),
  certFile: join(folder, `${name}.crt`),
  keyFile: join(folder, `${name}.key`),
});
const [server, tls, stranger] = ['server', 'client', 'stranger'].map(filesOf);
let etcd: Etcd;

/** Under a new authority. */
async function writeCertificates(...owners) {
  const authority = await createAuthority('etcd authority');
  for (const { caFile, certFile, keyFile } of owners) {
    const { cert, key } = await issueCertificate(authority, {
      name: 'nobody',
      hosts: ['127.0.0.1'],
      days: 1,
    });
    writeFileSync(caFile, authority.cert);
    writeFileSync(certFile, cert);
    writeFileSync(keyFile, key);
  }
}

async function asRoot(change) {
  const [endpoint] = await readEndpoints([etcd.url], { hasTlsFiles: true, hasPassword: true });
  const member = new EtcdMember(endpoint, { tls: new TlsCredentials(tls), login: () => ROOT });
  await member.call(({ auth }) => change(auth)).finally(() => member.close());
}

async function open(options) {
  const store = await openEtcdStore({ endpoints: [etcd.url], tls, login: () => OURS, ...options });
  onTestFinished(() => store.close());
  return store;
}

beforeAll(async () => {
  await writeCertificates(server, tls);
  await writeCertificates(stranger);
  etcd = await startEtcd({
    'cert-file': server.certFile,
    'key-file': server.keyFile,
    'trusted-ca-file': server.caFile,
    'client-cert-auth': 'true',
    'auth-token': `jwt,priv-key=${stranger.keyFile},sign-method=ES256,ttl=2s`,
    'bcrypt-cost': '4',
  });
  await asRoot(async (auth) => {
    for (const { user, password } of [ROOT, OURS]) {
      await auth.roleAdd({ name: user });
      await auth.userAdd({ name: user, password, options: {} });
      await auth.userGrantRole({ user, role: user });
    }
    const perm = {
      permType: 'Readwrite',
      key: Buffer.from('/tailrace/'),
      range_end: Buffer.from('/tailrace0'),
    };
    await auth.roleGrantPermission({ name: OURS.user, perm });
  });
});

afterAll(async () => {
  await etcd?.close();
  rmSync(folder, { recursive: true });
});

// These run in order: the first turns authentication on, and the last replaces the certificates.
test('a term outlasts the start of authentication, a change of rights, and its token', async () => {
  const login = vi.fn(() => OURS);
  const term = await (await open({ login })).tryLead();
  const write = (key) => term.write([{ key, value: '' }], ORDINARY);
  await write('open');
  await asRoot((auth) => auth.authEnable());
  // Unlike a write, a load is tried only once.
  expect((await term.load()).size).toBe(1);
  await asRoot((auth) => auth.roleAdd({ name: 'other' }));
  expect((await term.load()).size).toBe(1);
  await write('changed');

  login.mockClear();
  const failures = [];
  const hasSignedInAgain = async () => {
    await term.load().catch((error) => failures.push(error));
    return login.mock.calls.length > 0;
  };
  await vi.waitUntil(hasSignedInAgain, { timeout: 20_000, interval: 200 });
  await write('expired');
  expect(failures).toEqual([]);
  expect([...(await term.load()).keys()]).toEqual(['changed', 'expired', 'open']);
});

test('a wrong password is named as such, is not quoted, and can be put right', async () => {
  let password = 'wrong-secret';
  const store = await open({ login: () => ({ ...OURS, password }) });
  const { message } = await store.leaderAddress().catch((error) => error);
  expect(message).toMatch('authentication failed');
  expect(message).not.toMatch('secret');
  password = OURS.password;
  await expect(store.leaderAddress()).resolves.toBeUndefined();
});

test.each([
  { lacking: 'a password', options: () => ({ login: undefined }), message: /permission denied/ },
  { lacking: 'a certificate', options: () => ({ tls: { caFile: tls.caFile } }), message: /UNAVAILABLE/ },
  {
    lacking: "etcd's authority",
    options: () => ({ tls: { ...tls, caFile: stranger.caFile } }),
    message: /certificate/,
  },
  {
    lacking: "a name that etcd's certificate covers",
    options: () => ({ endpoints: [etcd.url.replace('127.0.0.1', 'localhost')] }),
    message: /localhost/,
  },
])('without $lacking, calls fail', async ({ options, message }) => {
  await expect((await open(options())).leaderAddress()).rejects.toThrow(message);
});

test.each([
  { urls: 'https://user:secret@127.0.0.1:PORT', message: 'cannot hold credentials' },
  { urls: 'https://user:secret,x@127.0.0.1:PORT', message: 'cannot hold credentials' },
  { urls: 'https://127.0.0.1:PORT?password=secret', message: 'only a scheme, a host and a port' },
  { urls: 'http://127.0.0.1:PORT', tls, message: 'would not use the certificates' },
  { urls: 'http://0.0.0.0:PORT', message: 'in the clear' },
  { urls: '127.0.0.1:PORT,[::]:PORT', message: 'in the clear' },
])('$urls is refused', async ({ urls, tls, message }) => {
  const endpoints = urls.replaceAll('PORT', await freePorts(1)).split(',');
  const error = await open({ endpoints, tls }).catch((error) => error);
  expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) });
  expect(error.message).not.toMatch('secret');
});

test('a store follows its files to a new authority', async () => {
  const onTlsReload = vi.fn();
  const store = await open({ onTlsReload });
  await store.leaderAddress();
  await etcd.stop();
  await writeCertificates(server, tls);
  await etcd.start();
  await vi.waitFor(() => store.leaderAddress(), { timeout: 20_000 });
  expect(onTlsReload).toHaveBeenLastCalledWith(undefined);
});
