import { type Clock, type Deferred, deferred } from '@tailrace/platform';
import type { PartitionRecord } from '@tailrace/records';
import type { Cursor } from '../assigned-topic.js';
import type { Crop } from '../reading.js';
import type { Claim, Obstacle, Worker } from '../run/feed.js';
import { waitAtMost } from '../wait-at-most.js';
import type { Claims, CursorClaim } from './claims.js';

interface ClaimedSpan {
  readonly claim: CursorClaim;
  readonly start: number;
  readonly end: number;
}

/**
 * The worker of a loop that the application drives. Of its crop, the records below `#finishedCount` are done with,
 * those from there to `#givenCount` are in the application's hands, and the rest wait to be given.
 */
export class Handout implements Worker {
  readonly #clock: Clock;
  readonly #sinceMs: () => number;
  #records: readonly PartitionRecord[] = [];
  #spans: ClaimedSpan[] = [];
  #spanIndex = 0;
  #givenCount = 0;
  #finishedCount = 0;
  /** Claims whose release waits for what is in the application's hands. */
  readonly #releases = new Map<Claim, Deferred<void>>();

  constructor(clock: Clock, sinceMs: () => number) {
    this.#clock = clock;
    this.#sinceMs = sinceMs;
  }

  load({ records, spans }: Crop, claims: Claims): void {
    this.#records = records;
    this.#spans = spans.map(({ cursor, start, end }) => ({ claim: claims.of(cursor), start, end }));
    this.#spanIndex = 0;
    this.#givenCount = 0;
    this.#finishedCount = 0;
  }

  /** Gives the first `count` records at once, and takes back the rest. It returns the claim of the first of those. */
  giveBatch(count: number, claims: Claims): CursorClaim | undefined {
    this.#givenCount = count;
    if (count === this.#records.length) return undefined;
    const rest = this.#spans.filter(({ end }) => end > count);
    for (const span of rest) this.#takeBack(span, claims);
    this.#records = this.#records.slice(0, count);
    return rest[0]?.claim;
  }

  /** The next record whose partition is still being read, if there is one. */
  giveRecord(claims: Claims): PartitionRecord | undefined {
    for (let span = this.#spans[this.#spanIndex]; span; span = this.#spans[this.#spanIndex]) {
      const { claim } = span;
      if (this.#givenCount >= span.end) {
        this.#spanIndex++;
      } else if (claim.state === 'open' && !claim.isPaused) {
        this.#finishedCount = Math.max(this.#givenCount, span.start);
        this.#givenCount = this.#finishedCount + 1;
        return this.#records[this.#finishedCount];
      } else {
        this.#takeBack(span, claims);
        this.#spans = this.#spans.slice(this.#spanIndex).filter((other) => other.claim !== claim);
        this.#spanIndex = 0;
      }
    }
    return undefined;
  }

  /** The application is done with all that it was given. */
  finish(): void {
    this.#finishedCount = this.#givenCount;
    if (this.#releases.size > 0) this.#endReleases([...this.#releases.keys()]);
  }

  /** A partition that the group has taken away while the application had records of it in hand. */
  get forfeited(): Cursor | undefined {
    return this.#inHand.find(({ state, cursor }) => state === 'void' && cursor.isWithheld)?.cursor;
  }

  /** The partitions that the application has records of in hand. */
  get cursorsInHand(): Cursor[] {
    return this.#inHand.map(({ cursor }) => cursor);
  }

  firstUngivenOffset(claim: Claim): number | undefined {
    return this.#firstFrom(this.#givenCount, claim)?.offset;
  }

  firstUnfinished(claim: Claim): Obstacle | undefined {
    const record = this.#firstFrom(this.#finishedCount, claim);
    return record && { offset: record.offset, sinceMs: this.#sinceMs(), attempts: 0, lastError: '' };
  }

  /** Nothing can abort the application's work, so after `drainMs` it is left to itself. */
  async release(claims: readonly Claim[], drainMs: number): Promise<void> {
    const inHand = new Set<Claim>(this.#inHand);
    const waits = claims
      .filter((claim) => inHand.has(claim))
      .map((claim) => {
        const release = this.#releases.get(claim) ?? deferred();
        this.#releases.set(claim, release);
        return release.promise;
      });
    if (waits.length > 0 && drainMs > 0) await waitAtMost(this.#clock, drainMs, Promise.all(waits));
    this.#endReleases(claims);
  }

  /** The loop is over, so there is nothing left to wait for. */
  end(): void {
    this.#endReleases([...this.#releases.keys()]);
    this.#records = [];
    this.#spans = [];
  }

  get #inHand(): CursorClaim[] {
    return this.#spans
      .filter(({ start, end }) => Math.max(start, this.#finishedCount) < Math.min(end, this.#givenCount))
      .map(({ claim }) => claim);
  }

  #firstFrom(index: number, claim: Claim): PartitionRecord | undefined {
    if (index >= this.#records.length) return undefined;
    const span = this.#spans.find((each) => each.claim === claim && each.end > index);
    return span && this.#records[Math.max(span.start, index)];
  }

  #takeBack({ claim, start }: ClaimedSpan, claims: Claims): void {
    const record = this.#records[Math.max(start, this.#givenCount)];
    if (record && claim.state !== 'void') claims.rewind(claim.cursor, record.offset);
  }

  #endReleases(claims: readonly Claim[]): void {
    for (const claim of claims) {
      this.#releases.get(claim)?.resolve();
      this.#releases.delete(claim);
    }
  }
}
