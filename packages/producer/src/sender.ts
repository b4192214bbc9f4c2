import { failureFields, Router } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { type Deferred, deferred } from '@tailrace/platform';
import { Compressor } from './compressor.js';
import { PRODUCER_EVENTS } from './events.js';
import { Lane, type LaneContext, type Lanes, type Pace } from './lane.js';
import { MAX_RECORD_COUNT, MemoryPool } from './memory-pool.js';
import type { ProducerSettings } from './options.js';
import { Outcome } from './outcome.js';
import { RecordClock } from './record-clock.js';
import { SendError } from './send-error.js';
import type { ProducerIdSlot, TransactionScope } from './sequencer.js';

const TURN_BYTES = 2 * 1024 * 1024;

/** What a producer's topics share: memory, connections, and the work at the end of each turn of the event loop. */
export class Sender implements LaneContext {
  readonly settings: ProducerSettings;
  readonly router: Router;
  readonly pool: MemoryPool;
  readonly compressor: Compressor;
  readonly recordClock: RecordClock;
  readonly producerId: ProducerIdSlot = { current: undefined };
  /** The one that every undelivered record belongs to. Any failure dooms it. */
  transaction: TransactionScope | undefined;
  /** Of the records taken in this turn. */
  turnBytes = 0;

  readonly #lanes = new Map<string, Lanes>();
  /** They fail when the turn ends, so that a loop which retries at once still lets the event loop run. */
  readonly #refusals = new Map<Outcome, SendError>();
  #overflowRefusal: Outcome | undefined;
  #overflowCount = 0;
  /** Nothing lingers while this is above 0. */
  #flushCount = 0;
  #isFullReported = false;
  #isAwake = false;
  #turnEnd: Deferred<void> | undefined;

  constructor(settings: ProducerSettings) {
    this.settings = settings;
    this.router = new Router(settings, { createTopics: settings.createTopics });
    this.pool = new MemoryPool(settings);
    this.compressor = new Compressor(settings);
    this.recordClock = new RecordClock(settings.platform.clock);
  }

  get refusals(): Iterable<Outcome> {
    return this.#refusals.keys();
  }

  /** Whether a loop of sends should let the event loop run, so that sending overlaps with making records. */
  get isTurnLong(): boolean {
    return this.turnBytes >= TURN_BYTES;
  }

  /** Resolves once the event loop has had a turn, and what was due has been sent. */
  get turnEnd(): Promise<void> {
    this.wake();
    this.#turnEnd ??= deferred();
    return this.#turnEnd.promise;
  }

  wake(): void {
    if (this.#isAwake) return;
    this.#isAwake = true;
    this.settings.platform.clock.defer(this.#endTurn);
  }

  /** Lets nothing linger until `wait` settles. */
  async hurry<T>(wait: Promise<T>): Promise<T> {
    this.#flushCount++;
    this.wake();
    try {
      return await wait;
    } finally {
      this.#flushCount--;
    }
  }

  /** Fails records that were taken. */
  fail(outcome: Outcome, error: SendError): void {
    outcome.fail(error);
    this.transaction?.fail(error);
    // An abort is reported once, and not for each batch that it drops.
    if (error.code === 'TRANSACTION_ABORTED') return;
    const { topic, partition, count } = outcome;
    this.#reportFailure(error, count, partition < 0 ? { topic } : { topic, partition });
  }

  /** For when every partition has abandoned its attempts. New requests need not wait for the replies to those. */
  forgetRequests(): void {
    for (const { main, lagging } of this.#lanes.values()) {
      main.forgetRequests();
      lagging.forgetRequests();
    }
  }

  lanesTo(address: string): Lanes {
    const lanes = this.#lanes.get(address) ?? {
      main: new Lane(this, address, false),
      lagging: new Lane(this, address, true),
    };
    this.#lanes.set(address, lanes);
    return lanes;
  }

  newOutcome(topic: string, partition?: number): Outcome {
    const outcome = new Outcome(topic, partition);
    outcome.deadlineMs = this.settings.platform.clock.monotonic() + this.settings.deliveryTimeoutMs;
    return outcome;
  }

  /** The outcome of a record that is not taken. */
  refuse(cause: TailraceError): Outcome {
    const outcome = new Outcome();
    const error = new SendError(cause, false);
    this.#refusals.set(outcome, error);
    this.transaction?.fail(error);
    this.wake();
    return outcome;
  }

  /** A runaway loop can be refused millions of times in a turn, so those records share one error. */
  refuseOverflow(): Outcome {
    const { bufferBytes, overflowBytes } = this.settings;
    this.#overflowCount++;
    this.#overflowRefusal ??= this.refuse(
      new TailraceError(
        'BUFFER_FULL',
        `The producer holds all that it may: ${bufferBytes + overflowBytes} bytes (bufferBytes plus overflowBytes) ` +
          `or ${MAX_RECORD_COUNT} undelivered records. Await producer.ready() between sends to match the broker's pace.`,
      ),
    );
    this.transaction?.fail(this.#refusals.get(this.#overflowRefusal));
    return this.#overflowRefusal;
  }

  overdue(destination: string, cause: TailraceError | undefined): TailraceError {
    const why = cause ? `The last failure: ${cause.message}` : 'The broker is slow or is not answering.';
    return new TailraceError(
      'TIMEOUT',
      `Delivery to ${destination} took longer than ${this.settings.deliveryTimeoutMs} ms (deliveryTimeoutMs). ${why}`,
      { cause },
    );
  }

  get #pace(): Pace {
    if (this.#flushCount > 0 || this.pool.isFull) return 'hurried';
    return this.isTurnLong && !this.pool.isNearlyFull ? 'bulk' : 'usual';
  }

  #reportFailure(error: SendError, recordCount: number, place?: { topic: string; partition?: number }): void {
    const event = error.code === 'OFFSET_CONFLICT' ? PRODUCER_EVENTS.conflict : PRODUCER_EVENTS.failure;
    this.settings.diagnostics.report(event, () => ({
      ...place,
      recordCount,
      mayHaveBeenWritten: error.mayHaveBeenWritten,
      ...failureFields(error),
    }));
  }

  /** A busy producer hovers around full, so it has to drain by half before that is news again. */
  #reportIfFull(): void {
    const { isFull, usedBytes, recordCount } = this.pool;
    const { bufferBytes, diagnostics } = this.settings;
    if (isFull && !this.#isFullReported) {
      diagnostics.report(PRODUCER_EVENTS.bufferFull, () => ({ usedBytes, bufferBytes, recordCount }));
    }
    this.#isFullReported = isFull || (this.#isFullReported && usedBytes > bufferBytes / 2);
  }

  readonly #endTurn = (): void => {
    const pace = this.#pace;
    this.#isAwake = false;
    this.turnBytes = 0;
    this.recordClock.expire();
    if (!this.transaction || this.transaction.producer) {
      for (const { main, lagging } of this.#lanes.values()) {
        main.pump(pace);
        lagging.pump(pace);
      }
    }

    this.#reportIfFull();
    for (const [outcome, error] of this.#refusals) {
      outcome.fail(error);
      this.#reportFailure(error, outcome === this.#overflowRefusal ? this.#overflowCount : 1);
    }
    this.#refusals.clear();
    this.#overflowRefusal = undefined;
    this.#overflowCount = 0;
    this.#turnEnd?.resolve();
    this.#turnEnd = undefined;
  };
}
