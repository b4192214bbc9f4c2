import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { freePorts } from './ports.js';

export const LAUNCHER = fileURLToPath(new URL('../../packages/cli/bin/tailrace.cjs', import.meta.url));

export interface SpawnOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** A command that runs Node for us, such as `['strace', '-f']`. `pid` is then that command's. */
  under?: string[];
}

export interface Outcome {
  /** Null when a signal ended the process. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

const running = new Set<TailraceProcess>();

/** `tailrace` as a real child process. It is killed when the test that started it ends. */
export class TailraceProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Outcome>;
  readonly #stdout: Buffer[] = [];
  #stderr = '';

  constructor(args: (string | number)[], { cwd, env, under = [] }: SpawnOptions = {}) {
    const [command = '', ...rest] = [...under, process.execPath, LAUNCHER, ...args.map(String)];
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TAILRACE_'));
    this.child = spawn(command, rest, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
    this.child.stdout.on('data', (chunk) => this.#stdout.push(chunk));
    this.child.stderr.setEncoding('utf8').on('data', (text) => {
      this.#stderr += text;
    });
    // A command that refuses its input stops reading it.
    this.child.stdin.on('error', () => {});
    this.exited = once(this.child, 'close').then(([code]) => {
      running.delete(this);
      return { code, stdout: this.stdout, stderr: this.#stderr };
    });
    running.add(this);
    onTestFinished(async () => void (await this.stop('SIGKILL')));
  }

  get pid(): number {
    return this.child.pid as number;
  }

  get stdout(): Buffer {
    return Buffer.concat(this.#stdout);
  }

  get stderr(): string {
    return this.#stderr;
  }

  /** Waits until the stream matches, and fails if the process ends first. */
  async printed(pattern: RegExp, stream: 'stdout' | 'stderr' = 'stderr'): Promise<RegExpExecArray> {
    for (let ended = false; ; ) {
      const match = pattern.exec(this[stream].toString());
      if (match) return match;
      if (ended) throw new Error(`tailrace ended without printing ${pattern}:\n${this.#stderr}`);
      ended = await Promise.race([
        once(this.child[stream], 'data').then(() => false),
        this.exited.then(() => true),
      ]);
    }
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Outcome> {
    this.child.kill(signal);
    return this.exited;
  }
}

/** Runs a command to its end. */
export function tailrace(
  args: (string | number)[],
  { input, ...options }: SpawnOptions & { input?: string | Buffer } = {},
): Promise<Outcome> {
  const command = new TailraceProcess(args, options);
  command.child.stdin.end(input);
  return command.exited;
}

/** An empty folder that is removed when the test ends, once the test's processes have. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tailrace-test-'));
  onTestFinished(async () => {
    await Promise.all([...running].map((each) => each.stop('SIGKILL')));
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

interface ServiceOptions extends SpawnOptions {
  /** Free by default. To restart a service, pass the `port` and `data` that it had. */
  port?: number;
  /** More flags. */
  args?: (string | number)[];
}

async function startService(args: (string | number)[], port: number, ready: RegExp, options: ServiceOptions) {
  const service = new TailraceProcess([...args, '--port', port, ...(options.args ?? [])], options);
  await service.printed(ready);
  return Object.assign(service, { port, address: `127.0.0.1:${port}` });
}

/** `tailrace dev`, serving. */
export async function startDev(options: ServiceOptions & { data?: string; size?: number } = {}) {
  const { data = temporaryFolder(), size = 1, port = await freePorts(size) } = options;
  const args = ['dev', '--data', data, '--size', size, '--admin-port', 0];
  return Object.assign(await startService(args, port, /Tailrace is ready/, options), { data });
}

/** `tailrace controller`, serving. `etcd` is a URL. Topics have one replica unless `defaultReplicas` is given. */
export async function startController(options: ServiceOptions & { etcd: string; defaultReplicas?: number }) {
  const { etcd, defaultReplicas = 1, port = await freePorts(1) } = options;
  const args = ['controller', '--etcd', etcd, '--default-replicas', defaultReplicas];
  return startService(args, port, /"controller ready"/, options);
}

/** `tailrace broker`, registered and serving. `controllers` is a `host:port`. */
export async function startBroker(
  options: ServiceOptions & { id: number; controllers: string; data?: string; shards?: number },
) {
  const { id, controllers, data = temporaryFolder(), shards = 1, port = await freePorts(shards) } = options;
  const args = ['broker', '--id', id, '--controllers', controllers, '--data', data, '--shards', shards];
  return Object.assign(await startService(args, port, /"broker ready"/, options), { data });
}
