import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from './contract.fixture.js';
import type { Platform } from './platform.js';

/** The command line of a Node process that runs a module given as text. */
export function nodeCommand(source: string) {
  return [process.execPath, '--input-type=module', '--eval', source];
}

/** Resolves with what it printed, once it has exited by itself. */
export async function outputOf([command, ...args]: string[]) {
  const { stdout } = await promisify(execFile)(command, args, { timeout: 30_000 });
  return stdout.trim();
}

/** Tests that need a second process. `prelude` is source that declares the same `platform` there. */
export function testAcrossProcesses({ disk }: Platform, prelude: string) {
  test('a lock keeps out another process until its holder is killed', async () => {
    const folder = await temporaryFolder();
    const [command, ...args] = nodeCommand(`${prelude}
      await platform.disk.lock(${JSON.stringify(folder)});
      gc();
      setTimeout(() => console.log('locked'), 10);
      process.stdin.resume();`);
    const holder = spawn(command, ['--expose-gc', ...args]);
    onTestFinished(() => void holder.kill('SIGKILL'));
    await once(holder.stdout, 'data');
    await expect(disk.lock(folder)).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    await (await disk.lock(folder)).release();
  });

  test('a lock, a background timer and a released socket let the process exit', async () => {
    const script = `${prelude}
      const { disk, clock, network } = platform;
      await disk.lock(${JSON.stringify(await temporaryFolder())});
      clock.after(2 ** 40, () => console.log('too early'), { background: true });
      const attach = (socket) => {
        socket.holdProcess(false);
        return { space: () => Buffer.alloc(8), received() {}, closed: () => console.log('closed') };
      };
      const listener = await network.listen({ host: '127.0.0.1', port: 0 }, (socket) => {
        listener.close();
        return attach(socket);
      });
      await network.connect({ host: '127.0.0.1', port: listener.port }, attach);
      clock.after(20, () => console.log('done'));`;
    expect(await outputOf(nodeCommand(script))).toBe('done');
  });

  test.skipIf(process.platform === 'win32')('a write that is cut short fails', async () => {
    const script = `${prelude}
      const file = await platform.disk.open(${JSON.stringify(`${await temporaryFolder()}/a`)}, 'write');
      const outcome = await file.write([Buffer.alloc(100), Buffer.alloc(100_000)], 0).catch((error) => error.code);
      console.log(outcome, (await file.size()) > 100);`;
    const withSizeLimit = ['sh', '-c', 'ulimit -f 8 && exec "$@"', 'sh'];
    expect(await outputOf([...withSizeLimit, ...nodeCommand(script)])).toBe('EFBIG true');
  });
}
