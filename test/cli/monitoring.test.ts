import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { probe, scrape } from '../support/metrics.js';
import { freePorts } from '../support/ports.js';
import { startController, TailraceProcess, temporaryFolder } from '../support/processes.js';
import { run } from './cluster.fixture.js';

const OK = { status: 200, body: 'OK' };
const endpointOf = async (service) => (await service.printed(/"address":"([^"]+)","msg":"metrics ready"/))[1];

test('probes and the health command tell of a broker that cannot join, and of a controller without etcd', async () => {
  const port = await freePorts(2);
  const flags = ['--id', 1, '--data', temporaryFolder(), '--shards', 1, '--metrics-port', 0];
  const broker = new TailraceProcess([
    'broker',
    '--port',
    port,
    '--controllers',
    `127.0.0.1:${port + 1}`,
    ...flags,
  ]);
  const ofBroker = await endpointOf(broker);
  const body = 'Broker 1 has yet to join its cluster.';
  await eventually(async () => expect(await probe(ofBroker, '/readyz')).toEqual({ status: 503, body }));
  expect(await probe(ofBroker, '/livez')).toEqual(OK);
  const health = await run(['health', 'broker', '--port', port], {});
  expect(health).toMatchObject({ code: 1, stderr: expect.stringContaining(body) });

  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const controller = await startController({ etcd: etcd.url, port: port + 1, args: ['--metrics-port', 0] });
  const ofController = await endpointOf(controller);
  await broker.printed(/broker ready/);
  for (const endpoint of [ofBroker, ofController]) expect(await probe(endpoint, '/readyz')).toEqual(OK);
  expect((await scrape(ofController)).sum('tailrace_cluster_brokers', { state: 'live' })).toBe(1);

  await etcd.stop();
  await eventually(async () =>
    expect(await probe(ofController, '/readyz')).toEqual({
      status: 503,
      body: expect.stringMatching(/etcd/),
    }),
  );
  expect(await probe(ofController, '/livez')).toEqual(OK);
  expect((await controller.stop()).code).toBe(0);
  await eventually(async () =>
    expect((await scrape(ofBroker)).sum('tailrace_broker_controller_reachable')).toBe(0),
  );
  expect(await probe(ofBroker, '/readyz')).toEqual(OK);
  expect((await broker.stop()).code).toBe(0);
});

test('a flag of the endpoint needs its port', async () => {
  const args = ['controller', '--etcd', 'http://127.0.0.1:1', '--metrics-names'];
  expect((await run(args, {})).stderr).toContain('--metrics-names needs --metrics-port.');
});
