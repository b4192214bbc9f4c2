import type { Router } from '@tailrace/connection';
import { abortable, deferred, followSignals, repeat, type Timer } from '@tailrace/platform';
import type { Cursor } from '../assigned-topic.js';
import type { Assignment } from '../assignment.js';
import { EVENTS } from '../events.js';
import type { Group, Reader } from '../group/group.js';
import { LAST_FLUSH_MS } from '../group/member.js';
import type { ConsumerSettings } from '../options.js';
import { type Crop, Reading } from '../reading.js';
import type { Worker } from '../run/feed.js';
import { waitAtMost } from '../wait-at-most.js';
import { Claims } from './claims.js';
import type { FinishLine } from './finish-line.js';

const COMMIT_EVERY_MS = 100;
const TICKS_PER_REPORT = 5;
const BLOCKAGE_AFTER_MS = 1000;
/** An application that never awaits IO would keep heartbeats and commits from running for as long as it has records. */
const MAX_BUSY_MS = 2 * COMMIT_EVERY_MS;
const SHARE_CHECK_MS = 50;

/** The parts of a consumer that outlive its loops. */
export interface Source {
  readonly settings: ConsumerSettings;
  readonly router: Router;
  readonly assignment: Assignment;
  readonly group: Group | undefined;
}

export interface TapOptions {
  readonly worker: Worker;
  /** Resolves when reading can begin: under `untilEnd` or `until`, with where it ends. */
  readonly prepared: Promise<FinishLine | undefined>;
  readonly signal: AbortSignal | undefined;
  readonly commitsByItself: boolean;
  /** How long work on a revoked partition may go on. */
  readonly handoverMs: number;
  /** How long the reader may go without asking before the member leaves. */
  readonly maxIdleMs: number;
}

/** What every way of reading draws its records from. It commits for them, and gives up their partitions. */
export class Tap implements Reader {
  readonly claims: Claims;
  readonly #source: Source;
  readonly #options: TapOptions;
  readonly #stopping = new AbortController();
  readonly #ended = deferred();
  readonly #ticker: Timer | undefined;
  #reading: Reading | undefined;
  #line: FinishLine | undefined;
  /** Granted since the finish line was last extended. */
  #unmeasured: Cursor[] = [];
  #failure: { readonly error: unknown } | undefined;
  #breather: Promise<void> | undefined;
  #breathedAtMs: number;
  #askedAtMs: number;
  #tickCount = 0;
  #isWaiting = false;
  #isAtEnd = false;
  #isClosing = false;
  #hasEnded = false;

  constructor(source: Source, options: TapOptions) {
    const { clock } = source.settings.platform;
    this.#source = source;
    this.#options = options;
    this.#askedAtMs = clock.monotonic();
    this.#breathedAtMs = this.#askedAtMs;
    this.claims = new Claims(options.worker, source.group, options.commitsByItself, {
      moved: (cursors) => this.#reading?.moved(cursors),
      resumed: (cursors) => this.resumed(cursors),
    });
    const stopFollowing = followSignals(this.#stopping, [options.signal]);
    // The flow stops even if the application never returns to its loop.
    this.#stopping.signal.addEventListener('abort', () => {
      stopFollowing();
      this.#reading?.close();
    });
    if (source.group) this.#ticker = repeat(clock, COMMIT_EVERY_MS, () => this.#tick());
    source.group?.attach(this);
  }

  /** It gives no more records: it has been aborted, has failed, or the consumer is closing. */
  get isStopped(): boolean {
    return this.#stopping.signal.aborted;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** When the reader last asked for records or got them, in milliseconds since 1970. */
  get askedAt(): number {
    const { clock } = this.#source.settings.platform;
    return clock.now() - (clock.monotonic() - this.#askedAtMs);
  }

  /** While this is set, no record may be handed out. It reads the clock, so it holds after the process was frozen. */
  get doubt(): Promise<void> | undefined {
    const { group, settings } = this.#source;
    return group && this.doubtAt(settings.platform.clock.monotonic());
  }

  doubtAt(nowMs: number): Promise<void> | undefined {
    const { group } = this.#source;
    if (!group) return undefined;
    this.#askedAtMs = nowMs;
    return nowMs - this.#breathedAtMs > MAX_BUSY_MS ? this.#breathe() : group.member?.doubtAt(nowMs);
  }

  /** Set while a seek is under way or the member is in doubt. */
  get hindrance(): Promise<unknown> | undefined {
    return this.#source.assignment.moving ?? this.doubt;
  }

  /** Waits until nothing hinders handing out records, or the tap has stopped. */
  async cleared(): Promise<void> {
    this.#isWaiting = true;
    const { signal } = this.#stopping;
    for (let wait = this.hindrance; wait && !signal.aborted; wait = this.hindrance)
      await abortable(wait, signal).catch(() => {});
    this.#isWaiting = false;
  }

  /**
   * Waits for records, and gives them to `accept` in the same turn in which their cursors moved. It resolves with
   * undefined at the end, and once the consumer is closing.
   */
  async next<T>(accept: (crop: Crop) => T): Promise<T | undefined> {
    const { signal } = this.#stopping;
    this.#isWaiting = true;
    try {
      signal.throwIfAborted();
      this.#source.group?.demand();
      const reading = this.#reading ?? (await this.#begin());
      for (;;) {
        signal.throwIfAborted();
        const wait = this.hindrance ?? this.#measure();
        if (wait) {
          await abortable(wait, signal);
          continue;
        }
        const crop = reading.harvest();
        if (crop.records.length > 0) return accept(crop);
        if (!reading.isFinished) await reading.change();
        else if (await this.#isLastLap(reading)) break;
      }
      this.#isAtEnd = true;
    } catch (error) {
      if (this.#failure) throw this.#failure.error;
      if (!this.#isClosing) throw error;
    } finally {
      this.#isWaiting = false;
    }
    return undefined;
  }

  resumed(cursors: readonly Cursor[]): void {
    this.#reading?.resumed(cursors);
  }

  sought(cursors: readonly Cursor[]): void {
    this.#askedAtMs = this.#source.settings.platform.clock.monotonic();
    void this.claims.sought(cursors);
    this.#reading?.moved(cursors);
  }

  admit(cursors: readonly Cursor[]): void {
    if (this.#line) this.#unmeasured = this.#unmeasured.concat(cursors);
    this.resumed(cursors);
  }

  release(cursors: readonly Cursor[], drainMs = this.#options.handoverMs): Promise<void> {
    this.#reading?.moved(cursors);
    return this.claims.release(cursors, drainMs);
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#stopping.abort();
  }

  /** Gives no more records, and resolves once work on those it gave has ended. */
  drain(drainMs: number): Promise<void> {
    this.#isClosing = true;
    this.#stopping.abort();
    const { platform, diagnostics } = this.#source.settings;
    const warn = () => diagnostics.report(EVENTS.drainTimeout, () => ({ drainMs }));
    const timer = drainMs > 0 ? platform.clock.after(drainMs, warn) : undefined;
    return this.claims.release(this.claims.cursors, drainMs).finally(() => timer?.cancel());
  }

  /** Resolves when `end` has been called. */
  get ended(): Promise<void> {
    return this.#ended.promise;
  }

  /**
   * Leaves each position at its first unfinished record, and commits. A loop that reached its end has promised that
   * commit, so only then does this wait long for it, or fail.
   */
  async end(): Promise<void> {
    if (this.#hasEnded) return;
    const { group, settings } = this.#source;
    const { clock } = settings.platform;
    this.#hasEnded = true;
    this.#stopping.abort();
    this.#ticker?.cancel();
    if (group) this.claims.reportBlockages(-Infinity, { orFailed: true });
    this.claims.end();
    this.#ended.resolve();
    const member = group?.member;
    group?.detach();
    if (!member || this.#isClosing) return;
    if (!this.#isAtEnd) return waitAtMost(clock, LAST_FLUSH_MS, member.committer.flushed);
    await group?.flush(member);
    if (this.#failure) throw this.#failure.error;
  }

  async #begin(): Promise<Reading> {
    const { router, assignment, settings, group } = this.#source;
    const { signal } = this.#stopping;
    this.#line = await abortable(this.#options.prepared, signal);
    signal.throwIfAborted();
    if (group && this.#line) this.#unmeasured = assignment.cursors;
    this.#reading = new Reading(router, assignment, settings, this.#line?.ends);
    return this.#reading;
  }

  #measure(): Promise<void> | undefined {
    if (this.#unmeasured.length === 0) return undefined;
    const cursors = this.#unmeasured.splice(0).filter(({ isWithheld }) => !isWithheld);
    return this.#line?.extendTo(cursors, this.#stopping.signal).then(() => this.resumed(cursors));
  }

  /** Whether a reading that has reached its ends can get no more partitions. If it can, this waits a little. */
  async #isLastLap(reading: Reading): Promise<boolean> {
    const { group, settings, assignment } = this.#source;
    if (!group) return true;
    if (await this.#line?.hasWholeShare(group, this.#stopping.signal)) return reading.isFinished;
    await waitAtMost(settings.platform.clock, SHARE_CHECK_MS, reading.change());
    reading.wake();
    assignment.catchUp();
    return false;
  }

  #breathe(): Promise<void> {
    const { clock } = this.#source.settings.platform;
    this.#breather ??= new Promise((resolve) =>
      clock.defer(() => {
        this.#breathedAtMs = clock.monotonic();
        this.#breather = undefined;
        resolve();
      }),
    );
    return this.#breather;
  }

  #tick(): void {
    const { clock } = this.#source.settings.platform;
    const nowMs = clock.monotonic();
    this.#breathedAtMs = nowMs;
    this.claims.commit();
    if (++this.#tickCount % TICKS_PER_REPORT === 0)
      this.claims.reportBlockages(clock.now() - BLOCKAGE_AFTER_MS);
    if (!this.#isWaiting && nowMs - this.#askedAtMs > this.#options.maxIdleMs) this.#source.group?.stall();
  }
}
