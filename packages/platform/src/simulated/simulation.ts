import type { Clock } from '../clock.js';
import { EventLoop } from './event-loop.js';
import { Machine } from './machine.js';
import { SeededRandom } from './random.js';
import { Scheduler } from './scheduler.js';

const DEFAULT_LIMIT_MS = 10 * 60_000;

/**
 * A world of machines in which everything follows from one seed, provided that the code in it uses no real
 * clock, randomness or IO. Time passes only inside `run` and `runFor`.
 *
 *     const simulation = new Simulation(seed);
 *     const machine = simulation.machine('broker-1');
 *     const first = machine.start();
 *     machine.drive.when((call) => call.number === 40, () => machine.powerCut());
 *     await simulation.run(Promise.race([writeRecords(first), first.killed]));
 *     await simulation.run(recover(machine.start()));
 */
export class Simulation {
  /** For the test's own choices and timers. No fault stops this clock. */
  readonly random: SeededRandom;
  readonly clock: Clock;
  readonly #seed: number;
  readonly #scheduler: Scheduler;
  readonly #machines = new Map<string, Machine>();

  /** `onTrace` sees each line that goes into `traceHash`. */
  constructor(seed: number, onTrace?: (line: string) => void) {
    this.#seed = seed;
    this.#scheduler = new Scheduler(onTrace);
    this.random = new SeededRandom(seed);
    this.clock = new EventLoop(this.#scheduler);
  }

  /** Sums up every disk call, stored byte, received byte and crash so far, with their times. */
  get traceHash(): string {
    return this.#scheduler.traceHash;
  }

  /** The machine with this host name, made at first use. */
  machine(name: string): Machine {
    const machine =
      this.#machines.get(name) ?? new Machine(name, `${this.#seed}/${name}`, this.#scheduler, this.#machines);
    this.#machines.set(name, machine);
    return machine;
  }

  /** Runs until the promise settles. Rejects if it cannot, or has not within `limitMs` of simulated time. */
  run<T>(work: Promise<T>, limitMs = DEFAULT_LIMIT_MS): Promise<T> {
    return this.#scheduler.run(work, limitMs);
  }

  runFor(durationMs: number): Promise<void> {
    return this.#scheduler.runFor(durationMs);
  }
}
