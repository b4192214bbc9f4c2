import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('clients without the tls option do not load TLS', async () => {
  const script = `
    const { Admin } = await import('@tailrace/admin');
    const { Consumer } = await import('@tailrace/consumer');
    const { Producer } = await import('@tailrace/producer');
    const brokers = '127.0.0.1:9092';
    for (const client of [new Admin({ brokers }), new Consumer({ brokers, topics: ['t'] }), new Producer({ brokers })])
      await client.close();
    console.log(process.moduleLoadList.filter((name) => /^NativeModule (net|tls)$/.test(name)).join());`;
  const flags = ['--input-type=module', '-e', script];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: import.meta.dirname });
  expect(stdout).toBe('NativeModule net\n');
});
