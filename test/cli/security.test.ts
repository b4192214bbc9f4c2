import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { freePorts } from '../support/ports.js';
import {
  startBroker,
  startController,
  TailraceProcess,
  tailrace,
  temporaryFolder,
} from '../support/processes.js';
import { run, runJson } from './cluster.fixture.js';

async function init(...args) {
  const folder = join(temporaryFolder(), "Ann's secrets");
  const { code, stdout, stderr } = await run(['security', 'init', folder, ...args]);
  expect(code, stderr).toBe(0);
  const at = (name) => join(folder, name);
  return { folder, at, read: (name) => readFileSync(at(name), 'utf8'), stdout };
}

/** Runs the command after a line of shell. */
const after = (line) => ['sh', '-c', `${line} && exec "$@"`, 'sh'];

async function serialServedAt(port, ca) {
  const socket = connect({ host: '127.0.0.1', port, ca });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerX509Certificate();
  socket.destroy();
  return serialNumber;
}

test('init keeps its secrets to their owner, overwrites nothing, and prints commands that work', async () => {
  const { folder, at, read, stdout } = await init('--user', 'ann', '--service-name', 'ours');
  const modeOf = (name) => (statSync(at(name)).mode & 0o777).toString(8);
  const secrets = ['ca.key', 'service/service.key', 'ann.password'];
  expect(['.', 'service', ...secrets].map(modeOf)).toEqual(['700', '700', '600', '600', '600']);
  const before = secrets.map(read);
  expect(stdout).not.toContain(read('ann.password').trim());
  expect(await run(['security', 'init', folder])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching('not empty'),
  });
  expect(secrets.map(read)).toEqual(before);

  const [, printedFlags] = /tailrace dev (.*?)\n\n/s.exec(stdout);
  const dev = new TailraceProcess(['dev', '--port', 0, '--admin-port', 0], {
    cwd: temporaryFolder(),
    under: ['sh', '-c', `exec "$@" ${printedFlags}`, 'sh'],
  });
  const [, brokers] = await dev.printed(/Brokers {2}(\S+)\n/);
  const [, printedLoad] = /^ {2}(\. .*)$/m.exec(stdout);
  const created = await tailrace(['topic', 'create', 't', '--brokers', brokers], {
    under: after(printedLoad),
  });
  expect(created.code, created.stderr).toBe(0);
});

test('a service beyond loopback opens nothing unless it is secured, or told to be insecure', async () => {
  const [data, port] = [join(temporaryFolder(), 'data'), await freePorts(2)];
  const peer = `127.0.0.1:${port + 1}`;
  const broker = ['broker', '--id', 1, '--controllers', peer, '--data', data, '--port', port, '--host', '::'];
  const controller = ['controller', '--etcd', peer, '--port', port, '--host', '0.0.0.0'];
  for (const refusal of await Promise.all([run(broker), run(controller, { TAILRACE_INSECURE: 'false' })]))
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringMatching(/security init.*--insecure/s) });
  expect(existsSync(data)).toBe(false);

  const insecure = new TailraceProcess([...controller, '--insecure']);
  await insecure.printed(/"level":40.*Authentication is off.*cannot lead/s);
});

test('a secured cluster replicates, takes new certificates under load, and logs no secret', async () => {
  const { folder, at, read } = await init('--compose');
  const etcd = await startEtcd({
    'cert-file': at('etcd/etcd.crt'),
    'key-file': at('etcd/etcd.key'),
    'trusted-ca-file': at('etcd/ca.crt'),
    'client-cert-auth': 'true',
  });
  onTestFinished(etcd.close);
  const password = read('admin.password').trim();
  writeFileSync(at('windows.password'), `\ufeff${password}\r\n`);
  writeFileSync(at('etcd.password'), 'for-etcd-only\n');
  const asService = {
    TAILRACE_LOG_LEVEL: 'trace',
    TAILRACE_TLS_CA: at('service/ca.crt'),
    TAILRACE_TLS_CERT: at('service/service.crt'),
    TAILRACE_TLS_KEY: at('service/service.key'),
  };
  const args = Object.entries({
    '--first-user': 'admin',
    '--first-password-file': at('windows.password'),
    '--etcd-ca': at('controller/etcd-ca.crt'),
    '--etcd-cert': at('controller/etcd-client.crt'),
    '--etcd-key': at('controller/etcd-client.key'),
    '--etcd-user': 'tailrace',
    '--etcd-password-file': at('etcd.password'),
  }).flat();
  const controller = await startController({ etcd: etcd.url, defaultReplicas: 2, env: asService, args });
  const brokers = await Promise.all(
    [1, 2].map(async (id) => {
      const port = await freePorts(2);
      const plaintext = `127.0.0.1:${port + 1}`;
      const args = ['--external-port', port + 1, '--external-advertise', plaintext, '--external-plaintext'];
      const broker = await startBroker({ id, controllers: controller.address, port, args, env: asService });
      return Object.assign(broker, { plaintext });
    }),
  );
  const services = [...brokers, controller];
  const asNobody = { TAILRACE_BROKERS: brokers[0].address, TAILRACE_TLS_CA: at('ca.crt') };
  const asAdmin = { ...asNobody, TAILRACE_USER: 'admin', TAILRACE_PASSWORD: password };
  await runJson(['topic', 'create', 't', '--partitions', 2, '--config', 'min.insync.replicas=2'], asAdmin);

  const secrets = [password, btoa(`admin:${password}`), 'for-etcd-only', 'wrong-password'];
  const keepKeys = (...names) => secrets.push(...names.map((name) => read(name).split('\n')[1].slice(-16)));
  keepKeys('service/service.key', 'controller/etcd-client.key');
  await using producer = new Producer({
    brokers: brokers[0].address,
    tls: { caFile: at('ca.crt') },
    auth: { user: 'admin', passwordFile: at('admin.password') },
  });
  const sent = [];
  let isLoaded = true;
  const load = (async () => {
    while (isLoaded)
      await producer.send({ topic: 't', key: `${sent.push(`${sent.length}`)}`, value: sent.at(-1) });
  })();
  const renewal = (async () => {
    expect(await run(['security', 'issue', folder, '--service'])).toMatchObject({ code: 0 });
    keepKeys('service/service.key');
    const { serialNumber } = new X509Certificate(read('service/service.crt'));
    for (const { port } of services)
      await eventually(async () => expect(await serialServedAt(port, read('ca.crt'))).toBe(serialNumber));
  })().finally(() => {
    isLoaded = false;
  });
  await Promise.all([load, renewal, run(['security', 'issue', folder, 'admin'])]);

  const byCertificate = ['--tls-cert', at('users/admin.crt'), '--tls-key', at('users/admin.key')];
  const outcomes = await Promise.all([
    tailrace(['produce', 't', ...byCertificate], { env: asNobody, input: 'last\n' }),
    run(['health', 'broker', '--port', brokers[1].port], asService),
    run(['health', 'controller', '--port', controller.port], asService),
    run(['topic', 'list'], asNobody),
    run(['topic', 'list'], { ...asAdmin, TAILRACE_PASSWORD: 'wrong-password' }),
  ]);
  const said = outcomes.map(({ stderr }) => stderr).join('');
  expect(
    outcomes.map(({ code }) => code),
    said,
  ).toEqual([0, 0, 0, 1, 1]);
  expect(outcomes[3].stderr).toContain('the flags are --user and --password-file');
  const withoutTls = { ...asAdmin, TAILRACE_BROKERS: brokers[0].plaintext, TAILRACE_TLS_CA: '' };
  const consumed = await run(['consume', 't', '--until-end', '--mechanism', 'scram-sha-512'], withoutTls);
  expect(consumed.stdout.trimEnd().split('\n').sort()).toEqual([...sent, 'last'].sort());
  expect(readdirSync(at('service')).sort()).toEqual(['ca.crt', 'service.crt', 'service.key']);

  for (const { stderr } of services) {
    expect(stderr).toContain('The certificates have been reloaded.');
    expect(stderr).not.toMatch(/"level":[56]0/);
    for (const secret of secrets) expect(stderr + said).not.toContain(secret);
  }
});
