import { createHash } from 'node:crypto';
import { InvariantViolation } from '@tailrace/errors';
import TinyQueue from 'tinyqueue';
import type { Timer } from '../clock.js';
import { nodeClock } from '../node/clock.js';

interface Event {
  readonly atMs: number;
  readonly order: number;
  /** Undefined once cancelled. */
  action: (() => void) | undefined;
}

/** The real event loop gets a turn this often, so that a test's own timeout can fire. */
const EVENTS_PER_TURN = 4096;

/** Virtual time. One event runs at a time, and every promise that it settles runs on before the next. */
export class Scheduler {
  readonly #events = new TinyQueue<Event>([], (a, b) => a.atMs - b.atMs || a.order - b.order);
  readonly #hash = createHash('sha1');
  readonly #onTrace: ((line: string) => void) | undefined;
  #elapsedMs = 0;
  #scheduled = 0;
  #running = false;
  #misuse: Error | undefined;

  constructor(onTrace: ((line: string) => void) | undefined) {
    this.#onTrace = onTrace;
  }

  get elapsedMs(): number {
    return this.#elapsedMs;
  }

  get traceHash(): string {
    return this.#hash.copy().digest('hex');
  }

  /** Events at the same moment run in the order of these calls. */
  at(atMs: number, action: () => void): Timer {
    const event: Event = { atMs, order: this.#scheduled++, action };
    this.#events.push(event);
    return {
      cancel() {
        event.action = undefined;
      },
    };
  }

  after(delayMs: number, action: () => void): Timer {
    return this.at(this.#elapsedMs + delayMs, action);
  }

  trace(text: string): void {
    const line = `${Math.round(this.#elapsedMs * 1000)}us ${text}`;
    this.#hash.update(line);
    this.#onTrace?.(line);
  }

  /** Throws, and fails the run too, in case the code under test takes the error for a fault and handles it. */
  misuse(problem: string): never {
    const error = new InvariantViolation(`The platform was misused: ${problem}.`);
    this.#misuse ??= error;
    throw error;
  }

  async run<T>(work: Promise<T>, limitMs: number): Promise<T> {
    let settled = false;
    const settle = () => {
      settled = true;
    };
    work.then(settle, settle);
    await this.#runEvents(this.#elapsedMs + limitMs, () => settled);
    if (settled) return work;
    throw new Error(
      this.#nextEvent()
        ? `Stuck: the promise has not settled after ${limitMs} ms of simulated time, though timers still run.`
        : `Deadlock at ${this.#elapsedMs.toFixed(3)} ms: the promise has not settled and no event is left. It waits ` +
            'for a killed or paused process, a partition, real IO, or something that nobody will do.',
    );
  }

  async runFor(durationMs: number): Promise<void> {
    const endMs = this.#elapsedMs + durationMs;
    await this.#runEvents(endMs, () => false);
    this.#elapsedMs = endMs;
  }

  async #runEvents(endMs: number, finished: () => boolean): Promise<void> {
    if (this.#running) this.misuse('the simulation is already running');
    this.#running = true;
    try {
      // From a promise's continuation, the next tick comes when no other continuation is left.
      await undefined;
      for (let count = 1; ; count++) {
        await new Promise<void>((resolve) =>
          (count % EVENTS_PER_TURN === 0 ? nodeClock.defer : process.nextTick)(resolve),
        );
        if (this.#misuse) throw this.#misuse;
        const event = this.#nextEvent();
        if (finished() || !event || event.atMs > endMs) return;
        this.#events.pop();
        this.#elapsedMs = event.atMs;
        event.action?.();
      }
    } finally {
      this.#running = false;
    }
  }

  #nextEvent(): Event | undefined {
    while (this.#events.length > 0 && !this.#events.peek()?.action) this.#events.pop();
    return this.#events.peek();
  }
}
