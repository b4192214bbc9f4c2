import { setMaxListeners } from 'node:events';
import { Violation } from '@tailrace/checker';
import { type Clock, deferred, sleep } from '@tailrace/platform';
import { type SeededRandom, Simulation } from '@tailrace/platform/simulated';
import pino, { type Logger } from 'pino';
import { makePlan, type Plan } from './plan.js';

export interface Output {
  /** Gets each fault, change of a partition and line that a service logs. */
  readonly log?: ((line: string) => void) | undefined;
  /** Gets each disk call and packet. */
  readonly trace?: ((line: string) => void) | undefined;
}

/** What every part of one run shares: its time, its dice, its log and its verdict. */
export class World {
  readonly simulation: Simulation;
  readonly random: SeededRandom;
  readonly clock: Clock;
  readonly plan: Plan;
  /** Exits and logged errors that match are no failure, on any machine. */
  readonly excuses = new Set<RegExp>();
  readonly #log: Output['log'];
  readonly #failure = deferred<never>();
  readonly #healing = new AbortController();

  constructor(seed: number, { log, trace }: Output) {
    this.simulation = new Simulation(seed, trace);
    this.random = this.simulation.random;
    this.clock = this.simulation.clock;
    this.plan = makePlan(seed, this.random);
    this.#log = log;
    setMaxListeners(0, this.#healing.signal);
    this.note(`plan ${JSON.stringify(this.plan)}`);
  }

  get failure(): Promise<never> {
    return this.#failure.promise;
  }

  get healed(): boolean {
    return this.#healing.signal.aborted;
  }

  readonly fail = (error: unknown): void => this.#failure.reject(error);

  /** Ends every fault that is being held. */
  heal(): void {
    this.note('healing');
    this.#healing.abort();
  }

  note(text: string): void {
    this.#log?.(`${this.clock.monotonic().toFixed(1).padStart(9)} ${text}`);
  }

  /** Whether the next call to a controller or the store is to go wrong. */
  flakes(): boolean {
    return !this.healed && this.random.chance(this.plan.flakiness);
  }

  sleep(delayMs: number): Promise<void> {
    return sleep(this.clock, delayMs);
  }

  /** Waits while a fault lasts, which is until the healing at the latest. */
  hold(delayMs: number): Promise<void> {
    return sleep(this.clock, delayMs, this.#healing.signal).catch(() => {});
  }

  pick<T>(choices: readonly T[]): T {
    return this.random.pick(choices);
  }

  /** A logger for one process. An error in it fails the run unless the faults explain it. */
  logger(name: string, explains: (line: string) => boolean): Logger {
    const write = (json: string) => {
      const { level, msg, ...fields } = JSON.parse(json);
      const line = `${msg} ${JSON.stringify(fields)}`;
      this.note(`${name} ${pino.levels.labels[level]}: ${line}`);
      if (level >= (pino.levels.values.error as number) && !explains(line)) {
        this.fail(new Violation('unexpected error', `${name} logged: ${line}`));
      }
    };
    return pino({ level: this.#log ? 'debug' : 'error', base: null, timestamp: false }, { write });
  }
}
