import { spawnSync } from 'node:child_process';
import { constants, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BLOCK_BYTES } from '@tailrace/platform';
import { type NodeFile, nodeDisk } from '@tailrace/platform/node';
import koffi from 'koffi';
import { describe, expect, test } from 'vitest';
import { nodeCommand, outputOf, testAcrossProcesses } from '../../platform/src/child.fixture.js';
import { createFile, onRealPlatform, pattern, temporaryFolder } from '../../platform/src/contract.fixture.js';
import { describeDiskContract } from '../../platform/src/disk-contract.fixture.js';
import { describeNetworkContract } from '../../platform/src/network-contract.fixture.js';
import { serverPlatform } from './index.js';
import { isCached } from './libc.js';

const platform = serverPlatform();
const { disk } = platform;
const built = new URL('../dist/index.js', import.meta.url);
const prelude = `const platform = (await import('${built}')).serverPlatform();`;
const canTrace = spawnSync('strace', ['-o', '/dev/null', 'true']).status === 0;

/** Runs a script on a file of 3 MB at `path`. Returns what it printed and its calls on that file. */
async function traced(straceOptions: string[], script: string) {
  const folder = await temporaryFolder();
  const [path, log] = [join(folder, 'file'), join(folder, 'trace')];
  writeFileSync(path, pattern(3_072_000));
  const source = `const path = ${JSON.stringify(path)}; ${prelude} ${script}`;
  // The main thread only starts a worker, which is where a shard runs.
  const inWorker = `import { Worker } from 'node:worker_threads';
    new Worker(new URL('data:text/javascript,' + encodeURIComponent(${JSON.stringify(source)})), { execArgv: [] });`;
  const output = await outputOf([
    'strace',
    '-f',
    '-o',
    log,
    '-P',
    path,
    ...straceOptions,
    ...nodeCommand(inWorker),
  ]);
  return { output, calls: readFileSync(log, 'utf8'), path };
}

/** Prints how the sender's socket closed and how many bytes arrived. */
const sendWholeFile = `
  const file = await platform.disk.open(path, 'read');
  const space = Buffer.alloc(65536);
  const closes = [];
  let total = 0;
  const receiver = () => {
    let closed;
    closes.push(new Promise((resolve) => { closed = resolve; }));
    return { space: () => space, received(count) { total += count; }, closed };
  };
  const listener = await platform.network.listen({ host: '127.0.0.1', port: 0 }, (socket) => {
    listener.close();
    socket.send([{ file, position: 0, lengthBytes: 3_072_000 }]);
    socket.end();
    return receiver();
  });
  await platform.network.connect({ host: '127.0.0.1', port: listener.port }, receiver);
  await closes[0];
  const error = (await Promise.all(closes)).find(Boolean);
  console.log(error?.code, total);
  await file.close();`;

test('other systems get the portable platform, and libc is left alone', async () => {
  // Native modules pick their binary by the system's name, so they are loaded before it changes.
  const script = `import koffi from '${import.meta.resolve('koffi')}';
    import { nodePlatform } from '${new URL('../../platform/dist/node/index.js', import.meta.url)}';
    import '${new URL('../../platform/dist/index.js', import.meta.url)}';
    koffi.load = () => console.log('loaded');
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    ${prelude}
    console.log(platform === nodePlatform);`;
  expect(await outputOf(nodeCommand(script))).toBe('true');
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  describeDiskContract(onRealPlatform(platform));
  describeNetworkContract(onRealPlatform(platform));
  testAcrossProcesses(platform, prelude);

  test('a view is a shared, read-only map that ends with its file', async () => {
    const path = join(await temporaryFolder(), 'index');
    const maps = () =>
      readFileSync('/proc/self/maps', 'utf8')
        .split('\n')
        .filter((line) => line.endsWith(path));
    for (let round = 0; round < 50; round++) {
      const file = await createFile(platform, path, Buffer.of(round, 0, 0, 0));
      const view = file.view(1 << 20);
      expect([view.uint32(0), maps()]).toEqual([round, [expect.stringContaining(' r--s ')]]);
      await file.close();
      expect(maps()).toEqual([]);
      expect(() => view.uint32(0)).toThrow('after its file is closed');
    }
  });

  test('aligned memory is aligned', () => {
    for (const sizeBytes of [1, BLOCK_BYTES, 1 << 20]) {
      const memory = disk.allocateAligned(sizeBytes);
      expect([memory.length, koffi.address(memory) % BigInt(BLOCK_BYTES)]).toEqual([sizeBytes, 0n]);
    }
  });

  test('allocating takes real blocks', async () => {
    const file = await disk.open(join(await temporaryFolder(), 'a'), 'write');
    await file.allocate(1 << 20);
    expect(statSync(file.path).blocks * 512).toBeGreaterThanOrEqual(1 << 20);
    await file.close();
  });

  test('a write-through file is synchronous, and warming brings in what it left out of the cache', async (context) => {
    const path = join(await temporaryFolder(), 'a');
    const sizeBytes = 8 << 20;
    const plain = (await disk.open(path, 'write')) as NodeFile;
    const direct = (await disk.open(path, 'write-through')) as NodeFile;
    const [, flags] = readFileSync(`/proc/self/fdinfo/${direct.descriptor}`, 'utf8').match(/flags:\s+(\d+)/);
    expect(Number.parseInt(flags, 8) & constants.O_DSYNC).toBe(constants.O_DSYNC);
    await direct.write([disk.allocateAligned(sizeBytes)], 0);
    const wasCached = isCached(plain, 5, sizeBytes - 5);
    await plain.warm(5, sizeBytes - 5);
    expect(isCached(plain, 5, sizeBytes - 5)).toBe(true);
    await Promise.all([plain.close(), direct.close()]);
    context.skip(wasCached, 'this file system caches everything');
  });

  test('the lock is a flock, and it and the portable lock keep each other out', async () => {
    const folder = await temporaryFolder();
    const native = await disk.lock(folder);
    expect(readFileSync('/proc/locks', 'utf8')).toMatch(new RegExp(`FLOCK.*:${statSync(folder).ino} `));
    await expect(nodeDisk.lock(folder)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
    await native.release();
    const portable = await nodeDisk.lock(folder);
    await expect(disk.lock(folder)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
    await portable.release();
    await (await disk.lock(folder)).release();
  });
});

describe.runIf(canTrace)('under strace, in a worker thread', () => {
  test('a range leaves by sendfile, and is not read', async () => {
    const { output, calls } = await traced([], sendWholeFile);
    const bytesBy = (call: string) =>
      [...calls.matchAll(new RegExp(`${call}.* = (\\d+)$`, 'gm'))].reduce(
        (sum, [, count]) => sum + Number(count),
        0,
      );
    expect(output).toBe('undefined 3072000');
    expect(bytesBy('sendfile') + bytesBy('pread')).toBe(3_072_000);
    // One byte is read each time the socket is full.
    expect(bytesBy('pread')).toBeLessThan(1000);
  });

  test('a range is copied where the file system refuses sendfile', async () => {
    const { output } = await traced(['-e', 'inject=sendfile:error=EINVAL'], sendWholeFile);
    expect(output).toBe('undefined 3072000');
  });

  test('EPIPE while sending is CONNECTION_LOST', async () => {
    const { output } = await traced(['-e', 'inject=sendfile:error=EPIPE'], sendWholeFile);
    expect(output).toBe('CONNECTION_LOST 0');
  });

  test('EIO while sending is DISK_FAILED', async () => {
    const { output } = await traced(['-e', 'inject=sendfile,pread64:error=EIO'], sendWholeFile);
    expect(output).toBe('DISK_FAILED 0');
  });

  test('warming skips a cached range, and reports EIO from one that is not', async () => {
    const { output } = await traced(
      ['-e', 'inject=sendfile:error=EIO'],
      `const file = await platform.disk.open(path, 'read');
       const warm = (lengthBytes) => file.warm(0, lengthBytes).then(() => 'warm', (error) => error.code);
       console.log(await warm(3_000_000), await warm(4_000_000));`,
    );
    expect(output).toBe('warm EIO');
  });

  test('zeros are written where there is no fallocate, and a full disk is reported', async () => {
    const allocate = `const file = await platform.disk.open(path, 'write-through');
      console.log(await file.allocate(5 << 20).then(() => file.size(), (error) => error.code));`;
    const { output, path } = await traced(['-e', 'inject=fallocate:error=EOPNOTSUPP'], allocate);
    expect(output).toBe(String(5 << 20));
    expect(readFileSync(path).equals(Buffer.concat([pattern(3_072_000)], 5 << 20))).toBe(true);
    expect((await traced(['-e', 'inject=fallocate:error=ENOSPC'], allocate)).output).toBe('ENOSPC');
  });

  test('write-through does without O_DIRECT where it is refused', async () => {
    const { calls } = await traced(
      ['-E', 'UV_THREADPOOL_SIZE=1', '-e', 'inject=openat:error=EINVAL:when=1'],
      `await platform.disk.open(path, 'write-through');`,
    );
    expect(calls.match(/O_RDWR[\w|]*/g)).toEqual([
      'O_RDWR|O_DSYNC|O_DIRECT|O_CLOEXEC',
      'O_RDWR|O_DSYNC|O_CLOEXEC',
    ]);
  });
});
