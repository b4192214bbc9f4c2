import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { compile, ROOT, sh } from './shell.fixture.js';

const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
const scratch = mkdtempSync(join(tmpdir(), 'tailrace-clients-'));
let cluster: Cluster;

beforeAll(async () => {
  await sh(ROOT, `npm run pack:clients -- '${scratch}'`);
  cluster = await startCluster({
    topics: ['orders', 'copies', 'consumer.mjs', 'consumer.cjs', 'producer.mjs', 'producer.cjs'],
  });
  for (const compression of CODECS) {
    await using producer = new Producer({ brokers: cluster.brokers, compression });
    const value = compression.padEnd(10_000);
    for (const topic of ['consumer.mjs', 'consumer.cjs']) await producer.send({ topic, value });
  }
});
afterAll(async () => {
  await cluster?.close();
  rmSync(scratch, { recursive: true, force: true });
});

async function install(app, clients) {
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{}');
  const tarballs = clients.map((client) => `../tailrace-${client}-*.tgz`);
  await sh(app, `npm install --prefer-offline --no-audit ${tarballs.join(' ')}`);
}

/** The file's name also names its topic. */
const run = async (app, file) => JSON.parse(await sh(app, `node ${file} ${cluster.brokers[0]} ${file}`));

describe.each([
  { client: 'producer', result: { offsets: [0, 1, 2, 3, 4], error: 'UNKNOWN_PARTITION' } },
  { client: 'consumer', result: CODECS },
  { client: 'admin', result: { partitions: 3, error: 'INVALID_ARGUMENT' } },
])('@tailrace/$client, installed alone', ({ client, result }) => {
  const app = join(scratch, client);
  const installed = join(app, 'node_modules/@tailrace', client);
  beforeAll(() => install(app, [client]));

  test('brings no server code and no install script', () => {
    const packages = Object.entries(
      JSON.parse(readFileSync(join(app, 'package-lock.json'), 'utf8')).packages,
    );
    expect(packages.filter(([, { hasInstallScript }]) => hasInstallScript)).toEqual([]);
    const paths = packages.map(([path]) => path);
    expect(paths).toContain('node_modules/snappy');
    expect(paths.filter((path) => /koffi|etcd3|grpc|pino|commander|x509/.test(path))).toEqual([]);

    // The bundler heads each file's code with its path.
    const sources = readdirSync(installed, { recursive: true })
      .filter((file) => file.endsWith('.js'))
      .flatMap((file) => readFileSync(join(installed, file), 'utf8').match(/(?<=^\/\/ )\S+\.js$/gm) ?? []);
    expect(sources).toContain(`packages/${client}/dist/${client}.js`);
    const server = /^services\/|\/(storage|linux|kafka-protocol|simulated)\/|grpc\/server/;
    expect(sources.filter((path) => server.test(path))).toEqual([]);
  });

  test('a program compiles strictly, and runs by import and by require', async () => {
    const files = [`${client}.mts`, `${client}.cts`];
    for (const file of files) copyFileSync(join(ROOT, `test/package/clients/${client}.ts`), join(app, file));
    await compile(app, 'preserve --moduleResolution bundler --noEmit', files.join(' '));
    await compile(app, 'nodenext', files.join(' '));
    expect(await run(app, `${client}.mjs`)).toEqual(result);
    expect(await run(app, `${client}.cjs`)).toEqual(result);
  });

  test("its README's example compiles and runs", async () => {
    const [, example] = readFileSync(join(installed, 'README.md'), 'utf8').match(/```ts\n(.*?)```/s);
    writeFileSync(join(app, 'readme.mts'), example.replace('127.0.0.1:9092', cluster.brokers[0]));
    await compile(app, 'nodenext', 'readme.mts');
    await expect(sh(app, 'node readme.mjs')).resolves.toBeTypeOf('string');
  });
});

test('installed together, they share transactions, serdes and error classes', async () => {
  const app = join(scratch, 'together');
  await install(app, ['producer', 'consumer', 'admin']);
  copyFileSync(join(ROOT, 'test/package/clients/together.mts'), join(app, 'together.mts'));
  await compile(app, 'nodenext', 'together.mts');
  expect(await run(app, 'together.mjs')).toEqual({
    doubled: [2, 4],
    lag: 0,
    classes: [['TailraceError'], ['TailraceError', 'SendError']],
  });
});
