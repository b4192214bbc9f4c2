import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { Lab } from './lab.js';

const never = new Promise(() => {});

function script(source) {
  return { name: 'The script', command: [process.execPath, '-e', source] };
}

describe.runIf(process.platform === 'linux')('a lab', () => {
  test('ends its processes and deletes its folder after an interruption', async () => {
    const interruption = new AbortController();
    const lab = await Lab.open(tmpdir(), interruption.signal);
    const { child } = lab.start(script('console.log("up"); setInterval(() => {}, 1000)'));
    await once(child.stdout, 'data');

    const waiting = lab.wait('nothing', never);
    interruption.abort(new Error('interrupted'));
    await expect(waiting).rejects.toThrow('interrupted');
    await lab[Symbol.asyncDispose]();

    expect(child.signalCode).toBe('SIGKILL');
    expect(existsSync(lab.folder)).toBe(false);
  });

  test('goes on after a process is stopped on purpose', async ({ signal, onTestFinished }) => {
    const lab = await Lab.open(tmpdir(), signal);
    onTestFinished(() => lab[Symbol.asyncDispose]());
    const { child, stop } = lab.start(script('setInterval(() => {}, 1000)'));
    await stop('SIGKILL');
    expect(child.signalCode).toBe('SIGKILL');
    await expect(lab.sleep(0)).resolves.toBeUndefined();
  });

  test('fails a wait with the output of a process that died', async ({ signal, onTestFinished }) => {
    const lab = await Lab.open(tmpdir(), signal);
    onTestFinished(() => lab[Symbol.asyncDispose]());
    lab.start(script('console.error("out of disk"); process.exit(3)'));
    await expect(lab.wait('nothing', never)).rejects.toThrow('The script ended with code 3:\nout of disk');
  });
});
