import type { Options } from '../options.js';
import type { Demand, KafkaTuning } from '../products/kafka/tuning.js';
import type { Metrics } from '../report/metrics.js';
import { SYSTEM_NAMES, type SystemName } from '../systems.js';

/** One thing measured on one system. */
export interface Series {
  readonly measurement: string;
  readonly system: SystemName;
}

/** When a timed step ran, by `machineMs`, and the processes that took part. It finds the step in their profiles. */
export interface Span {
  readonly startMs: number;
  readonly endMs: number;
  /** Pids, by what the processes do. */
  readonly roles: Readonly<Record<string, readonly number[]>>;
}

export interface Sample extends Series {
  readonly metrics: Metrics & { readonly span?: Span };
}

export interface Context {
  readonly options: Options;
  /** Present whenever one of Kafka's systems is wanted. */
  readonly kafka: KafkaTuning | undefined;
  /** What the experiments before this one measured. */
  readonly earlier: readonly Sample[];
  readonly signal: AbortSignal;
}

/** Starts its own processes, measures the wanted series, and leaves nothing behind. */
export interface Experiment {
  readonly name: string;
  /** What Kafka's clients must be tuned for beforehand. */
  demand?(wanted: readonly Series[]): Demand | Demand[];
  run(wanted: readonly Series[], context: Context): AsyncIterable<Sample>;
}

/** In the order in which they take turns. */
export function systemsOf(wanted: readonly Series[]): SystemName[] {
  return SYSTEM_NAMES.filter((name) => wanted.some(({ system }) => system === name));
}
