import { worthRetrying } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { Queue } from '@tailrace/platform';
import type { ProduceEntry } from '@tailrace/protocol';
import type { RecordDraft } from '@tailrace/records';
import { Batch } from './batch.js';
import { CompressionBackoff } from './compressor.js';
import { reportRetry, reportWritten } from './events.js';
import type { LagQuery } from './lag.js';
import type { BatchSource, Lane, Lanes } from './lane.js';
import type { Outcome } from './outcome.js';
import { OffsetConflict, SendError } from './send-error.js';
import type { Sender } from './sender.js';
import { Sequencer } from './sequencer.js';

/** How many of a producer's batches the broker remembers for each partition, and so can recognise when retried. */
const WINDOW = 5;
/** Under `lingerMs: 'auto'`, a batch of this size has little to gain from waiting. */
const AUTO_RIPE_BYTES = 16 * 1024;

export interface PartitionRoute {
  readonly topicId: string;
  readonly leaderEpoch: number;
  readonly brokerId: number;
  /** The ways to the leader, or why there are none. */
  readonly lanes: Lanes | TailraceError;
  readonly batchLimitBytes: number;
}

/**
 * One partition's undelivered batches, oldest first. They are sent in order, several at a time. After a failed attempt
 * nothing more is sent until every attempt has come back; then the oldest batch's failure decides what happens to all.
 * A new leader epoch cuts that short: attempts under way are abandoned, and made again under the same numbers.
 */
export class PartitionQueue implements BatchSource {
  /** Rounds of attempts that have failed since the last success. */
  failureCount = 0;
  generation = 0;

  readonly #sender: Sender;
  readonly #topic: string;
  readonly #partition: number;
  readonly #onStall: (queue: PartitionQueue) => void;
  readonly #sequencer: Sequencer;
  readonly #batches = new Queue<Batch>();
  readonly #backoff = new CompressionBackoff();
  #route: PartitionRoute;
  /** `draining` waits for attempts to come back, and `stalled` for `resume`. */
  #state: 'sending' | 'draining' | 'stalled' = 'sending';
  /** The newest batch, while it takes records. */
  #open: Batch | undefined;
  /** Whether the open batch should be sent without waiting for more. */
  #isOpenRipe = false;
  /** The size at which the open batch next needs attention: when it ripens, then when it is full. */
  #nextStopBytes = 0;
  #lastBatchBytes = 0;
  /** Index in `#batches` of the next to send. */
  #nextIndex = 0;
  #inFlightCount = 0;
  #lastSetback: TailraceError | undefined;
  #isLagging = false;
  /** Whether the leader may lack batches that an earlier one acknowledged. */
  #mayHaveGap = false;

  /** `onStall` should look up the route again after a pause, and then call `resume`. */
  constructor(
    sender: Sender,
    { topic, partition }: { topic: string; partition: number },
    route: PartitionRoute,
    onStall: (queue: PartitionQueue) => void,
  ) {
    this.#sender = sender;
    this.#topic = topic;
    this.#partition = partition;
    this.#route = route;
    this.#onStall = onStall;
    this.#sequencer = new Sequencer(sender.producerId);
  }

  get isHealthy(): boolean {
    const isTroubled = this.#batches.length > 0 && (this.failureCount > 0 || this.#isLagging);
    return this.#state === 'sending' && this.#lane !== undefined && !isTroubled;
  }

  /** Whether the running transaction has sent a batch here. */
  get isInTransaction(): boolean {
    const { transaction } = this.#sender;
    return transaction !== undefined && this.#sequencer.hasSealedIn(transaction);
  }

  get lagQuery(): LagQuery {
    const { topicId, leaderEpoch, brokerId } = this.#route;
    return { topicId, partition: this.#partition, leaderEpoch, brokerId };
  }

  get isNextRipe(): boolean {
    return this.#isOpenRipe || this.#batches.at(this.#nextIndex) !== this.#open;
  }

  get nextSizeBytes(): number {
    return this.#next.sizeBytes;
  }

  get #next(): Batch {
    return this.#batches.at(this.#nextIndex) as Batch;
  }

  get #lane(): Lane | undefined {
    const { lanes } = this.#route;
    if (lanes instanceof TailraceError) return undefined;
    return this.#isLagging ? lanes.lagging : lanes.main;
  }

  /** Adds the record to the open batch, if there is one and it has room. */
  tryAppend(draft: RecordDraft): Outcome | undefined {
    const open = this.#open;
    if (open === undefined) return undefined;
    return open.tryAppend(draft, this.#nextStopBytes) ? open.outcome : this.#ripenAndAppend(draft);
  }

  append(draft: RecordDraft): Outcome {
    return this.tryAppend(draft) ?? this.#startBatch(draft);
  }

  /** For a whole batch with an expected offset. */
  appendConditional(batch: Batch): void {
    this.#closeOpenBatch();
    this.#batches.push(batch);
    this.#sender.compressor.finish(batch, this.#backoff, () => this.#offer());
    this.#offer();
  }

  finishNext(): boolean {
    const batch = this.#next;
    if (batch === this.#open) {
      batch.isCutShort = !this.#isOpenRipe;
      this.#closeOpenBatch();
    }
    return batch.bytes !== undefined;
  }

  take(): { batch: Batch; entry: ProduceEntry; isUnripe: boolean } {
    const batch = this.#next;
    const bytes = batch.bytes as Buffer;
    const isUnripe = batch.isCutShort && !batch.isSequenced;
    if (!batch.isSequenced) this.#seal(bytes, batch.outcome.count);
    batch.isSequenced = true;
    batch.isInFlight = true;
    this.#inFlightCount++;
    this.#nextIndex++;
    this.#offer();
    const { topicId, leaderEpoch } = this.#route;
    const { expectedOffset } = batch;
    const entry = { topicId, partition: this.#partition, leaderEpoch, batch: bytes, expectedOffset };
    return { batch, entry, isUnripe };
  }

  onWritten(batch: Batch, baseOffset: number, wasPrompt: boolean): void {
    if (this.#isLagging && wasPrompt) {
      this.#lane?.withdraw(this);
      this.#isLagging = false;
    }
    if (!batch.outcome.isSettled) {
      batch.outcome.succeed(baseOffset);
      reportWritten(this.#sender.settings, batch, baseOffset);
      this.#onAnswered(batch);
    }
    this.#onAttemptEnded(batch);
  }

  /** The batch was alone in flight, so those behind it have no numbers yet, and can go on. */
  onConflict(batch: Batch, endOffset: number): void {
    if (!batch.outcome.isSettled) {
      const expectedOffset = batch.expectedOffset ?? -1;
      // Until the partition is past the expected offset, a delayed attempt can still be written under these numbers.
      const mayYetLand = batch.isInDoubt && endOffset <= expectedOffset;
      if (mayYetLand) this.#sequencer.restart();
      else this.#sequencer.rewind(batch.outcome.count);
      const conflict = new OffsetConflict(this.#name, expectedOffset, endOffset);
      this.#sender.fail(batch.outcome, new SendError(conflict, mayYetLand));
      this.#onAnswered(batch);
    }
    this.#onAttemptEnded(batch);
  }

  onFailed(batch: Batch, error: TailraceError, mayHaveWritten: boolean): void {
    if (!batch.outcome.isSettled) {
      batch.isInDoubt ||= mayHaveWritten;
      this.#noteSetback(batch, error);
    }
    this.#onAttemptEnded(batch);
  }

  onBlocked(error: TailraceError): void {
    this.#noteSetback(this.#next, error);
    this.#advance();
  }

  regroup(isLagging: boolean): void {
    this.#abandonAttempts();
    this.#isLagging = isLagging;
    this.#offer();
  }

  reroute(route: PartitionRoute): void {
    if (route.leaderEpoch > this.#route.leaderEpoch) {
      if (this.#inFlightCount > 0) {
        this.#reportRetry(new TailraceError('NOT_LEADER', `The leader of ${this.#name} has changed.`));
      }
      this.#abandonAttempts();
      this.failureCount = 0;
      this.#isLagging = false;
      this.#mayHaveGap = this.#sender.settings.acks !== 'all';
    } else if (route.lanes !== this.#route.lanes) {
      this.#lane?.withdraw(this);
    }
    this.#route = route;
    this.#offer();
  }

  resume(): void {
    if (this.#state !== 'stalled') return;
    this.#state = 'sending';
    this.#offer();
  }

  /** Fails everything once the oldest batch is overdue. */
  expire(nowMs: number): void {
    const deadlineMs = this.#batches.at(0)?.outcome.deadlineMs ?? Infinity;
    if (nowMs >= deadlineMs) this.failAll(this.#sender.overdue(this.#name, this.#lastSetback));
  }

  /** No record may overtake one that failed, so they fail together. */
  failAll(cause: TailraceError): void {
    if (this.#batches.length === 0) return;
    this.#lane?.withdraw(this);
    this.#open = undefined;
    this.#nextIndex = 0;
    this.#sequencer.restart();
    for (const batch of this.#batches.drain()) {
      if (batch.outcome.isSettled) continue;
      this.#sender.fail(batch.outcome, new SendError(cause, batch.isInDoubt || batch.isInFlight));
      batch.release();
    }
  }

  /** Like `failAll`, and what comes next is not held up by the attempts under way, nor by earlier failures. */
  drop(cause: TailraceError): void {
    this.failAll(cause);
    this.#abandonAttempts();
    this.failureCount = 0;
    this.#lastSetback = undefined;
  }

  *outcomes(): Generator<Outcome> {
    for (const batch of this.#everyBatch()) yield batch.outcome;
  }

  get #name(): string {
    return `${this.#topic}/${this.#partition}`;
  }

  *#everyBatch(): Generator<Batch> {
    for (let index = 0; index < this.#batches.length; index++) yield this.#batches.at(index) as Batch;
  }

  #seal(bytes: Buffer, recordCount: number): void {
    const { transaction } = this.#sender;
    if (transaction) this.#sequencer.sealIn(transaction, bytes, recordCount);
    else this.#sequencer.seal(bytes, recordCount);
  }

  #onAnswered(batch: Batch): void {
    batch.release();
    this.failureCount = 0;
    this.#lastSetback = undefined;
  }

  #ripenAndAppend(draft: RecordDraft): Outcome | undefined {
    if (this.#isOpenRipe) return undefined;
    this.#isOpenRipe = true;
    this.#nextStopBytes = this.#route.batchLimitBytes;
    this.#offer();
    return this.tryAppend(draft);
  }

  #startBatch(draft: RecordDraft): Outcome {
    const followsFullBatch = this.#open !== undefined;
    this.#closeOpenBatch();
    const { pool, settings } = this.#sender;
    const { batchLimitBytes } = this.#route;
    const outcome = this.#sender.newOutcome(this.#topic, this.#partition);
    // A partition with a backlog will fill this batch too, however short memory is, and growing it would only copy.
    const minBytes = followsFullBatch ? Math.min(this.#lastBatchBytes, batchLimitBytes) : 0;
    const batch = new Batch(pool, outcome, draft, minBytes, this.#lastBatchBytes);
    this.#batches.push(batch);
    this.#open = batch;
    const ripeBytes =
      settings.lingerMs === 'auto' ? Math.min(batchLimitBytes, AUTO_RIPE_BYTES) : batchLimitBytes;
    this.#isOpenRipe = batch.sizeBytes >= ripeBytes;
    this.#nextStopBytes = this.#isOpenRipe ? batchLimitBytes : ripeBytes;
    this.#offer();
    return outcome;
  }

  #closeOpenBatch(): void {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    this.#lastBatchBytes = open.sizeBytes;
    this.#sender.compressor.finish(open, this.#backoff, () => this.#offer());
  }

  /** Tells the lane if there is a batch that may be sent now. */
  #offer(): void {
    if (this.#state !== 'sending') return;
    // A later batch can be acknowledged while an earlier one has to be retried.
    while (this.#batches.at(this.#nextIndex)?.outcome.isSettled) this.#nextIndex++;
    if (this.#nextIndex >= Math.min(WINDOW, this.#batches.length)) return;
    // A conditional batch is alone in flight.
    if (
      this.#nextIndex > 0 &&
      (this.#next.expectedOffset ?? this.#batches.at(0)?.expectedOffset) !== undefined
    )
      return;
    const { lanes } = this.#route;
    if (lanes instanceof TailraceError) this.onBlocked(lanes);
    else this.#lane?.offer(this);
  }

  #abandonAttempts(): void {
    this.#lane?.withdraw(this);
    this.generation++;
    this.#inFlightCount = 0;
    this.#nextIndex = 0;
    this.#state = 'sending';
    for (const batch of this.#everyBatch()) {
      batch.isInDoubt ||= batch.isInFlight;
      batch.isInFlight = false;
      batch.setback = undefined;
    }
  }

  #noteSetback(batch: Batch, error: TailraceError): void {
    batch.setback = error;
    this.#lane?.withdraw(this);
    if (this.#state === 'sending') this.#state = 'draining';
  }

  #onAttemptEnded(batch: Batch): void {
    batch.isInFlight = false;
    this.#inFlightCount--;
    while (this.#batches.at(0)?.outcome.isSettled) {
      this.#batches.shift();
      if (this.#nextIndex > 0) this.#nextIndex--;
    }
    this.#advance();
  }

  #advance(): void {
    if (this.#state !== 'draining' || this.#inFlightCount > 0) {
      this.#offer();
      return;
    }
    this.#state = 'stalled';
    this.#nextIndex = 0;
    this.failureCount++;
    const setback = this.#batches.at(0)?.setback;
    if (setback) this.#actOn(setback);
    if (setback && this.#batches.length > 0) this.#reportRetry(setback);
    this.#onStall(this);
  }

  #reportRetry(cause: TailraceError): void {
    reportRetry(this.#sender.settings, { topic: this.#topic, partition: this.#partition }, cause);
  }

  #actOn(setback: TailraceError): void {
    this.#lastSetback = setback;
    const batches = [...this.#everyBatch()];
    for (const batch of batches) batch.setback = undefined;
    if (!worthRetrying(setback)) {
      this.failAll(setback);
    } else if (hasCode(setback, 'OUT_OF_ORDER_SEQUENCE')) {
      // A leader that lacks an acknowledged batch lacks all that follow it, so those can be numbered anew. Otherwise
      // the broker has forgotten this producer, and under new numbers would not recognise a batch that it already has.
      // A transaction has no other numbers to take.
      if (this.#sender.transaction || (!this.#mayHaveGap && batches.some((batch) => batch.isInDoubt))) {
        this.failAll(setback);
      } else {
        this.#mayHaveGap = false;
        this.#sequencer.restart();
        for (const batch of batches) batch.isSequenced = false;
      }
    }
  }
}
