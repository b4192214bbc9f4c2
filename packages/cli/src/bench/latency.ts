import { sleep } from '@tailrace/platform';
import { formatDelay } from '../terminal/format.js';
import { type Distribution, LatencyHistogram } from './histogram.js';
import type { BenchRun, Phase } from './run.js';

/** Timers are no finer than this, so a send that is late by less is late through no fault of the cluster's. */
const TIMER_STEP_MS = 1;
/** Before the measured records go a fifth as many, for a second at most, while connections open and code compiles. */
const WARM_UP = { share: 0.2, maxMs: 1000 };
const UNTIMED = -1;

export interface Latency {
  /** The rate asked for. */
  readonly recordsPerSecond: number;
  /** The rate reached. */
  readonly sentPerSecond: number;
  readonly acknowledgedMs: Distribution;
  readonly endToEndMs: Distribution;
}

/**
 * Sends on a schedule that never waits for the cluster, and times each record from when it was due, so that a stall
 * counts for every record that was due during it. A header carries that time to the consumer.
 */
export class SteadyLoad implements Phase<Latency> {
  readonly title = 'Latency';
  records = 0;
  readonly #run: BenchRun;
  readonly #perSecond: number;
  readonly #warmUpRecords: number;
  readonly #totalRecords: number;
  readonly #acknowledged = new LatencyHistogram();
  readonly #endToEnd = new LatencyHistogram();
  #sentPerSecond = 0;

  constructor(run: BenchRun, perSecond: number, durationMs: number) {
    const recordsIn = (ms: number) => Math.ceil((perSecond * ms) / 1000);
    this.#run = run;
    this.#perSecond = perSecond;
    this.#warmUpRecords = recordsIn(Math.min(WARM_UP.maxMs, WARM_UP.share * durationMs));
    this.#totalRecords = this.#warmUpRecords + recordsIn(durationMs);
  }

  get fraction(): number {
    return this.records / this.#totalRecords;
  }

  async measure(): Promise<void> {
    await Promise.all([this.#receive(), this.#send()]);
  }

  detail(): string {
    if (this.#endToEnd.count === 0) return 'warming up';
    const at = (percentile: number) =>
      `p${percentile} ${formatDelay(this.#endToEnd.percentileMs(percentile))}`;
    return `${at(50)}  ${at(99)}`;
  }

  result(): Latency | undefined {
    if (this.#acknowledged.count === 0 || this.#endToEnd.count === 0) return undefined;
    return {
      recordsPerSecond: this.#perSecond,
      sentPerSecond: this.#sentPerSecond,
      acknowledgedMs: this.#acknowledged.distribution(),
      endToEndMs: this.#endToEnd.distribution(),
    };
  }

  async #send(): Promise<void> {
    const { name, topic, producer, payloads, clock, signal, fail } = this.#run;
    const intervalMs = 1000 / this.#perSecond;
    const stamp = Buffer.alloc(8);
    const headers = [{ key: name, value: stamp }];
    const startMs = clock.monotonic();
    for (let sent = 0; sent < this.#totalRecords; sent++) {
      const dueMs = startMs + sent * intervalMs;
      const waitMs = dueMs - clock.monotonic();
      await (waitMs > 0 ? sleep(clock, waitMs, signal) : producer.ready({ signal }));
      signal.throwIfAborted();

      const nowMs = clock.monotonic();
      const fromMs = sent < this.#warmUpRecords ? UNTIMED : Math.min(nowMs, dueMs + TIMER_STEP_MS);
      stamp.writeDoubleLE(fromMs);
      producer.send({ topic, value: payloads[sent % payloads.length] as Buffer, headers }, (error) =>
        error ? fail(error) : this.#note(this.#acknowledged, fromMs),
      );
      this.#sentPerSecond = ((sent + 1) * 1000) / (nowMs - startMs + intervalMs);
    }
    await producer.flush({ signal });
  }

  async #receive(): Promise<void> {
    const { name, consumer, signal } = this.#run;
    for await (const batch of consumer.batches({ signal })) {
      for (const { headers } of batch) {
        const stamp = headers[0];
        if (stamp?.key !== name || !stamp.value) continue;
        this.#note(this.#endToEnd, stamp.value.readDoubleLE());
        this.records++;
      }
      if (this.records >= this.#totalRecords) return;
    }
  }

  #note(histogram: LatencyHistogram, fromMs: number): void {
    if (fromMs !== UNTIMED) histogram.record(this.#run.clock.monotonic() - fromMs);
  }
}
