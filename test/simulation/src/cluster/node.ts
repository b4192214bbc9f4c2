import { Violation } from '@tailrace/checker';
import { messageOf } from '@tailrace/errors';
import type { Machine, SimulatedProcess } from '@tailrace/platform/simulated';
import type { Logger } from 'pino';
import type { World } from '../world.js';

const RESTART_DELAY_MS = 300;

export interface Program {
  /** Settles when the program exits. */
  readonly stopped: Promise<unknown>;
  close(): void;
}

/** A machine with one service on it, which is started again whenever it exits, unless a fault is keeping it down. */
export abstract class Node {
  readonly name: string;
  readonly machine: Machine;
  process: SimulatedProcess | undefined;
  protected readonly world: World;
  readonly #excuses = new Set<RegExp>();
  #program: Program | undefined;
  #holds = 0;

  constructor(world: World, name: string) {
    this.world = world;
    this.name = name;
    this.machine = world.simulation.machine(name);
  }

  protected abstract run(process: SimulatedProcess, logger: Logger): Program;

  /** From now on, exits and logged errors that match are no failure. */
  excuse(pattern: RegExp): void {
    this.#excuses.add(pattern);
  }

  start(): void {
    if (this.process || this.#holds > 0) return;
    const process = this.machine.start();
    this.process = process;
    this.world.note(`${this.name} starts`);
    this.#program = this.run(
      process,
      this.world.logger(this.name, (line) => this.process !== process || this.explains(line)),
    );
    this.#program.stopped.then(
      () => this.#exited(process, undefined),
      (error) => this.#exited(process, error),
    );
  }

  /** Stops the service in one of three ways, and keeps it down until `downtime` has ended. */
  async stop(how: 'kill' | 'power cut' | 'clean stop', downtime: () => Promise<unknown>): Promise<void> {
    const { process } = this;
    this.world.note(`FAULT ${how}: ${this.name}`);
    this.#holds++;
    if (how === 'clean stop') {
      this.#program?.close();
      await process?.killed;
    } else {
      this.process = undefined;
      if (how === 'kill') process?.kill();
      else this.machine.powerCut();
    }
    await downtime();
    this.#holds--;
    this.start();
  }

  #exited(process: SimulatedProcess, error: unknown): void {
    if (this.process !== process) return;
    const reason = error ? `${(error as { code?: string }).code}: ${messageOf(error)}` : 'no error';
    this.world.note(`${this.name} exits with ${reason}`);
    if (error ? !this.explains(reason) : this.#holds === 0) {
      this.world.fail(
        new Violation('unexpected error', `${this.name} exited with ${reason}`, { cause: error }),
      );
    }
    this.process = undefined;
    process.kill();
    this.world.clock.after(RESTART_DELAY_MS, () => this.start());
  }

  protected explains(line: string): boolean {
    return [...this.#excuses, ...this.world.excuses].some((pattern) => pattern.test(line));
  }
}
