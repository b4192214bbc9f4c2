import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SeededRandom } from '@tailrace/platform/simulated';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { startBroker, startController, startDev, tailrace, temporaryFolder } from '../support/processes.js';
import { hasStrace } from '../support/strace.js';

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** Lines that compress like a log, among them blank, CRLF and binary ones. */
function logFile(sizeBytes) {
  const random = new SeededRandom(1);
  const lines = [];
  for (let total = 0; total < sizeBytes; total += lines.at(-1).length) {
    const noise = random.bytes(Math.floor(random.fraction() * 30));
    const kinds = [
      `${total} GET /items/${noise.toString('hex')} 200 OK`,
      `${total}\r`,
      '',
      noise.toString('latin1'),
    ];
    lines.push(Buffer.from(`${kinds[lines.length % 7] ?? kinds[0]}\n`, 'latin1'));
  }
  return Buffer.concat(lines);
}

async function succeed(args, input) {
  const { code, stdout, stderr } = await tailrace(args, { input });
  expect(code, stderr).toBe(0);
  return stdout;
}

test('two brokers of two shards on etcd give a file back identical under every codec, after a restart too', async () => {
  const etcd = await startEtcd();
  onTestFinished(() => etcd.close());
  const controller = await startController({ etcd: etcd.url });
  const start = (id, previous = {}) =>
    startBroker({ id, controllers: controller.address, shards: 2, port: previous.port, data: previous.data });
  const brokers = await Promise.all([start(1), start(2)]);
  const client = ['--brokers', brokers[0].address];
  const file = logFile(3e6);
  const codecs = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];

  for (const codec of codecs) {
    await succeed(['topic', 'create', codec, ...client]);
    await succeed(['produce', codec, '--raw', '--compression', codec, ...client], file);
  }
  expect((await brokers[0].stop('SIGTERM')).code).toBe(0);
  await brokers[1].stop('SIGKILL');
  await Promise.all([start(1, brokers[0]), start(2, brokers[1])]);

  // The topics have spread over all four shards, and those serve them with no controller.
  const logsIn = (broker, shard) => readdirSync(join(broker.data, `shard-${shard}`, 'logs')).length;
  expect(brokers.flatMap((broker) => [logsIn(broker, 0), logsIn(broker, 1)]).sort()).toEqual([1, 1, 1, 2]);
  await controller.stop('SIGKILL');
  for (const codec of codecs) {
    expect(digest(await succeed(['consume', codec, '--until-end', ...client]))).toBe(digest(file));
  }
});

test.runIf(hasStrace)('a backlog leaves by sendfile, found through a mapped index', async () => {
  const file = logFile(20e6);
  const first = await startDev();
  const client = ['--brokers', first.address];
  await succeed(['produce', 'log', '--raw', '--compression', 'none', ...client], file);
  await first.stop();

  const trace = join(temporaryFolder(), 'trace');
  const under = ['strace', '--daemonize', '-f', '--seccomp-bpf', '-y', '-e', 'trace=sendfile', '-o', trace];
  const traced = await startDev({ port: first.port, data: first.data, under });
  expect(digest(await succeed(['consume', 'log', '--until-end', ...client]))).toBe(digest(file));
  await succeed(['consume', 'log', '--from', new Date(0).toISOString(), '--max', 1, ...client]);
  const maps = readFileSync(`/proc/${traced.pid}/maps`, 'utf8');
  expect(maps).toMatch(/ r--s .*\/0{20}\.index$/m);
  expect(maps).toMatch(/ r--s .*\/0{20}\.timeindex$/m);
  await traced.stop();

  const sends = readFileSync(trace, 'utf8').matchAll(
    /sendfile\(\d+<(?:socket|TCP)[^,]*, \d+<[^>]*\.log>.* = (\d+)$/gm,
  );
  expect([...sends].reduce((total, [, bytes]) => total + Number(bytes), 0)).toBeGreaterThan(
    file.length * 0.9,
  );
});

test('a broker whose journal is missing says so and does not start', async () => {
  const dev = await startDev();
  await succeed(['produce', 'orders', '--brokers', dev.address], 'paid\n');
  await dev.stop('SIGKILL');
  rmSync(join(dev.data, 'broker-1/shard-0/journal'), { recursive: true });
  const { code, stderr } = await tailrace(['dev', '--data', dev.data, '--port', dev.port, '--admin-port', 0]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/journal file .* is missing/);
});
