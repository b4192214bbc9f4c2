import { createHistogram } from 'node:perf_hooks';
import type { Percentiles } from './commands.js';

/** Node's HDR histogram, in microseconds to three digits. kafka/Receiver.java keeps the same. */
export class Latencies {
  readonly #histogram = createHistogram({ figures: 3 });

  record(latencyMs: number): void {
    this.#histogram.record(Math.max(1, Math.round(latencyMs * 1000)));
  }

  /** Of what was recorded since the last call. */
  take(): Percentiles {
    const seconds = (percentile: number) => this.#histogram.percentile(percentile) / 1e6;
    const taken = {
      count: this.#histogram.count,
      p50Seconds: seconds(50),
      p90Seconds: seconds(90),
      p99Seconds: seconds(99),
      p999Seconds: seconds(99.9),
      maxSeconds: seconds(100),
    };
    this.#histogram.reset();
    return taken;
  }
}
