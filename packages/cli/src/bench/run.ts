import type { Consumer } from '@tailrace/consumer';
import type { Clock } from '@tailrace/platform';
import type { Producer } from '@tailrace/producer';

/** What the measurements of one benchmark share. */
export interface BenchRun {
  readonly topic: string;
  readonly producer: Producer;
  readonly consumer: Consumer;
  /** Values to send in turn, all of one size. */
  readonly payloads: readonly Buffer[];
  readonly clock: Clock;
  /** Aborts on a signal or at the first failure. */
  readonly signal: AbortSignal;
  fail(error: unknown): void;
  /** Records that the current measurement has dealt with, counted from 0. */
  done: number;
}
