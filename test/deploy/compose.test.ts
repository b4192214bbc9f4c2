import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { run } from '@tailrace/hosts';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Scrape } from '../support/metrics.js';
import { LAUNCHER } from '../support/processes.js';
import { buildImage } from './image.fixture.js';
import { APPLICATION, HOST, Project } from './project.fixture.js';
import { REPOSITORY, type Sandbox, TOOLS } from './sandbox.fixture.js';

const BROKERS = ['broker-1', 'broker-2', 'broker-3'];
const CONTROLLERS = ['controller-1', 'controller-2'];
const POLL = { timeout: 60_000, interval: 500 };

const scratch = mkdtempSync(join(tmpdir(), 'tailrace-deploy-'));
const secrets = join(scratch, 'the $ecrets');
const security = (...args: string[]) => run([process.execPath, LAUNCHER, 'security', ...args]);
await security('init', secrets, '--compose');

async function servicesOf(...flags: string[]) {
  const compose = [
    join(TOOLS, 'bin/docker-compose'),
    '--file',
    join(REPOSITORY, 'deploy/compose.yaml'),
    ...flags,
  ];
  // Its output is a compose file again, in which a dollar is doubled.
  return JSON.parse((await run([...compose, 'config', '--format', 'json'])).replaceAll('$$', '$')).services;
}

/** What the first user would take to another machine. */
function secureClient() {
  const source = join(scratch, 'client');
  cpSync(join(secrets, 'ca.crt'), join(source, 'ca.crt'));
  chmodSync(source, 0o755);
  return {
    volumes: [{ type: 'bind', source, target: '/run/client', read_only: true }],
    environment: {
      TAILRACE_TLS_CA: '/run/client/ca.crt',
      TAILRACE_USER: 'admin',
      TAILRACE_PASSWORD: readFileSync(join(secrets, 'admin.password'), 'utf8').trim(),
    },
  };
}

const overlay = [
  '--file',
  join(REPOSITORY, 'deploy/compose.secure.yaml'),
  '--env-file',
  join(secrets, 'compose.env'),
];
const PLAIN = { name: 'plain', services: await servicesOf(), client: {} };
const SECURE = { name: 'secure', services: await servicesOf(...overlay), client: secureClient() };
let image: Promise<Sandbox> | undefined;

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("no container is given the authority's key, brokers get nothing for etcd, and the console gets no service's key", () => {
  const filesOf = (name: string) =>
    SECURE.services[name].volumes
      .filter(({ type }) => type === 'bind')
      .flatMap(({ source }) => readdirSync(source, { recursive: true }).map((file) => join(source, file)));
  const key = readFileSync(join(secrets, 'ca.key'), 'utf8');
  for (const file of Object.keys(SECURE.services).flatMap(filesOf))
    expect(readFileSync(file, 'utf8')).not.toBe(key);
  for (const name of BROKERS)
    expect(filesOf(name).map((file) => basename(file))).toEqual(['ca.crt', 'service.crt', 'service.key']);
  expect(filesOf('console').map((file) => basename(file))).toEqual(['ca.crt', 'console.crt', 'console.key']);
});

test.each([PLAIN, SECURE])(
  '$name: ports are published on loopback only, and every service is looked after',
  ({ services }) => {
    expect(Object.keys(services).sort()).toEqual([...BROKERS, 'console', ...CONTROLLERS, 'etcd']);
    for (const { ports = [], restart, stop_grace_period } of Object.values(services)) {
      for (const { host_ip } of ports) expect(host_ip).toBe('127.0.0.1');
      expect({ restart, stop_grace_period }).toEqual({
        restart: 'unless-stopped',
        stop_grace_period: '1m0s',
      });
    }
    expect(services.etcd.command).toContain('--auto-compaction-retention=1h');
  },
);

// These tell one story, in order, on one cluster.
describe.each([PLAIN, SECURE])('$name: the image and the services', ({ name, services, client }) => {
  const folder = join(scratch, name);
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
    mkdirSync(folder);
    image ??= buildImage(services['broker-1'].build, scratch);
    project = new Project(services, await image, folder, client);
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

  test("a container scrapes Prometheus's targets, and sees topics' names only where nobody signs in", async () => {
    const config = readFileSync(join(REPOSITORY, 'deploy/monitoring/prometheus.yaml'), 'utf8');
    const targets = config.match(/[\w-]+:\d+/g);
    expect(targets.map((target) => target.split(':')[0])).toEqual([...CONTROLLERS, ...BROKERS]);
    const script = `for (const target of ${JSON.stringify(targets)})
      console.log(await (await fetch('http://' + target + '/metrics')).text());`;
    const served = new Scrape(await project.exec(APPLICATION, ['node', '--input-type=module', '-e', script]));
    expect(served.sum('tailrace_controller_active')).toBe(1);
    expect(served.sum('tailrace_records_in_total')).toBe(sent.length);
    expect(served.text.includes('orders')).toBe(name === 'plain');
  });

  test('the host reaches the cluster through the console, after logging in if it is secured', async () => {
    const origin = `${name === 'secure' ? 'https' : 'http'}://127.0.0.1:9080`;
    const visit = `
      const { TAILRACE_USER: user, TAILRACE_PASSWORD: password } = process.env;
      const headers = { origin: '${origin}', 'content-type': 'application/json' };
      const call = (path, options) => fetch('${origin}/api/' + path, { headers, ...options });
      const before = (await call('topics')).status;
      const login = user && (await call('login', { method: 'POST', body: JSON.stringify({ user, password }) }));
      if (login) headers.cookie = login.headers.get('set-cookie').split(';')[0];
      console.log(JSON.stringify({ before, topics: await (await call('topics')).json() }));`;
    const trust = name === 'secure' ? ['env', 'NODE_EXTRA_CA_CERTS=/run/client/ca.crt'] : [];
    expect(
      JSON.parse(await project.exec(HOST, [...trust, 'node', '--input-type=module'], visit)),
    ).toMatchObject({
      before: name === 'secure' ? 401 : 200,
      topics: [{ name: 'orders', partitionCount: 12 }],
    });
  });

  test.runIf(name === 'secure')(
    'a stranger is refused, and the certificate is renewed in place',
    async () => {
      const asNobody = ['env', '--unset=TAILRACE_USER', 'tailrace', 'topic', 'list'];
      await expect(project.exec(HOST, asNobody)).rejects.toThrow(/password/);
      const intoEtcd = [
        'etcdctl',
        '--endpoints=https://etcd:2379',
        '--cacert=/run/tailrace/controller/etcd-ca.crt',
      ];
      const health = (pair: string) =>
        project.exec('controller-1', [
          ...intoEtcd,
          `--cert=${pair}.crt`,
          `--key=${pair}.key`,
          'endpoint',
          'health',
        ]);
      await health('/run/tailrace/controller/etcd-client');
      await expect(health('/run/tailrace/service/service')).rejects.toThrow('unhealthy');

      await security('issue', secrets, '--service');
      for (const service of [...BROKERS, ...CONTROLLERS]) {
        const log = async () =>
          (await project.isHealthy(service)) && readFileSync(join(folder, `${service}.log`), 'utf8');
        await expect.poll(log, POLL).toContain('The certificates have been reloaded.');
      }
    },
  );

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
    for (const names of [['console'], BROKERS, CONTROLLERS]) {
      const codes = await Promise.all(names.map((name) => project.stop(name, 'SIGTERM')));
      expect(codes).toEqual(names.map(() => 0));
    }
    await project.stop('etcd', 'SIGTERM');
    await Promise.all(Object.keys(services).map((name) => project.start(name)));
    await expectEverything(fromHost);
  });
});
