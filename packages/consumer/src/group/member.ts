import { type EventType, type Router, worthRetrying } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { abortable, type Deferred, deferred, randomId } from '@tailrace/platform';
import type { Blockage, Grant } from '@tailrace/rpc';
import type { Cursor } from '../assigned-topic.js';
import type { Assignment } from '../assignment.js';
import { EVENTS } from '../events.js';
import type { ConsumerSettings, TopicPartition } from '../options.js';
import { waitAtMost } from '../wait-at-most.js';
import { Committer } from './committer.js';
import type { Coordinator } from './coordinator.js';
import { Heartbeats } from './heartbeats.js';
import type { GroupSettings } from './options.js';
import { Rewind } from './parcel.js';
import { spellKey, Tenure } from './tenure.js';

/** A member on its way out waits no longer than this for a coordinator to take its last commits. */
export const LAST_FLUSH_MS = 3000;
const LOOK_AGAIN_MS = 100;

/** What a member needs of the consumer around it. */
export interface Host {
  readonly settings: ConsumerSettings;
  readonly group: GroupSettings;
  readonly router: Router;
  readonly coordinator: Coordinator;
  readonly assignment: Assignment;
  /** A tenure has begun, and nothing has used its cursor yet. */
  onGranted(tenure: Tenure): void;
  /** The cursors may be read. */
  admit(cursors: readonly Cursor[]): void;
  /** Resolves once work on the cursors has ended, and what it finished is on its way to be committed. */
  release(cursors: readonly Cursor[], drainMs: number | undefined): Promise<void> | undefined;
  onFailure(error: unknown): void;
}

/**
 * One stay in a group, under one member id. It brings the partitions that it holds into line with each assignment, a
 * step at a time, so the application's callbacks never overlap.
 */
export class Member {
  readonly id: string;
  readonly committer: Committer;
  /** Resolves when the first assignment has its cursors, or the member has begun to leave. */
  readonly joined: Promise<void>;
  /** Resolves when it holds nothing, and has left. */
  readonly ended: Promise<void>;
  /** What made it leave, if that was an error. */
  failure: { readonly error: unknown } | undefined;
  readonly #host: Host;
  readonly #tenures = new Map<Cursor, Tenure>();
  readonly #joined = deferred();
  readonly #leaving = new AbortController();
  #heartbeats: Heartbeats | undefined;
  #wanted: { readonly epoch: number; readonly grants: readonly Grant[] } | undefined;
  #change: Deferred<void> = deferred();
  #isSteady = false;
  #isLost = false;
  #isRevoking = false;
  #drainMs: number | undefined;

  constructor(host: Host) {
    const { platform, diagnostics } = host.settings;
    this.#host = host;
    this.id = randomId(platform.random);
    this.committer = new Committer(host.coordinator, this.id, diagnostics, (error) => this.#lose(error));
    this.joined = this.#joined.promise;
    this.ended = this.#live();
  }

  get tenures(): ReadonlyMap<Cursor, Tenure> {
    return this.#tenures;
  }

  get isLeaving(): boolean {
    return this.#leaving.signal.aborted;
  }

  get isLost(): boolean {
    return this.#isLost;
  }

  /** Whether it reads all that it is known to have been assigned, and nothing else. */
  get isSteady(): boolean {
    return this.#isSteady;
  }

  /** Whether `onRevoke` is running. */
  get isRevoking(): boolean {
    return this.#isRevoking;
  }

  doubtAt(nowMs: number): Promise<void> | undefined {
    return this.#tenures.size > 0 ? this.#heartbeats?.doubtAt(nowMs) : undefined;
  }

  report(blockages: Blockage[]): void {
    this.#heartbeats?.report(blockages);
  }

  /** Hands everything back. With `lost` it does not wait for work under way. */
  leave({ lost = false } = {}): void {
    this.#isLost ||= lost;
    if (lost) this.#drainMs = 0;
    this.#leaving.abort();
    this.#joined.resolve();
    this.#wake();
    // A step that is under way may be waiting for some of these, with more patience than there is now.
    void this.#withhold([...this.#tenures.values()]);
  }

  async #live(): Promise<void> {
    try {
      await this.#join();
      while (!this.isLeaving) await this.#step();
    } catch (error) {
      if (error !== this.#leaving.signal.reason || !this.isLeaving) this.#fail(error);
      this.leave();
    }
    await this.#letGo([...this.#tenures.values()]).catch((error) => this.#fail(error));
    this.committer.close(new TailraceError('UNKNOWN_MEMBER', 'The member has left its group.'));
    await this.#heartbeats?.leave();
    if (this.#wanted) this.#reportEvent(EVENTS.leave);
  }

  async #join(): Promise<void> {
    const { assignment, coordinator, group, settings } = this.#host;
    const { signal } = this.#leaving;
    await assignment.lookUpTopics(signal, { refresh: true });
    signal.throwIfAborted();
    this.#heartbeats = new Heartbeats(coordinator, this.id, group.terms, settings, {
      onAssignment: (epoch, grants) => {
        if (!this.#wanted) this.#reportEvent(EVENTS.join);
        this.#wanted = { epoch, grants };
        this.#wake();
        const revoked = this.#revoked();
        if (revoked.length > 0) void this.#withhold(revoked);
      },
      onFailure: (error) => this.#lose(error),
    });
    await this.#change.promise;
  }

  async #step(): Promise<void> {
    this.#change = deferred();
    const wanted = this.#wanted;
    if (!wanted) return;
    await this.#letGo(this.#revoked());
    this.#heartbeats?.released(wanted.epoch);

    const held = new Set(Array.from(this.#tenures.values(), ({ grant }) => spellKey(grant)));
    const missing = wanted.grants.filter((grant) => !held.has(spellKey(grant)));
    const routed = await abortable(this.#withRoutes(missing), this.#leaving.signal);
    if (this.#wanted !== wanted || this.isLeaving) return;
    await this.#takeUp(routed);

    if (routed.length < missing.length) {
      await waitAtMost(this.#host.settings.platform.clock, LOOK_AGAIN_MS, this.#change.promise);
    } else {
      this.#isSteady = this.#wanted === wanted && !this.isLeaving;
      await this.#change.promise;
    }
  }

  #wake(): void {
    this.#isSteady = false;
    this.#change.resolve();
  }

  #revoked(): Tenure[] {
    const wanted = new Set(this.#wanted?.grants.map(spellKey));
    return [...this.#tenures.values()].filter(({ grant }) => !wanted.has(spellKey(grant)));
  }

  /** Leaves out a grant whose partition the brokers do not list: they are behind, or the grant will be taken back. */
  async #withRoutes(grants: readonly Grant[]): Promise<Grant[]> {
    const { router, assignment } = this.#host;
    const isRouted = ({ topic, topicId, partition }: Grant) => {
      const routes = router.cachedTopic(topic);
      return routes?.id === topicId && partition < routes.partitions.length;
    };
    await Promise.all(
      grants
        .filter((grant) => !isRouted(grant))
        .map(({ topic, partition }) =>
          router.refreshTopic(topic, partition + 1).catch((error) => {
            if (!worthRetrying(error) && !assignment.topicNamed(topic).excuses(error)) throw error;
          }),
        ),
    );
    const routed = grants.filter(isRouted);
    for (const name of new Set(routed.map(({ topic }) => topic))) assignment.topicNamed(name).catchUp(router);
    return routed.filter(({ topic, topicId }) => assignment.topicNamed(topic).routes.id === topicId);
  }

  async #takeUp(grants: readonly Grant[]): Promise<void> {
    const { assignment, group } = this.#host;
    const tenures = grants.map(
      (grant) => new Tenure(grant, assignment.topicNamed(grant.topic).grant(grant.partition)),
    );
    for (const tenure of tenures) {
      this.#tenures.set(tenure.cursor, tenure);
      this.#host.onGranted(tenure);
      // Whoever needs a cursor that this fails to place tries again, and hears why.
      assignment.placer.tryPlace(tenure.cursor).catch(() => {});
    }
    this.#joined.resolve();
    if (tenures.length === 0) return;
    this.#reportEvent(EVENTS.assign, tenures);
    await group.onAssign?.(partitionsOf(tenures));
    if (this.isLeaving) return;
    const revoked = new Set(this.#revoked());
    const cursors = tenures.filter((tenure) => !revoked.has(tenure)).map(({ cursor }) => cursor);
    for (const cursor of cursors) cursor.isWithheld = false;
    this.#host.admit(cursors);
  }

  #withhold(tenures: readonly Tenure[]): Promise<void> | undefined {
    const cursors = tenures.map(({ cursor }) => cursor);
    for (const cursor of cursors) cursor.isWithheld = true;
    return this.#host.release(cursors, this.#drainMs);
  }

  async #letGo(tenures: readonly Tenure[]): Promise<void> {
    if (tenures.length === 0) return;
    try {
      await this.#withhold(tenures);
      const flushed = this.committer.flushed;
      await this.#flush();
      const lost = this.#isLost;
      this.#reportEvent(lost ? EVENTS.lost : EVENTS.revoke, tenures);
      this.#isRevoking = true;
      await this.#host.group.onRevoke?.(partitionsOf(tenures), { lost });
      this.#isRevoking = false;
      if (this.committer.flushed !== flushed) await this.#flush();
    } finally {
      this.#isRevoking = false;
      for (const { cursor } of tenures) {
        this.#tenures.delete(cursor);
        cursor.assigned.revoke(cursor);
      }
    }
  }

  async #flush(): Promise<void> {
    const { flushed } = this.committer;
    await abortable(flushed, this.#leaving.signal).catch(() =>
      waitAtMost(this.#host.settings.platform.clock, LAST_FLUSH_MS, flushed),
    );
  }

  /** Being unknown to the group is no error, and nor is a rewind: the consumer joins again. */
  #lose(error: unknown): void {
    if (!(error instanceof Rewind || hasCode(error, 'UNKNOWN_MEMBER', 'CLOSED'))) this.#fail(error);
    this.committer.close(error);
    if (!this.#isLost) this.leave({ lost: true });
  }

  #fail(error: unknown): void {
    if (this.failure) return;
    this.failure = { error };
    this.#host.onFailure(error);
  }

  #reportEvent(event: EventType, tenures?: readonly Tenure[]): void {
    this.#host.settings.diagnostics.report(event, () => ({
      group: this.#host.group.name,
      memberId: this.id,
      ...(tenures && { partitions: partitionsOf(tenures) }),
    }));
  }
}

export function partitionsOf(tenures: Iterable<Tenure>): TopicPartition[] {
  return Array.from(tenures, ({ cursor: { topic, partition } }) => ({ topic, partition })).sort(byPartition);
}

export function byPartition(a: TopicPartition, b: TopicPartition): number {
  if (a.topic === b.topic) return a.partition - b.partition;
  return a.topic < b.topic ? -1 : 1;
}
