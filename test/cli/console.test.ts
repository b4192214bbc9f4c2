import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDev, TailraceProcess, tailrace, temporaryFolder } from '../support/processes.js';

const consoleOf = async (dev) => (await dev.printed(/Console {2}(\S+)\n/))[1];
const clusterIdAt = async (url) => (await (await fetch(`${url}/api/cluster`)).json()).id;

async function startConsole(...args) {
  const served = new TailraceProcess(['console', '--port', 0, ...args]);
  const [, url] = await served.printed(/"url":"([^"]+)".*console ready/);
  return Object.assign(served, { url, port: new URL(url).port });
}

test('each dev serves a console of its own, and so does the console command', async () => {
  const [first, second] = await Promise.all([startDev(), startDev()]);
  const [firstUrl, secondUrl] = await Promise.all([first, second].map(consoleOf));
  const served = await startConsole('--brokers', first.address);
  expect(await clusterIdAt(served.url)).toBe(await clusterIdAt(firstUrl));
  expect(await clusterIdAt(secondUrl)).not.toBe(await clusterIdAt(firstUrl));

  const taken = ['--port', 0, '--admin-port', 0, '--data', temporaryFolder(), '--console-port', served.port];
  expect(await tailrace(['dev', ...taken])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/in use.*--console-port/),
  });

  const health = async () => (await tailrace(['health', 'console', '--port', served.port])).code;
  expect(await health()).toBe(0);
  expect([(await served.stop()).code, (await first.stop()).code]).toEqual([0, 0]);
  expect(await health()).toBe(1);
});

test('beyond loopback the console needs a certificate, with which it speaks HTTPS', async () => {
  const folder = join(temporaryFolder(), 'secrets');
  await tailrace(['security', 'init', folder]);
  const trust = ['--tls-ca', join(folder, 'console/ca.crt')];
  expect(await tailrace(['console', '--host', '0.0.0.0', '--port', 0, ...trust])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/security init.*--insecure/s),
  });

  const pair = join(folder, 'console/console');
  const served = await startConsole(...trust, '--tls-cert', `${pair}.crt`, '--tls-key', `${pair}.key`);
  expect(served.url).toMatch(/^https:/);
  expect((await tailrace(['health', 'console', '--port', served.port, ...trust])).code).toBe(0);
});
