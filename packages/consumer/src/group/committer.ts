import { type Diagnostics, failureFields } from '@tailrace/connection';
import { fromWireError, hasCode, type TailraceError } from '@tailrace/errors';
import { type Deferred, deferred } from '@tailrace/platform';
import type { GroupOffsets } from '@tailrace/producer';
import { DataCalls, type GroupCommitRequest, type Position } from '@tailrace/rpc';
import { PartitionRevokedError } from '../errors.js';
import { EVENTS } from '../events.js';
import type { Coordinator } from './coordinator.js';
import { type Courier, type Parcel, Rewind } from './parcel.js';
import type { Tenure } from './tenure.js';

export type Commits = ReadonlyMap<Tenure, Position>;
type Failures = ReadonlyMap<Tenure, unknown>;

/** The commits that will share the next request. */
interface Round {
  readonly commits: Map<Tenure, Position>;
  /** With any of these, the round is a transaction. */
  readonly parcels: Parcel[];
  readonly outcome: Deferred<Failures>;
}

/** Sends one member's commits, a request at a time. Those made meanwhile are merged into the next. */
export class Committer {
  readonly #coordinator: Coordinator;
  readonly #memberId: string;
  readonly #diagnostics: Diagnostics;
  readonly #onFailure: (error: unknown) => void;
  readonly #closing = new AbortController();
  #nextRound: Round | undefined;
  #lastOutcome: Promise<Failures> = Promise.resolve(new Map());
  #sequence = 0;

  /**
   * `onFailure` hears of every failure but that of a plain commit for a partition which has been taken away. It must
   * call `close` at once, since the next round would pass the output that this one has lost.
   */
  constructor(
    coordinator: Coordinator,
    memberId: string,
    diagnostics: Diagnostics,
    onFailure: (error: unknown) => void,
  ) {
    this.#coordinator = coordinator;
    this.#memberId = memberId;
    this.#diagnostics = diagnostics;
    this.#onFailure = onFailure;
  }

  /** Resolves, and never rejects, once all that has been added so far has been answered. */
  get flushed(): Promise<unknown> {
    return this.#lastOutcome;
  }

  add(tenure: Tenure, position: Position, parcel?: Parcel): void {
    tenure.committedOffset = position.offset;
    tenure.startAt(position.offset);
    if (!this.#nextRound) {
      const round: Round = { commits: new Map(), parcels: [], outcome: deferred() };
      void this.#lastOutcome.then(() => this.#send(round)).then(round.outcome.resolve);
      this.#nextRound = round;
      this.#lastOutcome = round.outcome.promise;
    }
    this.#nextRound.commits.set(tenure, position);
    if (parcel) this.#nextRound.parcels.push(parcel);
  }

  /** Resolves once the group has stored them all. */
  async commit(commits: Commits): Promise<void> {
    for (const [tenure, position] of commits) this.add(tenure, position);
    const failures = await this.#lastOutcome;
    for (const tenure of commits.keys()) {
      if (!failures.has(tenure)) continue;
      const cause = failures.get(tenure);
      throw isFenced(cause) ? new PartitionRevokedError(tenure.cursor, { cause }) : cause;
    }
  }

  /** For a transaction to commit. Plain commits share the sequence, so a delayed one cannot undo a later one. */
  offsetsOf(commits: Commits): GroupOffsets {
    return { group: this.#coordinator.group, request: this.#nextRequest(commits) };
  }

  /** Fails what is waiting, and all that comes later. */
  close(reason: unknown): void {
    this.#closing.abort(reason);
  }

  async #send({ commits, parcels }: Round): Promise<Failures> {
    this.#nextRound = undefined;
    const failures = await (parcels[0]
      ? this.#transact(commits, parcels, parcels[0].courier)
      : this.#store(commits)
    ).catch((error): Failures => new Map(Array.from(commits.keys(), (tenure) => [tenure, error])));
    this.#report(commits, failures);
    const grave = [...failures].filter(
      ([tenure, error]) => parcels.length > 0 || !isTakenAway(tenure, error),
    );
    for (const error of new Set(grave.map(([, each]) => each))) this.#onFailure(error);
    for (const parcel of parcels) parcel.settle(failures.size === 0);
    return failures;
  }

  #nextRequest(commits: Commits): GroupCommitRequest {
    const partitions = Array.from(commits, ([{ grant }, position]) => ({
      topicId: grant.topicId,
      partition: grant.partition,
      grantEpoch: grant.epoch,
      position,
    }));
    return {
      group: this.#coordinator.group,
      memberId: this.#memberId,
      sequence: ++this.#sequence,
      partitions,
    };
  }

  async #transact(commits: Commits, parcels: readonly Parcel[], courier: Courier): Promise<Failures> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    await courier.deliver(parcels, this.offsetsOf(commits), signal);
    return new Map();
  }

  async #store(commits: Commits): Promise<Failures> {
    // A repeat of a sequence would succeed even where the first attempt, whose answer was lost, had been refused.
    const response = await this.#coordinator.retry(
      () => this.#coordinator.call(DataCalls.groupCommit, this.#nextRequest(commits)),
      { signal: this.#closing.signal },
    );
    const failures = new Map<Tenure, TailraceError>();
    for (const [index, tenure] of [...commits.keys()].entries()) {
      const failure = response.partitions[index]?.failure;
      if (failure) failures.set(tenure, fromWireError(failure));
    }
    return failures;
  }

  #report(commits: Commits, failures: Failures): void {
    const describe = (hasFailed: boolean) => ({
      group: this.#coordinator.group,
      memberId: this.#memberId,
      offsets: [...commits]
        .filter(([tenure]) => failures.has(tenure) === hasFailed)
        .map(([{ cursor }, { offset }]) => ({ topic: cursor.topic, partition: cursor.partition, offset })),
    });
    if (failures.size < commits.size) this.#diagnostics.report(EVENTS.commit, () => describe(false));
    const [error] = failures.values();
    if (error)
      this.#diagnostics.report(EVENTS.commitFailed, () => ({ ...describe(true), ...failureFields(error) }));
  }
}

function isTakenAway({ cursor }: Tenure, error: unknown): boolean {
  return hasCode(error, 'PARTITION_REVOKED', 'UNKNOWN_TOPIC') || cursor.assigned.excuses(error);
}

function isFenced(error: unknown): boolean {
  return error instanceof Rewind || hasCode(error, 'PARTITION_REVOKED', 'UNKNOWN_MEMBER');
}
