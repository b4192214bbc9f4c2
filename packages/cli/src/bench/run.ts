import type { Consumer } from '@tailrace/consumer';
import type { Clock } from '@tailrace/platform';
import type { Producer } from '@tailrace/producer';

/** What the phases of one benchmark share. */
export interface BenchRun {
  /** Tells this run's records from those of other writers. */
  readonly name: string;
  readonly topic: string;
  readonly producer: Producer;
  /** It starts where the topic ended before the run. */
  readonly consumer: Consumer;
  readonly recordBytes: number;
  /** Values to send in turn. */
  readonly payloads: readonly Buffer[];
  readonly clock: Clock;
  /** Aborts on a signal or at the first failure. */
  readonly signal: AbortSignal;
  fail(error: unknown): void;
}

/** One measurement, which can be looked at while it runs and after it was cut short. */
export interface Phase<Result> {
  readonly title: string;
  /** Those dealt with so far. */
  readonly records: number;
  /** How far it has come, from 0 to 1. */
  readonly fraction: number;
  measure(): Promise<void>;
  /** What to show beside the current rate. */
  detail(recordsPerSecond: number): string;
  /** Undefined until something has been measured. */
  result(): Result | undefined;
}
