import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { startCluster } from '@tailrace/embedded';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { runProgram } from '../support/programs.js';

let folder = '';

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'tailrace-test-'));
  vi.stubEnv('TMPDIR', folder);
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true, force: true });
});

/** Runs an application to its end. */
function run(body) {
  const script = `
    import { readdirSync } from 'node:fs';
    import { createRequire } from 'node:module';
    import { Admin } from '@tailrace/admin';
    import { startCluster } from '@tailrace/embedded';
    import { Producer } from '@tailrace/producer';
    ${body}`;
  return runProgram(script, { timeout: 50_000 }).catch((error) => error);
}

test('a start loads no gRPC, etcd or codec', async () => {
  const { stdout } = await run(`
    const cluster = await startCluster({ topics: ['t'] });
    const loaded = Object.keys(createRequire(import.meta.url).cache);
    console.log(loaded.filter((path) => /grpc|protobufjs|etcd3|snappy|lz4|zstd/.test(path)));
    await cluster.close();`);
  expect(stdout).toBe('[]\n');
});

test.runIf(process.platform === 'linux')(
  'many clusters at once leave no thread, descriptor or folder',
  async () => {
    const { stdout, stderr } = await run(`
    async function use() {
      const cluster = await startCluster({ topics: ['t'] });
      const [producer, admin] = [new Producer({ brokers: cluster.brokers }), new Admin({ brokers: cluster.brokers })];
      const { offset } = await producer.send({ topic: 't', value: 'a' });
      await admin.listTopics();
      await Promise.all([producer.close(), admin.close()]);
      await cluster.close();
      return offset;
    }
    const held = () => ['task', 'fd'].map((name) => readdirSync('/proc/self/' + name).length);
    await use();
    const before = held();
    const offsets = await Promise.all(Array.from({ length: 12 }, use));
    await startCluster({ topics: ['not a name'] }).catch(() => {});
    process.on('exit', () => console.log(JSON.stringify({ offsets, before, after: held() })));`);
    expect(stderr).toBe('');
    const { offsets, before, after } = JSON.parse(stdout);
    expect(offsets).toEqual(Array(12).fill(0));
    expect(after[0]).toBeLessThanOrEqual(before[0]);
    expect(after[1]).toBeLessThanOrEqual(before[1]);
    expect(readdirSync(folder)).toEqual([]);
  },
);

test.each([
  { ending: 'process.exit(3)', code: 3 },
  { ending: 'throw new Error()', code: 1 },
])('$ending amid writes ends the process and removes the folder', async ({ ending, code }) => {
  const result = await run(`
    const { brokers } = await startCluster({ topics: [{ name: 't', partitions: 8 }] });
    const producer = new Producer({ brokers });
    await Promise.race(Array.from({ length: 200 }, () => producer.send({ topic: 't', value: Buffer.alloc(100_000) })));
    ${ending};`);
  expect(result).toMatchObject({ code, signal: null });
  expect(readdirSync(folder)).toEqual([]);
});

test("a killed process's folder is swept by the next start, unless a cluster holds it", async () => {
  await run(`await startCluster(); process.kill(process.pid, 'SIGKILL');`);
  const [orphan] = readdirSync(folder);
  // What a cluster in another container looks like: in use, under the id of no process here.
  const inUse = orphan.replace(/\w+$/, '0'.repeat(32));
  await using _holder = await startCluster({
    dataDirectory: join(folder, inUse),
    storage: SMALL_STORAGE_LIMITS,
  });
  await (await startCluster()).close();
  expect(readdirSync(folder)).toEqual([inUse]);
});
