import type { Clock } from '@tailrace/platform';
import type { ReportReplicasRequest } from '@tailrace/rpc';

export type Report = Omit<ReportReplicasRequest, 'run'>;

const REPEAT_AFTER_MS = 500;
/** It keeps a report within the 4 MiB that a controller without authentication takes in a request. */
const MAX_SOURCES_PER_REPORT = 10_000;

/**
 * Tells the controller what a shard's replicas have to say, over and over until they no longer have it to say. No
 * reply is trusted: a call that timed out may have been heard, and only the metadata shows.
 */
export class Reporter<Source> {
  readonly #clock: Clock;
  /** Adds a source's news to the report, and returns whether it had any. */
  readonly #collect: (source: Source, report: Report) => boolean;
  /** Never rejects. */
  readonly #send: (report: Report) => Promise<void>;
  readonly #sources = new Set<Source>();
  #hasFreshNews = false;
  #isSending = false;
  #sentAtMs = 0;

  constructor(
    clock: Clock,
    collect: (source: Source, report: Report) => boolean,
    send: (report: Report) => Promise<void>,
  ) {
    this.#clock = clock;
    this.#collect = collect;
    this.#send = send;
  }

  note(source: Source): void {
    this.#sources.add(source);
    if (this.#hasFreshNews) return;
    this.#hasFreshNews = true;
    this.#clock.defer(() => void this.#flush());
  }

  tick(): void {
    if (this.#clock.monotonic() - this.#sentAtMs >= REPEAT_AFTER_MS) void this.#flush();
  }

  async #flush(): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    do {
      this.#hasFreshNews = false;
      const waiting = [...this.#sources];
      while (waiting.length > 0) await this.#report(waiting.splice(0, MAX_SOURCES_PER_REPORT));
    } while (this.#hasFreshNews);
    this.#isSending = false;
  }

  async #report(sources: readonly Source[]): Promise<void> {
    const report: Report = { inSyncChanges: [], ends: [], damage: [] };
    let hasNews = false;
    for (const source of sources) {
      if (this.#collect(source, report)) hasNews = true;
      else this.#sources.delete(source);
    }
    if (!hasNews) return;
    this.#sentAtMs = this.#clock.monotonic();
    await this.#send(report);
  }
}
