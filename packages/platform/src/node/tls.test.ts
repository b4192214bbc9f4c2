import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { onRealPlatform, temporaryFolder } from '../contract.fixture.js';
import { describeNetworkContract } from '../network-contract.fixture.js';
import { connectPeers, Peer } from '../peer.fixture.js';
import { nodeClock, nodeNetwork, nodePlatform } from './index.js';
import { TlsCredentials, tlsNetwork } from './tls.js';

const host = '127.0.0.1';
const authority = await createAuthority('test');
const stranger = await createAuthority('test');

async function pemOf(name, { hosts = [host], issuer = authority, days = 1 } = {}) {
  return { ca: authority.cert, ...(await issueCertificate(issuer, { name, hosts, days })) };
}

const networkOf = (options, terms = {}) => tlsNetwork({ credentials: new TlsCredentials(options), ...terms });
const service = await pemOf('service');

/** A listener that only takes notes. */
async function watch(options, terms = {}) {
  const seen = { attached: [], refused: [] };
  const onRefused = (_remote, reason) => seen.refused.push(reason);
  const listener = await networkOf(options, { ...terms, onRefused }).listen({ host, port: 0 }, (socket) => {
    seen.attached.push(socket.tls.name);
    socket.end();
    return new Peer();
  });
  onTestFinished(listener.close);
  const visit = async (network) => {
    const peer = new Peer();
    await network.connect({ host, port: listener.port }, peer.attach);
    peer.socket.send([Buffer.from('hello, broker')]);
    await peer.whenClosed;
  };
  return { seen, visit };
}

describe('over TLS', () => {
  describeNetworkContract(onRealPlatform({ ...nodePlatform, network: networkOf(service) }));
});

test('buffers of any sizes arrive whole and before the end, wherever the server pauses', async () => {
  const network = networkOf(service);
  const source = randomBytes(600_000);
  const size = fc.oneof(fc.nat(100), fc.integer({ min: 32_000, max: 33_000 }), fc.nat(source.length));
  const pauses = fc.array(fc.boolean(), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(size, { maxLength: 12 }), pauses, async (sizes, pauses) => {
      const { client, server } = await connectPeers(network);
      let [readCount, readsWhilePaused, isPaused] = [0, 0, false];
      server.onReceived = async () => {
        if (isPaused) readsWhilePaused++;
        if (!pauses[readCount++ % pauses.length]) return;
        server.socket.pause();
        isPaused = true;
        await setImmediate();
        isPaused = false;
        server.socket.resume();
      };
      const buffers = sizes.map((sizeBytes) => source.subarray(source.length - sizeBytes));
      client.socket.send(buffers);
      client.socket.end();
      expect(await Promise.all([server.whenClosed, client.whenClosed])).toEqual([undefined, undefined]);
      expect(server.bytes.equals(Buffer.concat(buffers))).toBe(true);
      expect(readsWhilePaused).toBe(0);
    }),
    { seed: 8, numRuns: 30 },
  );
});

test('what waited during a pause is not reported once the server has destroyed the socket', async () => {
  const { client, server } = await connectPeers(networkOf(service));
  let readCount = 0;
  server.onReceived = async () => {
    if (++readCount > 1) return server.socket.destroy();
    server.socket.pause();
    await setImmediate();
    server.socket.resume();
  };
  const sent = randomBytes(60_000);
  client.socket.send([sent]);
  await server.whenClosed;
  expect(server.bytes.equals(sent.subarray(0, server.receivedBytes))).toBe(true);
  expect(readCount).toBe(2);
});

test('a send of several pieces leaves in one turn of the event loop', async () => {
  const { client, server } = await connectPeers(networkOf(service));
  await Promise.all([client.send('!'), server.receive(1)]);
  await setImmediate();
  const done = vi.fn();
  client.socket.send([Buffer.alloc(10), Buffer.alloc(32 * 1024), Buffer.alloc(10)], done);
  await setImmediate();
  expect(done).toHaveBeenCalledOnce();
  client.socket.destroy();
});

test('each side learns the name in the certificate of the other', async () => {
  const alice = networkOf(await pemOf('Zoë, CN=service', { hosts: [] }));
  const { client, server } = await connectPeers(networkOf(service), alice);
  expect([client.socket.tls, server.socket.tls]).toEqual([{ name: 'service' }, { name: 'Zoë, CN=service' }]);
  client.socket.destroy();
});

test('a client may show no certificate unless one is required, and never one that is invalid', async () => {
  const { seen, visit } = await watch(service);
  await visit(networkOf({ ca: authority.cert }));
  await visit(networkOf(await pemOf('service', { issuer: stranger })));
  await visit(networkOf(await pemOf('service', { days: -0.5 })));
  await visit(nodeNetwork);
  expect(seen).toEqual({
    attached: [undefined],
    refused: [/not valid/, /CERT_HAS_EXPIRED/, /does not speak TLS/].map((each) =>
      expect.stringMatching(each),
    ),
  });

  const strict = await watch(service, { requiresClientCertificate: true });
  await strict.visit(networkOf({ ca: authority.cert }));
  expect(strict.seen).toEqual({ attached: [], refused: ['It showed no certificate.'] });
});

test.each([
  ['of another authority', () => pemOf('service', { issuer: stranger }), /certificate/],
  ['for another host', () => pemOf('service', { hosts: ['elsewhere.invalid'] }), /does not match/],
  ["with a user's name", () => pemOf('alice'), /no service of this cluster/],
])('a server with a certificate %s is refused', async (_, pem, message) => {
  const { visit } = await watch(await pem());
  await expect(visit(networkOf(service, { serverName: 'service' }))).rejects.toMatchObject({
    code: 'UNREACHABLE',
    message: expect.stringMatching(message),
  });
});

test('changed files serve new connections, and a half-finished change is reported once and not used', async () => {
  const folder = await temporaryFolder();
  const files = { certFile: join(folder, 'cert'), keyFile: join(folder, 'key') };
  await writeFile(files.certFile, `\ufeff${service.cert.replaceAll('\n', '\r\n')}`);
  await writeFile(files.keyFile, service.key);
  const reloads = [];
  const credentials = new TlsCredentials(files, (error) => reloads.push(error?.message));
  const listener = await tlsNetwork({ credentials }).listen({ host, port: 0 }, () => new Peer());
  onTestFinished(listener.close);
  let nowMs = nodeClock.monotonic();
  onTestFinished(vi.spyOn(nodeClock, 'monotonic').mockImplementation(() => nowMs).mockRestore);
  const nameLater = async () => {
    nowMs += 2000;
    const socket = await networkOf({ ca: authority.cert }).connect(
      { host, port: listener.port },
      new Peer().attach,
    );
    onTestFinished(() => socket.destroy());
    return socket.tls.name;
  };

  const renewed = await pemOf('renewed');
  await writeFile(files.certFile, renewed.cert);
  expect([await nameLater(), await nameLater()]).toEqual(['service', 'service']);
  await writeFile(files.keyFile, renewed.key);
  expect(await nameLater()).toBe('renewed');
  expect(reloads).toEqual([expect.stringMatching(/key values mismatch/), undefined]);
});

test.each([
  [{ cert: service.cert }, /both a cert and its key/],
  [{ ca: 'ca.pem' }, /not in PEM/],
  [{ ca: '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----' }, /cannot be used/],
  [{ caFile: '/nowhere/ca.pem' }, /ENOENT/],
  [
    { cert: service.cert, keyFile: service.key },
    /^TLS: The key file cannot be read: it is PEM text, and not a path.$/,
  ],
])('bad credentials are refused: %#', (options, message) => {
  expect(() => new TlsCredentials(options)).toThrow(message);
});
