import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePorts } from './ports.js';

export interface Etcd {
  /** `http://127.0.0.1:PORT`, or `https`. */
  readonly url: string;
  readonly peerUrl: string;
  /** Its data directory. */
  readonly data: string;
  /** Kills it and keeps its data. */
  stop(): Promise<void>;
  /** Starts it again on the same ports. */
  start(): Promise<void>;
  /** Restarts it with no data. */
  wipe(): Promise<void>;
  /** Copies its data, during a restart. The function that it gives restarts etcd from that copy. */
  snapshot(): Promise<() => Promise<void>>;
  /** Kills it and removes its data. */
  close(): Promise<void>;
}

/** A one-member etcd from `PATH`, on loopback and ready to serve. `more` is flags: `cert-file` makes it speak TLS. */
export async function startEtcd(more: Record<string, string> = {}): Promise<Etcd> {
  const port = await freePorts(3);
  const url = `${more['cert-file'] ? 'https' : 'http'}://127.0.0.1:${port}`;
  const healthUrl = `http://127.0.0.1:${port + 2}`;
  const peerUrl = `http://127.0.0.1:${port + 1}`;
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-etcd-'));
  const data = join(folder, 'data');
  const flags = {
    ...memberFlags(data, url, peerUrl),
    'initial-cluster': `default=${peerUrl}`,
    'listen-metrics-urls': healthUrl,
    ...more,
  };
  const remove = (path: string) => rmSync(path, { recursive: true, force: true });
  let stop = async () => {};
  const start = async () => {
    ({ stop } = await launch(healthUrl, flags));
  };
  const restart = async (change: () => void) => {
    await stop();
    change();
    await start();
  };
  await start().catch((error) => {
    remove(folder);
    throw error;
  });

  return {
    url,
    peerUrl,
    data,
    start,
    stop: () => stop(),
    wipe: () => restart(() => remove(data)),
    snapshot: async () => {
      const copy = mkdtempSync(join(folder, 'snapshot-'));
      await restart(() => cpSync(data, copy, { recursive: true }));
      return () =>
        restart(() => {
          remove(data);
          cpSync(copy, data, { recursive: true });
        });
    },
    close: async () => {
      await stop();
      remove(folder);
    },
  };
}

/** Three members of one etcd. Each can be sent a signal, and `close` kills them all. */
export async function startEtcdMembers() {
  const port = await freePorts(6);
  const urlAt = (offset: number) => `http://127.0.0.1:${port + offset}`;
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-etcd-'));
  const numbers = [0, 1, 2];
  const members = await Promise.all(
    numbers.map(async (number) => {
      const [url, peerUrl] = [urlAt(number), urlAt(3 + number)];
      const flags = {
        name: `member${number}`,
        ...memberFlags(join(folder, String(number)), url, peerUrl),
        'initial-cluster': numbers.map((each) => `member${each}=${urlAt(3 + each)}`).join(),
      };
      return { url, ...(await launch(url, flags)) };
    }),
  );
  const close = async () => {
    await Promise.all(members.map((member) => member.stop()));
    rmSync(folder, { recursive: true, force: true });
  };
  return { members, close };
}

function memberFlags(data: string, url: string, peerUrl: string): Record<string, string> {
  return {
    'data-dir': data,
    'listen-client-urls': url,
    'advertise-client-urls': url,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
  };
}

/** Resolves once etcd serves. */
async function launch(url: string, flags: Record<string, string>) {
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

  const stop = async () => {
    process.off('exit', kill);
    if (isRunning() && kill()) await once(child, 'exit');
  };
  const deadline = AbortSignal.timeout(30_000);
  while (!(await isHealthy(url, deadline))) {
    if (!isRunning() || deadline.aborted) {
      await stop();
      throw new Error(`etcd did not start: ${log}`);
    }
    await sleep(25);
  }
  return { stop, signal: (name: NodeJS.Signals) => child.kill(name) };
}

function isHealthy(url: string, signal: AbortSignal): Promise<boolean> {
  return fetch(`${url}/health`, { signal }).then(
    (response) => response.ok,
    () => false,
  );
}
