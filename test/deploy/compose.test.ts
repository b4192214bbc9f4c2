import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '@tailrace/hosts';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildImage } from './image.fixture.js';
import { APPLICATION, HOST, Project } from './project.fixture.js';
import { REPOSITORY, TOOLS } from './sandbox.fixture.js';

const compose = [join(TOOLS, 'bin/docker-compose'), '--file', join(REPOSITORY, 'deploy/compose.yaml')];
const { services } = JSON.parse(await run([...compose, 'config', '--format', 'json']));
const BROKERS = ['broker-1', 'broker-2', 'broker-3'];
const CONTROLLERS = ['controller-1', 'controller-2'];
const POLL = { timeout: 60_000, interval: 500 };

test('ports are published on loopback only, and every service is looked after', () => {
  expect(Object.keys(services).sort()).toEqual([...BROKERS, ...CONTROLLERS, 'etcd']);
  for (const { ports = [], restart, stop_grace_period } of Object.values(services)) {
    for (const { host_ip } of ports) expect(host_ip).toBe('127.0.0.1');
    expect({ restart, stop_grace_period }).toEqual({ restart: 'unless-stopped', stop_grace_period: '1m0s' });
  }
  expect(services.etcd.command).toContain('--auto-compaction-retention=1h');
});

// These tell one story, in order, on one cluster.
describe('the image and the services', () => {
  let folder: string;
  let project: Project;
  const sent: string[] = [];

  const fromHost = (args: string[], input?: string) => project.exec(HOST, ['tailrace', ...args], input);
  const fromContainer = (args: string[], input?: string) =>
    project.exec(
      APPLICATION,
      ['tailrace', ...args, `--brokers=${BROKERS.map((name) => `${name}:9092`)}`],
      input,
    );
  /** For when the default broker is down. */
  const fromHostByOthers = (args: string[], input?: string) =>
    fromHost([...args, '--brokers=127.0.0.1:9094,127.0.0.1:9096'], input);

  async function produce(from: typeof fromHost) {
    const values = Array.from({ length: 1000 }, (_, index) => `record-${sent.length + index}`);
    await from(
      ['produce', 'orders', '--key-separator=:'],
      values.map((each) => `${each}:${each}\n`).join(''),
    );
    sent.push(...values);
  }

  async function expectEverything(from: typeof fromHost) {
    const lines = (await from(['consume', 'orders', '--until-end'])).trimEnd().split('\n');
    expect(lines.sort()).toEqual(sent.toSorted());
  }

  function untilHealthy() {
    return expect.poll(() => fromHost(['cluster', 'status', '--check']), POLL).toContain('Healthy.');
  }

  function emptyVolume(name: string) {
    const volume = join(folder, `volume-${name}`);
    for (const entry of readdirSync(volume)) rmSync(join(volume, entry), { recursive: true });
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tailrace-deploy-'));
    project = new Project(services, await buildImage(services['broker-1'].build, folder), folder);
    await project.up();
  });

  afterAll(async () => {
    await project?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  test('the image holds no source or build tools, and a broker writes its volume as a plain user', () => {
    const installed = join(project.image.root, 'opt/tailrace');
    expect(readdirSync(installed).sort()).toEqual(['bin', 'dist', 'node_modules', 'package.json']);
    expect(readdirSync(join(installed, 'node_modules'))).not.toContain('typescript');
    expect(statSync(join(folder, 'volume-broker-1/identity')).uid).toBe(1000);
  });

  test('the host, with no flags, and a container read what both wrote', async () => {
    // Enough partitions for every shard, and so every published port, to lead some.
    await fromHost(['topic', 'create', 'orders', '--partitions=12']);
    const { partitions } = JSON.parse(await fromHost(['topic', 'describe', 'orders', '--json']));
    expect(partitions.map(({ inSync }) => inSync.length)).toEqual(Array(12).fill(3));
    expect(await fromContainer(['topic', 'list'])).toContain('orders');
    await produce(fromHost);
    await produce(fromContainer);
    await expectEverything(fromHost);
    await expectEverything(fromContainer);
  });

  test('a killed broker fails its health check, loses nothing, and catches up', async () => {
    await project.stop('broker-1', 'SIGKILL');
    expect(await project.isHealthy('broker-1')).toBe(false);
    await produce(fromHostByOthers);
    await produce(fromContainer);
    await expectEverything(fromHostByOthers);
    await expectEverything(fromContainer);

    await project.start('broker-1');
    await untilHealthy();
  });

  test.each(CONTROLLERS)('the host reaches the admin API while %s is stopped', async (name) => {
    expect(await project.stop(name, 'SIGTERM')).toBe(0);
    expect(await project.isHealthy(name)).toBe(false);
    expect(await fromHost(['topic', 'list'])).toContain('orders');
    await project.start(name);
  });

  test('a broker whose volume was emptied fills it from its peers', async () => {
    await project.stop('broker-2', 'SIGKILL');
    emptyVolume('broker-2');
    await project.start('broker-2');
    await untilHealthy();
    await expectEverything(fromHost);
  });

  test('the steps in the operations page bring back a lost etcd', async () => {
    for (const name of ['etcd', ...CONTROLLERS]) await project.stop(name, 'SIGKILL');
    emptyVolume('etcd');
    await Promise.all(['etcd', ...CONTROLLERS].map((name) => project.start(name)));
    const cluster = (command: string) => fromHost(['cluster', command, '--admin=127.0.0.1:9190', '--json']);
    await expect
      .poll(async () => JSON.parse(await cluster('status')).waitingBrokers, POLL)
      .toEqual([1, 2, 3]);
    await cluster('recover');
    await untilHealthy();
    await produce(fromHost);
    await expectEverything(fromHost);
  });

  test('SIGTERM stops every service cleanly, and the volumes keep everything', async () => {
    for (const names of [BROKERS, CONTROLLERS]) {
      const codes = await Promise.all(names.map((name) => project.stop(name, 'SIGTERM')));
      expect(codes).toEqual(names.map(() => 0));
    }
    await project.stop('etcd', 'SIGTERM');
    await Promise.all(Object.keys(services).map((name) => project.start(name)));
    await expectEverything(fromHost);
  });
});
