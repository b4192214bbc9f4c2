import { Durations } from '@tailrace/metrics';
import type { Clock } from '@tailrace/platform';

/** Of each shard. Further topics count only towards the totals. */
export const MAX_TALLIED_TOPICS = 100;

export type RequestKind =
  'produce' | 'replicate' | 'fetch' | 'metadata' | 'commit' | 'membership' | 'transaction' | 'other';

export class Throughput {
  recordsIn = 0;
  bytesIn = 0;
  recordsOut = 0;
  bytesOut = 0;
}

/** What a shard counts as it works. Each count is a few additions, for a batch or a request. */
export class Tallies {
  readonly total = new Throughput();
  /** By name, for the first topics to have traffic. One keeps its place while it exists, so that its counts only rise. */
  readonly topics = new Map<string, Throughput>();
  readonly requests = new Map<RequestKind, Durations>();
  /** By our code, or by Kafka's name for it. */
  readonly errors = new Map<string, number>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  noteAppend(topic: string, recordCount: number, sizeBytes: number): void {
    this.total.recordsIn += recordCount;
    this.total.bytesIn += sizeBytes;
    const own = this.#throughputOf(topic);
    if (!own) return;
    own.recordsIn += recordCount;
    own.bytesIn += sizeBytes;
  }

  noteRead(topic: string, recordCount: number, sizeBytes: number): void {
    this.total.recordsOut += recordCount;
    this.total.bytesOut += sizeBytes;
    const own = this.#throughputOf(topic);
    if (!own) return;
    own.recordsOut += recordCount;
    own.bytesOut += sizeBytes;
  }

  /** As its reply is ready. `startedMs` is by the monotonic clock. */
  noteRequest(kind: RequestKind, startedMs: number): void {
    let durations = this.requests.get(kind);
    if (!durations) {
      durations = new Durations();
      this.requests.set(kind, durations);
    }
    durations.add(this.#clock.monotonic() - startedMs);
  }

  noteError(code: string): void {
    this.errors.set(code, (this.errors.get(code) ?? 0) + 1);
  }

  /** Frees the places of topics that are gone. */
  keepTopics(exists: (name: string) => boolean): void {
    for (const name of this.topics.keys()) if (!exists(name)) this.topics.delete(name);
  }

  #throughputOf(topic: string): Throughput | undefined {
    let throughput = this.topics.get(topic);
    if (!throughput && this.topics.size < MAX_TALLIED_TOPICS) {
      throughput = new Throughput();
      this.topics.set(topic, throughput);
    }
    return throughput;
  }
}
