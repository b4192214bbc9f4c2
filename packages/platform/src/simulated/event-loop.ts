import type { Clock, Timer } from '../clock.js';
import { Queue } from '../queue.js';
import type { Scheduler } from './scheduler.js';

const START_OF_TIME = Date.UTC(2030, 0, 1);
/** A turn takes some time, so that code which defers again and again still sees the clock move. */
const TURN_MS = 0.001;

/** The only way into one simulated process. Nothing passes while it is paused or after it is killed. */
export class EventLoop implements Clock {
  readonly #scheduler: Scheduler;
  readonly #waiting = new Queue<() => void>();
  readonly #onKill = new Set<() => void>();
  #state: 'running' | 'paused' | 'killed' = 'running';

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  get killed(): boolean {
    return this.#state === 'killed';
  }

  now(): number {
    return START_OF_TIME + Math.floor(this.#scheduler.elapsedMs);
  }

  monotonic(): number {
    return this.#scheduler.elapsedMs;
  }

  after(delayMs: number, callback: () => void): Timer {
    // A timer that came due during a pause can still be cancelled.
    let cancelled = false;
    const fire = () => cancelled || callback();
    const timer = this.#scheduler.after(Math.max(delayMs, 1), () => this.enter(fire));
    return {
      cancel() {
        cancelled = true;
        timer.cancel();
      },
    };
  }

  defer(callback: () => void): void {
    this.#scheduler.after(TURN_MS, () => this.enter(callback));
  }

  /** Runs the callback as part of the current event, or when the process can. */
  enter(callback: () => void): void {
    if (this.killed) return;
    if (this.#state === 'running' && this.#waiting.length === 0) callback();
    else this.#waiting.push(callback);
  }

  /** What the operating system does when the process dies. Returns a function that withdraws it. */
  onKill(cleanUp: () => void): () => void {
    this.#onKill.add(cleanUp);
    return () => this.#onKill.delete(cleanUp);
  }

  pause(): void {
    if (this.#state === 'running') this.#state = 'paused';
  }

  resume(): void {
    if (this.#state !== 'paused') return;
    this.#state = 'running';
    this.#catchUp();
  }

  kill(): void {
    if (this.killed) return;
    this.#state = 'killed';
    this.#waiting.drain();
    for (const cleanUp of this.#onKill) cleanUp();
  }

  #catchUp(): void {
    this.#scheduler.after(0, () => {
      const callback = this.#state === 'running' ? this.#waiting.shift() : undefined;
      if (!callback) return;
      this.#catchUp();
      callback();
    });
  }
}

/** What a killed process gets from every call. A new one each time, so that its waiters can be collected. */
export function never<T>(): Promise<T> {
  return new Promise(() => {});
}
