import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { end, isRunning, start } from '@tailrace/hosts';

/** The compose file's grace period. */
const STOP_WITHIN_MS = 60_000;

export interface ServiceOptions {
  readonly name: string;
  readonly command: readonly string[];
  readonly logFile: string;
  /** What it logs once it serves. */
  readonly readyLine: string;
  /** Called when it ends, or fails to, in a way that no fault explains. */
  readonly onFailure: (error: Error) => void;
}

/** One program, over all its runs. */
export class Service {
  readonly #options: ServiceOptions;
  readonly #endedOnPurpose = new WeakSet<ChildProcess>();
  #child: ChildProcess | undefined;
  /** Where this run's log begins. */
  #logPosition = 0;

  constructor(options: ServiceOptions) {
    this.#options = options;
  }

  start(): void {
    const { command, logFile } = this.#options;
    const log = openSync(logFile, 'a');
    this.#logPosition = statSync(logFile).size;
    const child = start(command, { stdio: ['ignore', log, log] });
    closeSync(log);
    child.on('exit', (code, signal) => {
      if (!this.#endedOnPurpose.has(child)) this.#fail(`ended by itself, with ${code ?? signal}`);
    });
    this.#child = child;
  }

  async ready(signal: AbortSignal): Promise<void> {
    while (!this.#hasServed()) await sleep(100, undefined, { signal });
  }

  signal(name: 'SIGSTOP' | 'SIGCONT'): void {
    this.#child?.kill(name);
  }

  async kill(): Promise<void> {
    if (!this.#child) return;
    this.#endedOnPurpose.add(this.#child);
    await end(this.#child);
  }

  async stop(): Promise<void> {
    const child = this.#child;
    if (!child || !isRunning(child)) return;
    // Early in its start, a program has no handler for the signal yet.
    const mayDieOfIt = !this.#hasServed();
    this.#endedOnPurpose.add(child);
    const overdue = setTimeout(() => this.#fail(`did not stop in ${STOP_WITHIN_MS} ms`), STOP_WITHIN_MS);
    await end(child, 'SIGTERM');
    clearTimeout(overdue);
    if (child.exitCode === 0 || (mayDieOfIt && child.signalCode === 'SIGTERM')) return;
    this.#fail(`answered SIGTERM by ending with ${child.exitCode ?? child.signalCode}`);
  }

  #hasServed(): boolean {
    return this.#log().includes(this.#options.readyLine);
  }

  #log(): string {
    return readFileSync(this.#options.logFile).toString('utf8', this.#logPosition);
  }

  #fail(what: string): void {
    const { name, onFailure } = this.#options;
    onFailure(new Error(`${name} ${what}. Its log ends:\n${this.#log().slice(-3000)}`));
  }
}
