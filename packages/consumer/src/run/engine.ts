import { TailraceError } from '@tailrace/errors';
import { type Clock, type Deferred, deferred, type Timer } from '@tailrace/platform';
import { PartitionError } from '../errors.js';
import { DEFAULT_DRAIN_MS } from '../options.js';
import { Attempt } from './attempt.js';
import { Backlog } from './backlog.js';
import type { Claim, Feed, Obstacle, Worker } from './feed.js';
import type { Job } from './job.js';
import type { Outbox } from './outbox.js';
import { Outcomes } from './outcomes.js';
import { type SlotSupervisor, Slots } from './slots.js';

/** How long handlers may keep the event loop from sockets and timers. */
const TURN_MS = 10;
/** How often deadlines and paused partitions are checked. */
const TICK_MS = 100;

/** Takes records from a feed and starts their handlers, until the feed ends or something fails. */
export class Engine<Input> implements Worker, SlotSupervisor {
  readonly outbox: Outbox | undefined;
  readonly #job: Job<Input>;
  readonly #clock: Clock;
  readonly #backlog: Backlog;
  readonly #slots: Slots<Input>;
  /** Nothing starts before `run`, or after it has begun to end. */
  #feed: Feed | undefined;
  #isFeedOver = false;
  #failure: { readonly error: unknown } | undefined;
  readonly #done = deferred();
  readonly #releases = new Set<Promise<void>>();
  /** Set while the feed is waiting to be asked for more. */
  #appetite: Deferred<void> | undefined;
  #isPaused = false;
  #turnEndMs = 0;
  #ticker: Timer | undefined;

  constructor(job: Job<Input>) {
    this.outbox = job.outbox;
    this.#job = job;
    this.#clock = job.platform.clock;
    this.#backlog = new Backlog(job.settings, job.outbox);
    this.#slots = new Slots(job, new Outcomes(job, this.#backlog, this), this);
  }

  get isEnding(): boolean {
    return this.#failure !== undefined || this.#job.closing.aborted;
  }

  async run(feed: Feed): Promise<void> {
    const { signal } = this.#job.settings;
    const abort = () => this.#stop(signal?.reason, 0);
    this.#feed = feed;
    this.#tick();
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    else void this.#takeIn(feed);

    await this.#done.promise;
    this.#feed = undefined;
    while (this.#releases.size > 0) await Promise.all(this.#releases);
    this.#ticker?.cancel();
    signal?.removeEventListener('abort', abort);
    await feed.end().catch((error: unknown) => {
      this.#failure ??= { error };
    });
    if (this.#failure) throw this.#failure.error;
  }

  firstUnfinished(claim: Claim): Obstacle | undefined {
    const first = this.#backlog.find(claim)?.firstUnfinished();
    if (!first) return undefined;
    const { offset, task } = first;
    const ageMs = task?.startedMs === undefined ? 0 : this.#clock.monotonic() - task.startedMs;
    const sinceMs = Math.round(this.#clock.now() - ageMs);
    return { offset, sinceMs, attempts: task?.attempts ?? 0, lastError: task?.lastError ?? '' };
  }

  release(claims: readonly Claim[], drainMs: number): Promise<void> {
    const { closing } = this.#job;
    const revoked = new TailraceError(
      'PARTITION_REVOKED',
      'The partition has been revoked, or moved by seek.',
    );
    return this.#release(claims, drainMs, closing.aborted ? closing.reason : revoked);
  }

  fail(error: unknown): void {
    this.#stop(error, DEFAULT_DRAIN_MS);
  }

  wake(): void {
    void this.#slots.fill();
  }

  nextAttempt(): Attempt | undefined {
    if (this.#isPaused || !this.#feed) return undefined;
    const nowMs = this.#clock.monotonic();
    if (nowMs > this.#turnEndMs) return this.#pauseUntil(this.#nextTurn());
    const doubt = this.#feed.doubtAt(nowMs);
    if (doubt) return this.#pauseUntil(doubt);
    if (this.outbox?.isFull) return this.#pauseUntil(this.outbox.settlement);

    const task = this.#backlog.take();
    if (!task) return this.#onIdle();
    task.startedMs ??= nowMs;
    return new Attempt(task, nowMs + this.#job.settings.handlerTimeoutMs);
  }

  async #takeIn(feed: Feed): Promise<void> {
    try {
      while (await feed.next((portion) => this.#backlog.add(portion))) {
        this.wake();
        // Quick handlers get through these first, so that records do not pile up ahead of them.
        await this.#nextTurn();
        if (!this.#feed) return;
        const appetite = deferred();
        this.#appetite = appetite;
        this.wake();
        await appetite.promise;
        if (!this.#feed) return;
      }
    } catch (error) {
      // The records before a damaged one are sound, and are handled first.
      if (!(error instanceof PartitionError)) return this.fail(error);
      void this.#done.promise.then(() => {
        this.#failure ??= { error };
      });
    }
    this.#isFeedOver = true;
    this.#onIdle();
  }

  #onIdle(): undefined {
    if (this.#isFeedOver && this.#backlog.isEmpty) this.#done.resolve();
    else this.#askForMore();
  }

  #askForMore(): void {
    if (this.#backlog.isFull) return;
    this.#appetite?.resolve();
    this.#appetite = undefined;
  }

  #tick(): void {
    this.#ticker = this.#clock.after(TICK_MS, () => {
      this.#tick();
      this.#slots.sweep();
      if (this.#backlog.takeUpResumed()) this.wake();
      // Busy slots never ask, and a partition whose records are still in the feed would wait for all the others.
      this.#askForMore();
    });
  }

  #nextTurn(): Promise<void> {
    return new Promise((resolve) =>
      this.#clock.defer(() => {
        this.#turnEndMs = this.#clock.monotonic() + TURN_MS;
        resolve();
      }),
    );
  }

  #pauseUntil(event: Promise<void>): undefined {
    this.#isPaused = true;
    event.then(
      () => {
        this.#isPaused = false;
        this.wake();
      },
      (error: unknown) => this.fail(error),
    );
  }

  #stop(error: unknown, drainMs: number): void {
    this.#failure ??= { error };
    this.#feed = undefined;
    // That includes the claims which were already being released, with more time.
    void this.#release([...this.#backlog.claims, ...this.#slots.claims], drainMs, error);
    this.#done.resolve();
  }

  #release(claims: readonly Claim[], drainMs: number, reason: unknown): Promise<void> {
    const lanes = new Set(claims.map((claim) => this.#backlog.release(claim)));
    const release = this.#slots.drain(lanes, drainMs, reason).then(() => {
      this.#releases.delete(release);
    });
    this.#releases.add(release);
    this.#onIdle();
    return release;
  }
}
