import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from './ports.js';

export interface Etcd {
  /** `http://127.0.0.1:PORT`. */
  readonly url: string;
  /** Kills it and removes its data. */
  close(): Promise<void>;
}

/** A one-member etcd from `PATH`, on loopback and ready to serve. */
export async function startEtcd(): Promise<Etcd> {
  const port = await freePorts(2);
  const url = `http://127.0.0.1:${port}`;
  const peerUrl = `http://127.0.0.1:${port + 1}`;
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-etcd-'));
  const flags = {
    'data-dir': folder,
    'listen-client-urls': url,
    'advertise-client-urls': url,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
  };
  const child = spawn(
    'etcd',
    Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    { stdio: ['ignore', 'ignore', 'pipe'] },
  );
  let log = '';
  child.stderr.on('data', (chunk) => {
    log = `${log}${chunk}`.slice(-4000);
  });
  child.on('error', (error) => {
    log += `${error.message}. Is etcd on PATH?`;
  });
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);

  const close = async () => {
    process.off('exit', kill);
    if (isRunning() && kill()) await once(child, 'exit');
    rmSync(folder, { recursive: true, force: true });
  };
  const deadline = AbortSignal.timeout(30_000);
  while (!(await isHealthy(url, deadline))) {
    if (!isRunning() || deadline.aborted) {
      await close();
      throw new Error(`etcd did not start: ${log}`);
    }
    await sleep(25);
  }
  return { url, close };
}

function isHealthy(url: string, signal: AbortSignal): Promise<boolean> {
  return fetch(`${url}/health`, { signal }).then(
    (response) => response.ok,
    () => false,
  );
}
