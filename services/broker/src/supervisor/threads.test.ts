import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('a prepared thread lets the process end, but not while it loads its addons', async () => {
  const script = `import { prepareThread } from '@tailrace/broker/threads';
    prepareThread();
    process.on('exit', () => console.log(process.report.getReport().sharedObjects.join()));`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    cwd: import.meta.dirname,
  });
  expect(stdout).toContain('koffi.node');
});
