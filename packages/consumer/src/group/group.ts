import type { Router } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { abortable, type Timer } from '@tailrace/platform';
import type { Position } from '@tailrace/rpc';
import { type Cursor, UNPLACED } from '../assigned-topic.js';
import type { Assignment } from '../assignment.js';
import type { ConsumerSettings, SeekTarget, TopicPartition } from '../options.js';
import { waitAtMost } from '../wait-at-most.js';
import { Coordinator } from './coordinator.js';
import { type Host, LAST_FLUSH_MS, Member } from './member.js';
import type { GroupSettings } from './options.js';
import { partitionKey, type Tenure } from './tenure.js';

/** Time for an application that has left its loop to seek, commit or loop again before its partitions move. */
const LINGER_MS = 2000;
/** What closing may take beyond the drain: the last commits, `onRevoke` and the goodbye. */
const CLOSE_MARGIN_MS = LAST_FLUSH_MS + 2000;

/** The loop, stream or `run` that is reading now. */
export interface Reader extends Pick<Host, 'admit' | 'release'> {
  fail(error: unknown): void;
}

/** Where the consumer was in a partition when it left for want of a reader. */
interface Bookmark extends TopicPartition, Pick<Tenure, 'committedOffset' | 'resumeOffset' | 'floorOffset'> {
  readonly position: Position;
}

/** Keeps a consumer in its group while it is reading, and out of it while it is not. */
export class Group {
  readonly settings: GroupSettings;
  readonly coordinator: Coordinator;
  readonly #host: Host;
  readonly #bookmarks = new Map<string, Bookmark>();
  #member: Member | undefined;
  #reader: Reader | undefined;
  /** Whether the reader has asked for records, and has neither stalled nor failed since. */
  #isReading = false;
  #callCount = 0;
  #lingerTimer: Timer | undefined;
  /** Why the last member ended, until the application has been told. */
  #failure: { readonly error: unknown } | undefined;
  #isClosing = false;

  constructor(group: GroupSettings, settings: ConsumerSettings, router: Router, assignment: Assignment) {
    this.settings = group;
    this.coordinator = new Coordinator(group, settings);
    this.#host = {
      settings,
      group,
      router,
      assignment,
      coordinator: this.coordinator,
      onGranted: (tenure) => this.#restore(tenure),
      admit: (cursors) => this.#reader?.admit(cursors),
      release: (cursors, drainMs) => this.#reader?.release(cursors, drainMs),
      onFailure: (error) => this.#fail(error),
    };
  }

  get member(): Member | undefined {
    return this.#member;
  }

  /** A partition that the consumer gave up, for want of a reader, with its position uncommitted. */
  get bookmarked(): TopicPartition | undefined {
    return this.#bookmarks.values().next().value;
  }

  attach(reader: Reader): void {
    this.#reader = reader;
    this.#lingerTimer?.cancel();
  }

  /** The reader wants records, so the consumer joins unless it is a member. */
  demand(): void {
    this.#throwFailure();
    this.#isReading = true;
    this.#ensureMember();
  }

  /** The reader has not asked for `maxIdleMs`. */
  stall(): void {
    this.#isReading = false;
    if (this.#callCount === 0 && !this.#member?.isLost) this.#member?.leave({ lost: true });
  }

  detach(): void {
    this.#reader = undefined;
    this.#isReading = false;
    this.#linger();
  }

  /** Joins if need be, and stays until the call has ended. */
  async asMember<T>(signal: AbortSignal | undefined, call: () => Promise<T>): Promise<T> {
    return this.staying(async () => {
      // One that still holds partitions may be waiting for this very call, in `onRevoke`.
      while (!this.#isClosing && !this.#member?.tenures.size) {
        this.#throwFailure();
        this.#ensureMember();
        const member = this.#member as Member;
        await abortable(member.joined, signal);
        if (!member.isLeaving) break;
        await abortable(member.ended, signal);
        if (member.failure) {
          this.#failure = undefined;
          throw member.failure.error;
        }
      }
      if (!this.#member?.tenures.size) this.#host.router.closing.throwIfAborted();
      return call();
    });
  }

  /** Does not leave for want of a reader until the call has ended. */
  async staying<T>(call: () => Promise<T>): Promise<T> {
    this.#callCount++;
    this.#lingerTimer?.cancel();
    try {
      return await call();
    } finally {
      this.#callCount--;
      this.#linger();
    }
  }

  /** Waits for the member's commits, and fails if they were given up on. */
  async flush(member: Member): Promise<void> {
    await this.staying(() => member.committer.flushed);
    this.#throwFailure();
  }

  /** A start that depends on when it was looked up is committed, so that a successor skips nothing. */
  async beforePlacing(cursor: Cursor, position: Position, target: SeekTarget): Promise<void> {
    const member = this.#member;
    const tenure = member?.tenures.get(cursor);
    if (!member || !tenure || tenure.committedOffset !== undefined) return;
    tenure.startAt(position.offset);
    if (target === 'earliest' || (target !== 'latest' && 'offset' in target)) return;
    await member.committer.commit(new Map([[tenure, position]])).catch((error) => {
      if (!hasCode(error, 'PARTITION_REVOKED', 'UNKNOWN_TOPIC')) throw error;
    });
  }

  sought(cursors: readonly Cursor[]): void {
    for (const cursor of cursors) {
      const tenure = this.#member?.tenures.get(cursor);
      if (tenure) tenure.floorOffset = cursor.offset;
    }
  }

  /** Takes back all that was handed out and not committed. */
  rewindToCommits(): void {
    for (const [cursor, { floorOffset }] of this.#member?.tenures ?? []) {
      if (floorOffset !== UNPLACED && floorOffset < cursor.offset)
        cursor.moveTo(cursor.positionAt(floorOffset));
    }
    this.#linger();
  }

  /** Leaves once `drained` has resolved. It fails only with an error of the application's, from a callback. */
  async close(drainMs: number, drained: Promise<void> | undefined): Promise<void> {
    const { clock } = this.#host.settings.platform;
    const drainEndMs = clock.monotonic() + drainMs;
    this.#isClosing = true;
    this.#failure = undefined;
    this.#lingerTimer?.cancel();
    await drained;
    const member = this.#member;
    if (member) {
      member.leave();
      await waitAtMost(clock, Math.max(0, drainEndMs - clock.monotonic()) + CLOSE_MARGIN_MS, member.ended);
    }
    this.coordinator.close();
    this.#throwFailure();
  }

  #ensureMember(): void {
    if (this.#member || this.#isClosing) return;
    const member = new Member(this.#host);
    this.#member = member;
    void member.ended.then(() => {
      this.#member = undefined;
      if (this.#isReading) this.#ensureMember();
    });
  }

  #fail(error: unknown): void {
    if (this.#reader && !this.#isClosing) this.#reader.fail(error);
    else if (!this.#isClosing || !(error instanceof TailraceError)) this.#failure ??= { error };
    this.#isReading = false;
  }

  #throwFailure(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }

  /** An application that has yet to commit gets as long as a member that has died would. */
  #linger(): void {
    const member = this.#member;
    if (!member || this.#reader || this.#callCount > 0 || this.#isClosing) return;
    const { terms, maxIdleMs } = this.settings;
    const isAhead = [...member.tenures.values()].some((tenure) => tenure.isAhead);
    const delayMs = Math.min(maxIdleMs, isAhead ? Math.max(LINGER_MS, terms.sessionTimeoutMs) : LINGER_MS);
    this.#lingerTimer?.cancel();
    this.#lingerTimer = this.#host.settings.platform.clock.after(delayMs, () => this.#retire(), {
      background: true,
    });
  }

  #retire(): void {
    this.#bookmarks.clear();
    for (const tenure of this.#member?.tenures.values() ?? []) {
      if (!tenure.isAhead) continue;
      const { grant, cursor, committedOffset, resumeOffset, floorOffset } = tenure;
      const { topic, partition } = cursor;
      const position = cursor.positionAt(cursor.offset);
      this.#bookmarks.set(partitionKey(grant), {
        topic,
        partition,
        position,
        committedOffset,
        resumeOffset,
        floorOffset,
      });
    }
    this.#member?.leave();
  }

  /** A bookmark holds unless someone has committed since. */
  #restore(tenure: Tenure): void {
    const key = partitionKey(tenure.grant);
    const bookmark = this.#bookmarks.get(key);
    this.#bookmarks.delete(key);
    if (!bookmark || bookmark.committedOffset !== tenure.committedOffset) return;
    tenure.cursor.moveTo(bookmark.position);
    tenure.resumeOffset = bookmark.resumeOffset;
    tenure.floorOffset = bookmark.floorOffset;
  }
}
