import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { machineMs } from './clock.js';

/** Between two chances for the producer to hold the pacer back. */
const RECORDS_PER_STEP = 1024;

export interface Pace {
  readonly recordsPerSecond: number;
  readonly tickMs: number;
  /** Is given the time at which the record was due, by `machineMs`. */
  send(dueMs: number): void;
  /** Resolves when there is room for more. Records stay due at their own times meanwhile. */
  ready?(): Promise<void>;
}

/** Sends by the clock, whatever has been acknowledged. kafka/Pacer.java does the same. */
export class Pacer {
  readonly #metronome: Worker;
  readonly #running: Promise<void>;
  #stopping = false;

  /** Resolves at the time of the first record. */
  static async start(pace: Pace): Promise<Pacer> {
    const metronome = new Worker(new URL('metronome.js', import.meta.url), {
      workerData: pace.tickMs,
      execArgv: [],
    });
    const [startMs] = await once(metronome, 'message');
    return new Pacer(metronome, pace, startMs);
  }

  private constructor(metronome: Worker, pace: Pace, startMs: number) {
    this.#metronome = metronome;
    this.#running = this.#run(pace, startMs);
  }

  /** Records that are overdue are not sent. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#running;
    await this.#metronome.terminate();
  }

  async #run({ recordsPerSecond, send, ready }: Pace, startMs: number): Promise<void> {
    const intervalMs = 1000 / recordsPerSecond;
    let sent = 0;
    while (!this.#stopping) {
      const due = Math.floor((machineMs() - startMs) / intervalMs) + 1;
      const stepEnd = Math.min(due, sent + RECORDS_PER_STEP);
      for (; sent < stepEnd; sent++) send(startMs + sent * intervalMs);
      await ready?.();
      if (sent === due) await once(this.#metronome, 'message');
    }
  }
}
