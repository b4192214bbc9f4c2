import { setMaxListeners } from 'node:events';
import { abortable } from '@tailrace/platform';
import type { Blockage } from '@tailrace/rpc';
import type { Cursor } from '../assigned-topic.js';
import type { Group } from '../group/group.js';
import type { Parcel } from '../group/parcel.js';
import type { Claim, Worker } from '../run/feed.js';

const MAX_ERROR_LENGTH = 1000;

export class CursorClaim implements Claim {
  readonly cursor: Cursor;
  readonly topic: string;
  readonly partition: number;
  /** A claim that is `ending` gets no more records. Nor does a `void` one, and a seek has made its progress moot. */
  state: 'open' | 'ending' | 'void' = 'open';
  readonly #events: CursorEvents;

  constructor(cursor: Cursor, events: CursorEvents) {
    this.cursor = cursor;
    this.topic = cursor.topic;
    this.partition = cursor.partition;
    this.#events = events;
  }

  get isPaused(): boolean {
    return this.cursor.isPaused;
  }

  setHeld(isHeld: boolean): void {
    if (this.state !== 'open' || this.cursor.isHeld === isHeld) return;
    this.cursor.isHeld = isHeld;
    if (!isHeld) this.#events.resumed([this.cursor]);
  }
}

export interface CursorEvents {
  moved(cursors: readonly Cursor[]): void;
  resumed(cursors: readonly Cursor[]): void;
}

/** The partitions that one reader's worker has records of: how far each has got, and how each is given up. */
export class Claims {
  readonly #worker: Worker;
  readonly #group: Group | undefined;
  readonly #commitsByItself: boolean;
  readonly #events: CursorEvents;
  readonly #byCursor = new Map<Cursor, CursorClaim>();
  readonly #ending = new AbortController();

  constructor(worker: Worker, group: Group | undefined, commitsByItself: boolean, events: CursorEvents) {
    this.#worker = worker;
    this.#group = group;
    this.#commitsByItself = commitsByItself;
    setMaxListeners(0, this.#ending.signal);
    this.#events = events;
  }

  get cursors(): Cursor[] {
    return [...this.#byCursor.keys()];
  }

  get hasOutput(): boolean {
    return this.#worker.outbox !== undefined;
  }

  of(cursor: Cursor): CursorClaim {
    let claim = this.#byCursor.get(cursor);
    if (!claim) {
      claim = new CursorClaim(cursor, this.#events);
      this.#byCursor.set(cursor, claim);
    }
    return claim;
  }

  /** The cursor's claim, unless it has been sought since. */
  find(cursor: Cursor): CursorClaim | undefined {
    const claim = this.#byCursor.get(cursor);
    return claim?.state === 'void' ? undefined : claim;
  }

  /** No record below this is owed any work. */
  finishedOffset(cursor: Cursor): number {
    const claim = this.find(cursor);
    const unfinished = claim && this.#worker.firstUnfinished(claim);
    const offset = Math.min(unfinished?.offset ?? Infinity, cursor.offset);
    return Math.max(offset, this.#group?.member?.tenures.get(cursor)?.floorOffset ?? offset);
  }

  /** Starts to commit what has been finished, unless the application does its own committing. */
  commit(cursors?: readonly Cursor[]): void {
    const member = this.#group?.member;
    if (!member || !this.#commitsByItself) return;
    for (const cursor of cursors ?? member.tenures.keys()) {
      const tenure = member.tenures.get(cursor);
      if (!tenure) continue;
      const parcel = this.#takeParcel(cursor);
      if (!parcel && !tenure.isAhead) continue;
      const offset = this.finishedOffset(cursor);
      if (parcel || offset !== tenure.resumeOffset)
        member.committer.add(tenure, cursor.positionAt(offset), parcel);
    }
  }

  /** Tells the group of the obstacles that date from before `sinceMs`, and with `orFailed` of all that have failed. */
  reportBlockages(sinceMs: number, { orFailed = false } = {}): void {
    const blockages: Blockage[] = [];
    for (const [cursor, claim] of this.#byCursor) {
      const obstacle = claim.state === 'void' ? undefined : this.#worker.firstUnfinished(claim);
      if (!obstacle || !(obstacle.sinceMs <= sinceMs || (orFailed && obstacle.attempts > 0))) continue;
      blockages.push({
        topicId: cursor.assigned.routes.id,
        partition: cursor.partition,
        offset: obstacle.offset,
        sinceMs: Math.round(obstacle.sinceMs),
        attempts: obstacle.attempts,
        lastError: obstacle.lastError.slice(0, MAX_ERROR_LENGTH),
      });
    }
    this.#group?.member?.report(blockages);
  }

  /** Takes back records that were harvested and will not be handled now, so that they are read again. */
  rewind(cursor: Cursor, offset: number): void {
    if (offset >= cursor.offset) return;
    cursor.moveTo(cursor.positionAt(offset));
    this.#events.moved([cursor]);
  }

  /** Waits for the worker to stop, then leaves each cursor at its first unfinished record, and commits that. */
  async release(cursors: readonly Cursor[], drainMs: number): Promise<void> {
    const claims = cursors.flatMap((cursor) => this.#byCursor.get(cursor) ?? []);
    for (const claim of claims) if (claim.state === 'open') claim.state = 'ending';
    if (!(await this.#stopWork(claims, drainMs))) return;
    for (const claim of claims) this.#settle(claim);
    this.commit(cursors);
  }

  /** A seek does not wait for the old work, which may be what called it, but the new records do. */
  async sought(cursors: readonly Cursor[]): Promise<void> {
    const claims = cursors.flatMap((cursor) => this.find(cursor) ?? []);
    // What was finished before the seek keeps its output.
    if (this.hasOutput) this.commit(cursors);
    for (const claim of claims) {
      claim.state = 'void';
      claim.cursor.isHeld = true;
    }
    if (await this.#stopWork(claims, 0)) for (const claim of claims) this.#settle(claim);
  }

  /** The worker has stopped, or given up on what it was doing. */
  end(): void {
    this.#ending.abort();
    for (const claim of this.#byCursor.values()) this.#settle(claim);
    this.commit();
  }

  /** Resolves with false if `end` came first, and has settled everything. */
  async #stopWork(claims: readonly CursorClaim[], drainMs: number): Promise<boolean> {
    const { signal } = this.#ending;
    try {
      if (claims.length > 0) await abortable(this.#worker.release(claims, drainMs), signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    return !signal.aborted;
  }

  #takeParcel(cursor: Cursor): Parcel | undefined {
    const { outbox } = this.#worker;
    const claim = outbox && this.find(cursor);
    return claim && outbox?.take(claim);
  }

  #settle(claim: CursorClaim): void {
    const { cursor } = claim;
    if (this.#byCursor.get(cursor) !== claim) return;
    if (this.hasOutput) this.commit([cursor]);
    // Only what finished after a seek can be left.
    this.#worker.outbox?.take(claim)?.settle(false);
    this.rewind(cursor, this.finishedOffset(cursor));
    this.#byCursor.delete(cursor);
    claim.state = 'void';
    cursor.isHeld = false;
    this.#events.resumed([cursor]);
  }
}
