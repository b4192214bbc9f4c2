import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { freePorts } from '../support/ports.js';
import {
  startBroker,
  startController,
  startDev,
  TailraceProcess,
  tailrace,
  temporaryFolder,
} from '../support/processes.js';
import { hasStrace } from '../support/strace.js';

const consume = async (topic, { address }) =>
  `${(await tailrace(['consume', topic, '--until-end', '--brokers', address])).stdout}`;

test('dev says what to try, stops cleanly, and finds its data in .tailrace again', async () => {
  const cwd = temporaryFolder();
  const start = async () => {
    const dev = new TailraceProcess(['dev', '--port', 0, '--admin-port', 0], { cwd });
    const [, address] = await dev.printed(/tailrace produce greetings --brokers (\S+)\n/);
    return Object.assign(dev, { address });
  };
  const first = await start();
  await tailrace(['produce', 'greetings', '--brokers', first.address], { input: 'hello\n' });
  const { code, stdout, stderr } = await first.stop('SIGINT');
  expect({ code, stdout: `${stdout}` }).toEqual({ code: 0, stdout: '' });
  expect(stderr).toMatch(/^\nTailrace is ready[^{]*next time\.\n$/);
  expect(readdirSync(cwd)).toEqual(['.tailrace']);

  expect(await consume('greetings', await start())).toBe('hello\n');
});

test('dev refuses a port in use, a directory in use, and a size that would strand partitions', async () => {
  const dev = await startDev({ size: 2 });
  expect(dev.stderr).toContain(`127.0.0.1:${dev.port},127.0.0.1:${dev.port + 1}`);
  const refusal = async (...args) => {
    const { code, stderr } = await tailrace(['dev', '--admin-port', 0, ...args]);
    return `${code} ${stderr}`;
  };

  expect(await refusal('--data', temporaryFolder(), '--port', dev.port)).toMatch(
    /^1 error: .*port is in use.*--port.*\n$/,
  );
  expect(await refusal('--data', dev.data, '--port', 0)).toMatch(
    /^1 error: .*in use by another running Tailrace.*\n$/,
  );
  await dev.stop();
  expect(await refusal('--data', dev.data, '--port', 0, '--size', 1)).toMatch(
    /^1 error: .*data of 2 brokers.*\n$/,
  );
});

test('produce names the first line that a killed broker did not acknowledge', async () => {
  const dev = await startDev();
  const producing = new TailraceProcess(['produce', 't', '--timeout', '3s', '--brokers', dev.address]);
  producing.child.stdin.write('one\ntwo\n');
  await expect.poll(() => consume('t', dev), { timeout: 30_000 }).toBe('one\ntwo\n');
  await dev.stop('SIGKILL');
  producing.child.stdin.write('\n3\n4\n');
  expect(await producing.exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: Line 4 was not acknowledged/),
  });
});

test('a controller and a broker serve on etcd, log JSON, and stop cleanly', async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const controller = await startController({ etcd: etcd.url });
  const broker = await startBroker({ id: 7, controllers: controller.address });
  const env = { TAILRACE_BROKERS: broker.address };
  await tailrace(['topic', 'create', 't'], { env });
  await tailrace(['produce', 't'], { env, input: 'hello\n' });
  expect(await consume('t', broker)).toBe('hello\n');

  for (const service of [broker, controller]) {
    const { code, stderr } = await service.stop('SIGTERM');
    expect(code).toBe(0);
    for (const line of stderr.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('msg');
  }
});

test('clients of the external listener are given the external admin address', async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const controller = await startController({ etcd: etcd.url, args: ['--advertise', 'localhost'] });
  const port = await freePorts(3);
  const [external, nowhere] = [1, 2].map((next) => `127.0.0.1:${port + next}`);
  const args = ['--external-port', port + 1, '--external-advertise', external, '--external-admin', nowhere];
  const broker = await startBroker({ id: 1, controllers: controller.address, port, args });
  const [inside, outside] = await Promise.all(
    [broker.address, external].map((brokers) => tailrace(['cluster', 'status', '--brokers', brokers])),
  );
  expect(`${inside.stdout}`).toContain(`The active controller is localhost:${controller.port}.`);
  expect(outside).toMatchObject({ code: 1, stderr: expect.stringContaining(`Cannot reach ${nowhere}`) });
});

test('a broker that is still waiting for its controller stops on a signal', async () => {
  const controllers = `127.0.0.1:${await freePorts(1)}`;
  const broker = new TailraceProcess([
    'broker',
    '--id',
    1,
    '--controllers',
    controllers,
    '--port',
    0,
    '--shards',
    1,
    '--data',
    temporaryFolder(),
  ]);
  await broker.printed(new RegExp(controllers));
  expect((await broker.stop()).code).toBe(0);
});

test.runIf(hasStrace)('a failed sync gives exit code 1, even with the log on the failed disk', async () => {
  const cwd = temporaryFolder();
  const failSyncs = `strace -f -qq -o /dev/null -P ${cwd} -P ${cwd}/log -e trace=fsync -e inject=fsync:error=EIO`;
  const under = ['sh', '-c', `exec ${failSyncs} timeout -s KILL 30 "$@" 2>log`, 'sh'];
  const { code } = await tailrace(['dev', '--port', 0, '--admin-port', 0], { cwd, under });
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toMatch(/^error: Syncing .* failed: EIO/);
  expect(code).toBe(1);
});
