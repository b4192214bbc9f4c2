import { TailraceError } from '@tailrace/errors';
import { formatBytes, formatCount, formatNumber } from '../terminal/format.js';
import type { BenchRun, Phase } from './run.js';

const SLICE_BYTES = 256 * 1024;

export interface Throughput {
  readonly records: number;
  readonly seconds: number;
  readonly recordsPerSecond: number;
  /** Of values, before compression. */
  readonly bytesPerSecond: number;
}

abstract class ThroughputPhase implements Phase<Throughput> {
  abstract readonly title: string;
  abstract readonly fraction: number;
  records = 0;
  #bytes = 0;
  #startMs = 0;
  #lastCountedMs = 0;

  constructor(protected readonly run: BenchRun) {}

  measure(): Promise<void> {
    this.#startMs = this.run.clock.monotonic();
    return this.transfer();
  }

  detail(recordsPerSecond: number): string {
    return `${formatBytes(recordsPerSecond * this.run.recordBytes)}/s`;
  }

  result(): Throughput | undefined {
    const { records } = this;
    if (records === 0) return undefined;
    const seconds = this.#lastCountedMs / 1000;
    return { records, seconds, recordsPerSecond: records / seconds, bytesPerSecond: this.#bytes / seconds };
  }

  protected abstract transfer(): Promise<void>;

  protected get elapsedMs(): number {
    return this.run.clock.monotonic() - this.#startMs;
  }

  protected count(records: number, bytes: number): void {
    this.records += records;
    this.#bytes += bytes;
    this.#lastCountedMs = this.elapsedMs;
  }
}

/** Sends records as fast as they are acknowledged, until either limit is reached. */
export class Producing extends ThroughputPhase {
  readonly title = 'Producing';

  constructor(
    run: BenchRun,
    private readonly limit: { readonly records: number; readonly durationMs: number },
  ) {
    super(run);
  }

  get fraction(): number {
    return Math.max(this.records / this.limit.records, this.elapsedMs / this.limit.durationMs);
  }

  protected async transfer(): Promise<void> {
    const { topic, producer, payloads, recordBytes, signal, fail } = this.run;
    const records = payloads.map((value) => ({ value }));
    const sliceLength = Math.ceil(SLICE_BYTES / recordBytes);
    let counted: Promise<void> | undefined;
    let sent = 0;
    do {
      const start = sent % records.length;
      const slice = records.slice(start, start + Math.min(sliceLength, this.limit.records - sent));
      const earlier = counted;
      counted = producer.sendMany(topic, slice).then(({ length }) => {
        this.count(length, length * recordBytes);
        return earlier;
      }, fail);
      sent += slice.length;
      await producer.ready({ signal });
      signal.throwIfAborted();
    } while (sent < this.limit.records && this.elapsedMs < this.limit.durationMs);
    await producer.flush({ signal });
    await counted;
    signal.throwIfAborted();
  }
}

/** Reads back what was produced, along with anything that others wrote to a shared topic meanwhile. */
export class Consuming extends ThroughputPhase {
  readonly title = 'Consuming';

  constructor(
    run: BenchRun,
    private readonly expected: { readonly records: number; readonly isShared: boolean },
  ) {
    super(run);
  }

  get fraction(): number {
    return this.records / this.expected.records;
  }

  protected async transfer(): Promise<void> {
    const { consumer, signal } = this.run;
    for await (const batch of consumer.batches({ untilEnd: true, signal })) {
      let bytes = 0;
      for (const { value } of batch) bytes += value?.length ?? 0;
      this.count(batch.length, bytes);
    }
    const { records, isShared } = this.expected;
    if (isShared ? this.records >= records : this.records === records) return;
    throw new TailraceError(
      'INTERNAL',
      `The cluster acknowledged ${formatCount(records, 'record')}, but ${formatNumber(this.records)} came back.`,
    );
  }
}
