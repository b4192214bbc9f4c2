import { hasCode, type TailraceError } from '@tailrace/errors';
import { isCandidate, type Reconcile, type Reconciled, type TombstoneFloor } from '@tailrace/rpc';
import { type LogPoint, locate, pointAt, readRun } from '@tailrace/storage';
import type { Leader } from '../core/leader.js';
import type { StreamRun } from '../core/log-stream.js';
import type { Loan } from '../shard/loan.js';
import { hasEnoughInSync, isAwaited, isProposed, type Progress } from './in-sync.js';
import type { Peer } from './peer.js';

/** A follower that has not synced what the leader had this long ago leaves the in-sync set. */
const MAX_LAG_MS = 5000;
const COMPARE_INTERVAL_MS = 1000;
const PROOF_INTERVAL_MS = 30_000;

/** A leader's dealings with one run of one follower: first to agree on its log's end, then to push from there. */
export class RemoteReplica implements Progress {
  readonly leader: Leader;
  readonly peer: Peer;
  synced: LogPoint | undefined;
  isJoining = false;
  /** The reconciliation under way, or the stream that it opened. Whatever names another is out of date. */
  streamId = 0;
  /** Failures since the last success, for the pause before the next attempt. */
  failureCount = 0;
  /** A run has been read for it and not sent yet, so no other may be. */
  isGathering = false;
  /** It has compacted below this offset. Only its word on this stream counts, since it may have begun afresh. */
  cleanOffset = 0;
  /** The leader's round at the last push that was read for it, and at the last that it took. */
  sentRound = 0;
  confirmedRound = 0;
  #sentTombstoneFloor = 0;
  #uncomparedMs = 0;
  #sent: LogPoint | undefined;
  #sentHighWatermark = -1;
  /** Why the follower has to begin afresh, if it has. */
  #restart: 'behind' | 'unusable' | undefined;
  /** Until the leader's log may be read through again. Infinite while it is being read. */
  #untilProofMs = 0;
  #lagMs = 0;
  #lagTarget: LogPoint;
  #lagTargetRound = 0;
  #partitionEpoch: number;
  #closed = false;

  constructor(leader: Leader, peer: Peer) {
    this.leader = leader;
    this.peer = peer;
    this.#lagTarget = leader.log.end;
    this.#partitionEpoch = leader.state.partitionEpoch;
    peer.add(this);
  }

  get brokerId(): number {
    return this.peer.brokerId;
  }

  get brokerEpoch(): number {
    return this.peer.brokerEpoch;
  }

  get isLagging(): boolean {
    return this.#lagMs > MAX_LAG_MS;
  }

  /** Copying to it holds up no producer, and so is throttled. */
  get isCatchingUp(): boolean {
    return !isAwaited(this.leader, this) && hasEnoughInSync(this.leader.state);
  }

  get hasNews(): boolean {
    if (!this.#sent || this.isGathering) return false;
    const { log, round } = this.leader;
    return this.#sent.offset < log.end.offset || this.#sentHighWatermark < 0 || this.sentRound < round;
  }

  /** Follows a change of metadata. */
  update(): void {
    const { leader, brokerId } = this;
    const { partitionEpoch, inSync } = leader.state;
    const hasChanged = partitionEpoch !== this.#partitionEpoch;
    this.#partitionEpoch = partitionEpoch;
    // In metadata that this leader skipped, the follower may have been moved away and back, and lost its log.
    if (hasChanged && !inSync.includes(brokerId) && this.streamId !== 0) this.#retry(undefined);
    if (leader.state.inSync.includes(brokerId) || !leader.replica.context.isLive(brokerId))
      this.isJoining = false;
    this.peer.offer(this);
  }

  onAppended(sizeBytes: number): void {
    // Only the backlog is throttled. Otherwise a follower could never catch a partition that is busier than the limit.
    if (this.#sent && this.isCatchingUp) this.peer.throttle.grant(sizeBytes);
    this.peer.offer(this);
  }

  /** Lag is counted in ticks and not read from the clock, so a leader that was paused blames no follower. */
  tick(intervalMs: number): void {
    const { leader } = this;
    const wasLagging = this.isLagging;
    this.#lagMs += intervalMs;
    this.#untilProofMs -= intervalMs;
    this.#noteProgress();
    if (this.isLagging) this.isJoining = false;
    if (this.isLagging !== wasLagging) leader.review();
    if (this.#sent && this.#sentHighWatermark < leader.highWatermark.offset) {
      // No batch has come to carry it.
      this.#sentHighWatermark = -1;
      this.peer.offer(this);
    }
    this.#uncomparedMs += intervalMs;
    const { compaction, tombstoneFloor } = leader.log;
    const differs = this.cleanOffset < compaction.cleanOffset || this.#sentTombstoneFloor < tombstoneFloor;
    if (this.#sent && differs && this.#uncomparedMs >= COMPARE_INTERVAL_MS) {
      this.#uncomparedMs = 0;
      this.peer.compareCompaction(this);
    }
  }

  /** A follower that has yet to be checked against the floor must not take it up. */
  get tombstoneFloor(): TombstoneFloor {
    return { streamId: this.streamId, offset: this.#sent ? this.leader.log.tombstoneFloor : 0 };
  }

  onCompared({ streamId, offset }: TombstoneFloor, cleanOffset: number): void {
    if (!this.#isOn(streamId) || !this.#sent) return;
    this.#sentTombstoneFloor = offset;
    this.cleanOffset = cleanOffset;
    this.leader.raiseTombstoneFloor();
  }

  reconciliation(streamId: number): Reconcile {
    const { state, log, epoch, epochs } = this.leader;
    const startOffset = log.start.offset;
    const restarts = this.#restart === 'behind' || (this.#restart === 'unusable' && !this.#isTrusted);
    this.streamId = streamId;
    this.#restart = undefined;
    return {
      topicId: state.topicId,
      partition: state.partition,
      leaderEpoch: epoch,
      minPartitionEpoch: state.inSync.includes(this.brokerId) ? 0 : state.partitionEpoch,
      streamId,
      startOffset,
      epochs,
      restart: restarts
        ? {
            producers: JSON.stringify(log.transactions.producersAt(startOffset)),
            tombstoneFloor: log.tombstoneFloor,
          }
        : undefined,
    };
  }

  async onReconciled(streamId: number, { endOffset, settledOffset }: Reconciled): Promise<void> {
    const { leader } = this;
    const { log } = leader;
    if (!this.#isOn(streamId)) return;
    // Its log is from a time when it was not assigned, so the floor rose without it and it has missed tombstones.
    const isStale = settledOffset < log.tombstoneFloor && !this.#isTrusted;
    let batchStart: LogPoint | undefined;
    let point: LogPoint | undefined;
    try {
      if (!isStale && endOffset >= log.start.offset && endOffset <= log.end.offset) {
        batchStart = await locate(log, endOffset);
        point = await pointAt(log, endOffset, batchStart);
      }
    } catch (error) {
      if (this.#isOn(streamId)) this.#retry(leader.explainReadFailure(error));
      return;
    }
    if (!this.#isOn(streamId)) return;
    if (!batchStart || !point) {
      this.#restart = endOffset < log.start.offset ? 'behind' : 'unusable';
      this.#retry(undefined);
      return;
    }
    this.#sent = point;
    this.#sentHighWatermark = -1;
    this.onSynced(streamId, batchStart);
    this.peer.offer(this);
  }

  /** The next batches to push, or with none, a run that carries only the high watermark. */
  async read(maxBytes: number, memory: Loan): Promise<StreamRun | undefined> {
    const { leader, streamId } = this;
    const { log, highWatermark } = leader;
    const start = this.#sent;
    if (!start) return undefined;
    try {
      // What has committed is read apart from the rest, so that it can leave by sendfile.
      const inSegments = start.offset < Math.min(highWatermark.offset, log.tail.start.offset);
      const limit = inSegments ? highWatermark : log.end;
      const request = { from: start, limit, maxBytes, maxFirstBatchBytes: Infinity, allocate: memory.take };
      const run =
        start.offset === log.end.offset
          ? { part: Buffer.alloc(0), sizeBytes: 0, end: start }
          : await readRun(log, request);
      if (!run || !this.#isOn(streamId)) {
        run?.release?.();
        return undefined;
      }
      this.#sent = run.end;
      this.sentRound = leader.round;
      this.#sentHighWatermark = leader.highWatermark.offset;
      return { ...run, start, aborted: [] };
    } catch (error) {
      if (!this.#isOn(streamId)) return undefined;
      this.#retry(start.offset < log.start.offset ? undefined : leader.explainReadFailure(error));
      return undefined;
    }
  }

  onSynced(streamId: number, point: LogPoint, round = 0): void {
    if (!this.#isOn(streamId) || !this.#sent) return;
    const { leader } = this;
    this.confirmedRound = Math.max(this.confirmedRound, round);
    if (this.synced && point.offset > this.synced.offset) this.failureCount = 0;
    if (!this.synced || point.offset > this.synced.offset) this.synced = point;
    this.#noteProgress();
    const isClose = this.#sent.offset >= leader.highWatermark.offset && !this.isLagging;
    if (isClose && !isAwaited(leader, this) && leader.replica.context.isLive(this.brokerId))
      this.isJoining = true;
    leader.review();
  }

  /** The follower refused a reconciliation, or with `offset`, the batch there. */
  onRefused(streamId: number, error: TailraceError, offset?: number): void {
    if (!this.#isOn(streamId)) return;
    const { leader } = this;
    if (error.code === 'NOT_LEADER') {
      // It has heard of a later epoch, so nothing can commit in this one.
      leader.resign();
      return;
    }
    const isDamaged = error.code === 'CORRUPT_DATA' && offset === undefined;
    if (isDamaged) void this.#restartOnceProven();
    else if (error.code === 'CORRUPT_DATA' && offset !== undefined) void leader.verify(offset);
    // Waiting for a follower whose disk has failed it would only hold up producers.
    const isOwnFault = hasCode(error, 'DISK_FULL', 'DISK_FAILED') || isDamaged || this.#restart !== undefined;
    if (isOwnFault) {
      this.#lagMs = Infinity;
      this.#lagTarget = leader.log.end;
    }
    this.#retry(error);
  }

  /** Forgets the stream. What the follower has synced is asked again, since it may have restarted. */
  endStream(): void {
    this.streamId = 0;
    this.#sent = undefined;
    this.synced = undefined;
    this.cleanOffset = 0;
    this.#sentTombstoneFloor = 0;
    this.isJoining = false;
    this.leader.review();
  }

  close(): void {
    this.#closed = true;
    this.streamId = 0;
    this.#sent = undefined;
    this.peer.remove(this);
  }

  /** A replica that could be elected must keep what it has, unless all of that is gone from the leader anyway. */
  get #isTrusted(): boolean {
    const { state, proposal } = this.leader;
    return isCandidate(state, this.brokerId) || isProposed(proposal, this.brokerId);
  }

  /** A damaged follower may have the last sound copy of what the leader has lost unawares, so the leader looks first. */
  async #restartOnceProven(): Promise<void> {
    if (this.#isTrusted || this.#restart || this.#untilProofMs > 0) return;
    this.#untilProofMs = Infinity;
    const { replica, log } = this.leader;
    const isSound = await replica.context.store.proveSound(log);
    this.#untilProofMs = isSound ? 0 : PROOF_INTERVAL_MS;
    if (isSound && !this.#sent) this.#restart = 'unusable';
  }

  #isOn(streamId: number): boolean {
    return streamId === this.streamId && !this.#closed;
  }

  #noteProgress(): void {
    if (!this.synced || this.synced.offset < this.#lagTarget.offset) return;
    if (this.confirmedRound < this.#lagTargetRound) return;
    this.#lagTarget = this.leader.log.end;
    this.#lagTargetRound = this.leader.round;
    this.#lagMs = 0;
  }

  #retry(reason: TailraceError | undefined): void {
    this.failureCount++;
    this.endStream();
    this.peer.retryLater(this, reason);
  }
}
