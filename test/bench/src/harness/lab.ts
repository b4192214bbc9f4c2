import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '@tailrace/platform';

const STEP_TIMEOUT_MS = 10 * 60_000;
const STOP_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 10;
const KEPT_OUTPUT_CHARS = 8000;

export interface Program {
  readonly name: string;
  readonly command: readonly string[];
  /** SIGTERM for a program that has something to write on its way out. */
  readonly stopSignal?: NodeJS.Signals;
}

export interface Running {
  readonly pid: number;
  readonly child: ChildProcessWithoutNullStreams;
  /** Ends it on purpose, which is no failure of the lab's. */
  stop(signal: NodeJS.Signals): Promise<void>;
}

/**
 * A scratch folder and the processes that work in it. Disposing of it ends them and deletes the folder.
 * When one of them exits by itself, whatever is being waited for fails with that process's last output.
 */
export class Lab implements AsyncDisposable {
  readonly #failure = new AbortController();
  readonly #signal: AbortSignal;
  readonly #stops: (() => Promise<void>)[] = [];

  static async open(parentFolder: string, signal: AbortSignal): Promise<Lab> {
    await mkdir(parentFolder, { recursive: true });
    return new Lab(await mkdtemp(join(parentFolder, 'run-')), signal);
  }

  private constructor(
    readonly folder: string,
    signal: AbortSignal,
  ) {
    this.#signal = AbortSignal.any([signal, this.#failure.signal]);
  }

  /** Starts a program that runs until it is stopped or the lab closes. */
  start(program: Program): Running {
    const { running, ended } = this.#spawn(program);
    let expected = false;
    void ended.then(({ error }) => expected || this.#failure.abort(error));
    const stop = async (signal: NodeJS.Signals) => {
      expected = true;
      running.child.kill(signal);
      await this.wait(`${program.name} to stop`, ended, STOP_TIMEOUT_MS);
    };
    return { ...running, stop };
  }

  /** Runs a program to its end. */
  async run(program: Program): Promise<void> {
    const { code, error } = await this.wait(program.name, this.#spawn(program).ended);
    if (code !== 0) throw error;
  }

  async wait<T>(what: string, promise: Promise<T>, timeoutMs = STEP_TIMEOUT_MS): Promise<T> {
    const giveUp = () => this.#failure.abort(new Error(`Gave up waiting for ${what}.`));
    const timer = setTimeout(giveUp, timeoutMs);
    try {
      return await abortable(promise, this.#signal);
    } finally {
      clearTimeout(timer);
    }
  }

  sleep(seconds: number): Promise<void> {
    return this.wait('a timer', sleep(seconds * 1000, undefined, { signal: this.#signal }));
  }

  until(what: string, holds: () => Promise<boolean>): Promise<void> {
    const poll = async () => {
      while (!(await holds())) await sleep(POLL_INTERVAL_MS, undefined, { signal: this.#signal });
    };
    return this.wait(what, poll());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#stops.map((stop) => stop()));
    await rm(this.folder, { recursive: true, force: true });
  }

  #spawn({ name, command, stopSignal = 'SIGKILL' }: Program) {
    this.#signal.throwIfAborted();
    // A process group of its own leaves Ctrl-C to us; setpriv has the kernel end it should we be killed.
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], { detached: true });
    let output = '';
    const keep = (text: unknown) => {
      output = `${output}${text}`.slice(-KEPT_OUTPUT_CHARS);
    };
    child.stdout.on('data', keep);
    child.stderr.on('data', keep);
    child.stdin.on('error', keep);
    child.on('error', keep);

    const ended = new Promise<{ code: number | null; error: Error }>((resolve) => {
      child.on('close', (code, signal) => {
        resolve({ code, error: new Error(`${name} ended with ${signal ?? `code ${code}`}:\n${output}`) });
      });
    });
    this.#stops.push(async () => {
      child.kill(stopSignal);
      const timer = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
      await ended;
      clearTimeout(timer);
    });
    return { running: { pid: child.pid ?? Number.NaN, child }, ended };
  }
}
