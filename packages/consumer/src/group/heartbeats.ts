import { backoffMs, worthRetrying } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { type Deferred, deferred, type Timer } from '@tailrace/platform';
import {
  type Blockage,
  DataCalls,
  type Grant,
  type GroupHeartbeatRequest,
  type GroupHeartbeatResponse,
  type MemberTerms,
} from '@tailrace/rpc';
import type { ConsumerSettings } from '../options.js';
import { waitAtMost } from '../wait-at-most.js';
import type { Coordinator } from './coordinator.js';

const LEAVE_TIMEOUT_MS = 1000;
/** A heartbeat that has been held for no longer is no reason to look for another coordinator. */
const USUAL_HOLD_MS = 1000;

export interface HeartbeatEvents {
  onAssignment(epoch: number, grants: readonly Grant[]): void;
  /** The membership is over: the group does not know the member, or could not be reached for too long. */
  onFailure(error: unknown): void;
}

/**
 * Keeps one member id in its group, whatever the application is doing, and knows how long that can be relied on.
 *
 * The coordinator holds a heartbeat until it has news or the next one arrives. So one is always in flight, and a
 * second goes out when the member has news of its own or needs an answer now.
 */
export class Heartbeats {
  readonly #coordinator: Coordinator;
  readonly #memberId: string;
  readonly #terms: MemberTerms;
  readonly #settings: ConsumerSettings;
  readonly #events: HeartbeatEvents;
  #knownEpoch = 0;
  #releasedEpoch = 0;
  #blockages: Blockage[] = [];
  #leaseEndMs = -Infinity;
  #doubt: Deferred<void> | undefined;
  #inFlightCount = 0;
  #isDue = false;
  #trouble: { readonly sinceMs: number; failures: number } | undefined;
  #dueTimer: Timer | undefined;
  #backoffTimer: Timer | undefined;
  #isOver = false;

  constructor(
    coordinator: Coordinator,
    memberId: string,
    terms: MemberTerms,
    settings: ConsumerSettings,
    events: HeartbeatEvents,
  ) {
    this.#coordinator = coordinator;
    this.#memberId = memberId;
    this.#terms = terms;
    this.#settings = settings;
    this.#events = events;
    this.#send();
  }

  /** Set once the lease has run out. It resolves when the coordinator confirms the member, or after `onFailure`. */
  doubtAt(nowMs: number): Promise<void> | undefined {
    if (nowMs < this.#leaseEndMs || this.#isOver) return undefined;
    if (!this.#doubt) {
      this.#doubt = deferred();
      this.#sendSoon();
    }
    return this.#doubt.promise;
  }

  /** Tells the group that the member has let go of all that its assignments up to this epoch took from it. */
  released(epoch: number): void {
    if (epoch <= this.#releasedEpoch) return;
    this.#releasedEpoch = epoch;
    this.#sendSoon();
  }

  report(blockages: Blockage[]): void {
    const isSame = summaryOf(blockages) === summaryOf(this.#blockages);
    this.#blockages = blockages;
    if (!isSame) this.#sendSoon();
  }

  /** Never fails, and does not wait long: a member that could not say goodbye is removed when its session ends. */
  async leave(): Promise<void> {
    this.#end();
    const request = this.#request(true);
    const leaving = new AbortController();
    const attempts = this.#coordinator.retry(
      () => this.#coordinator.call(DataCalls.groupHeartbeat, request),
      {
        signal: leaving.signal,
      },
    );
    await waitAtMost(this.#settings.platform.clock, LEAVE_TIMEOUT_MS, attempts);
    leaving.abort();
  }

  get #nowMs(): number {
    return this.#settings.platform.clock.monotonic();
  }

  #request(leave: boolean): GroupHeartbeatRequest {
    return {
      group: this.#coordinator.group,
      memberId: this.#memberId,
      knownEpoch: this.#knownEpoch,
      releasedEpoch: this.#releasedEpoch,
      terms: this.#knownEpoch === 0 ? this.#terms : undefined,
      leave,
      blockages: this.#blockages,
    };
  }

  #sendSoon(): void {
    this.#isDue = true;
    this.#send();
  }

  #send(): void {
    if (this.#isOver || this.#backoffTimer || this.#inFlightCount > (this.#isDue ? 1 : 0)) return;
    const { platform } = this.#settings;
    const { requestTimeoutMs } = this.#coordinator;
    const { sessionTimeoutMs } = this.#terms;
    const sentAtMs = this.#nowMs;
    const isLeaseShort = this.#knownEpoch > 0 && this.#leaseEndMs - sentAtMs < sessionTimeoutMs / 2;
    this.#isDue = false;
    this.#inFlightCount++;
    this.#dueTimer?.cancel();
    // Whatever the coordinator's interval, a held heartbeat must outlast neither the lease nor its request.
    this.#dueTimer = platform.clock.after(Math.min(sessionTimeoutMs, requestTimeoutMs) * 0.4, () =>
      this.#sendSoon(),
    );
    this.#coordinator
      .call(DataCalls.groupHeartbeat, this.#request(false), USUAL_HOLD_MS)
      .then(
        (response) => this.#answered(response, sentAtMs),
        (error) => this.#failed(error),
      )
      .finally(() => {
        this.#inFlightCount--;
        this.#send();
      });
    if (isLeaseShort && this.#inFlightCount === 1) this.#sendSoon();
  }

  #answered({ memberEpoch, assignment }: GroupHeartbeatResponse, sentAtMs: number): void {
    if (this.#isOver) return;
    this.#trouble = undefined;
    this.#leaseEndMs = Math.max(this.#leaseEndMs, sentAtMs + this.#terms.sessionTimeoutMs);
    if (assignment && memberEpoch > this.#knownEpoch) {
      this.#knownEpoch = memberEpoch;
      this.#events.onAssignment(memberEpoch, assignment.grants);
    }
    if (this.#nowMs < this.#leaseEndMs) this.#endDoubt();
  }

  #failed(error: unknown): void {
    if (this.#isOver) return;
    if (!worthRetrying(error)) {
      this.#fail(error);
      return;
    }
    const { platform, retryTimeoutMs } = this.#settings;
    this.#trouble ??= { sinceMs: this.#nowMs, failures: 0 };
    // A predecessor that has died is noticed within its session.
    const limitMs = hasCode(error, 'INSTANCE_IN_USE') ? 2 * this.#terms.sessionTimeoutMs : retryTimeoutMs;
    if (this.#nowMs - this.#trouble.sinceMs >= limitMs) {
      const message = `Gave up on group ${JSON.stringify(this.#coordinator.group)} after ${limitMs} ms. ${error.message}`;
      this.#fail(new TailraceError(error.code, message, { cause: error }));
      return;
    }
    this.#backoffTimer ??= platform.clock.after(backoffMs(++this.#trouble.failures, platform.random), () => {
      this.#backoffTimer = undefined;
      this.#sendSoon();
    });
  }

  #fail(error: unknown): void {
    this.#end();
    this.#events.onFailure(error);
  }

  #end(): void {
    this.#isOver = true;
    this.#dueTimer?.cancel();
    this.#backoffTimer?.cancel();
    this.#endDoubt();
  }

  #endDoubt(): void {
    this.#doubt?.resolve();
    this.#doubt = undefined;
  }
}

function summaryOf(blockages: readonly Blockage[]): string {
  return blockages
    .map(({ topicId, partition, offset, attempts }) => [topicId, partition, offset, attempts])
    .join();
}
