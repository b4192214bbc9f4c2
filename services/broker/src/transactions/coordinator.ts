import { TailraceError } from '@tailrace/errors';
import { type Clock, repeat, type Timer } from '@tailrace/platform';
import {
  quote,
  type TransactionAbortResponse,
  type TransactionalProducer,
  type TransactionEndRequest,
  type TransactionEndResponse,
  type TransactionEnlistRequest,
  type TransactionEnlistResponse,
  type TransactionInitRequest,
  type TransactionInitResponse,
  TransactionOutcome,
  type TransactionStatus,
} from '@tailrace/rpc';
import type { Logger } from 'pino';
import { attempt } from '../machines/attempt.js';
import type { Service } from '../machines/machine.js';
import type { Decision, StateLog } from '../machines/state-log.js';
import * as decide from './decisions.js';
import { Ending } from './ending.js';
import { checkRoomForId, checkTransactionTimeout, ID_LIFETIME_MS } from './limits.js';
import type { MarkerSender } from './marker-sender.js';
import {
  isEnding,
  isOpen,
  type Transaction,
  type TransactionRecord,
  type TransactionTable,
} from './state.js';

const TICK_MS = 250;
const EXPIRY_INTERVAL_MS = 60 * 60 * 1000;

export interface CoordinatorContext {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly markers: MarkerSender;
  surroundings(): decide.Surroundings;
}

/** Serves the transactional ids of one partition. The decisions are made elsewhere; this runs them, and keeps the time. */
export class TransactionCoordinator implements Service {
  readonly #context: CoordinatorContext;
  readonly #table: TransactionTable;
  readonly #log: StateLog<TransactionRecord>;
  /** Of the open transactions, by the monotonic clock. */
  readonly #deadlinesMs = new Map<string, number>();
  readonly #endings = new Map<string, Ending>();
  /** Endings whose outcome could not be seen to commit. */
  readonly #unconfirmed = new Set<Ending>();
  readonly #timers: Timer[];

  constructor(context: CoordinatorContext, table: TransactionTable, log: StateLog<TransactionRecord>) {
    this.#context = context;
    this.#table = table;
    this.#log = log;
    this.#timers = [
      repeat(context.clock, TICK_MS, () => this.#tick()),
      repeat(context.clock, EXPIRY_INTERVAL_MS, () => this.#forgetIdleIds()),
    ];
    for (const id of table.heads.keys()) this.#follow(id);
  }

  async init(request: TransactionInitRequest): Promise<TransactionInitResponse> {
    const id = request.transactionalId;
    checkTransactionTimeout(request.timeoutMs);
    await this.#waitForMarkers(id);
    const reply = await this.#change(id, (world) => {
      const transaction = this.#table.get(id);
      if (!transaction) checkRoomForId(this.#table.heads.size);
      return decide.init(transaction, request, world);
    });
    await this.#waitForMarkers(id);
    if (this.#endings.get(id)?.isMarked === false) decide.checkNotEnding(this.#known(id));
    return reply;
  }

  async enlist(
    producer: TransactionalProducer,
    request: TransactionEnlistRequest,
  ): Promise<TransactionEnlistResponse> {
    const id = producer.transactionalId;
    await this.#waitForMarkers(id);
    return this.#change(id, (world) => decide.enlist(this.#known(id), producer, request, world));
  }

  async end(
    producer: TransactionalProducer,
    request: TransactionEndRequest,
  ): Promise<TransactionEndResponse> {
    const id = producer.transactionalId;
    const reply = await this.#change(id, (world) => decide.end(this.#known(id), producer, request, world));
    await this.#waitForMarkers(id);
    return reply;
  }

  async abort(id: string): Promise<TransactionAbortResponse> {
    const reply = await this.#change(id, (world) => {
      const why = TransactionOutcome.TRANSACTION_OUTCOME_ABORTED_BY_OPERATOR;
      const records = decide.abandon(this.#known(id), why, world);
      return { records, reply: { aborted: records.length > 0 } };
    });
    await this.#waitForMarkers(id);
    return reply;
  }

  list(): Promise<TransactionStatus[]> {
    return this.#log.answer(() => Array.from(this.#table.heads.keys(), (id) => this.#summary(id)));
  }

  inspect(id: string): Promise<TransactionStatus> {
    return this.#log.answer(() => {
      const transaction = this.#known(id);
      const { unmarked } = this.#endings.get(id) ?? new Ending(transaction);
      return {
        ...this.#summary(id),
        partitions: unmarked.flatMap(({ partition }) => partition ?? []),
        groups: unmarked.flatMap(({ group }) => group || []),
      };
    });
  }

  stop(): void {
    for (const timer of this.#timers) timer.cancel();
    for (const ending of this.#endings.values()) ending.stop();
  }

  #summary(id: string): TransactionStatus {
    const { head } = this.#known(id);
    const { timeoutMs, startedMs } = head;
    const state = this.#endings.get(id)?.isMarked ? decide.completedState(head) : head.state;
    // While a transaction ends, partitions know it by the id that its markers carry.
    const isRenamed = state === head.state && isEnding(head) && head.markerProducerId !== head.producerId;
    const epoch = isRenamed ? { producerId: head.markerProducerId, epoch: head.markerEpoch } : head;
    return {
      producer: decide.producerOf(id, epoch),
      state,
      timeoutMs,
      startedMs,
      partitions: [],
      groups: [],
    };
  }

  #known(id: string): Transaction {
    const transaction = this.#table.get(id);
    if (transaction) return transaction;
    throw new TailraceError(
      'UNKNOWN_TRANSACTION',
      `There is no transactional id ${quote(id)}. One is forgotten after 7 idle days.`,
    );
  }

  #waitForMarkers(id: string): Promise<void> | undefined {
    return this.#endings.get(id)?.hold(this.#context.clock);
  }

  #change<Reply>(
    id: string,
    decision: (world: decide.Surroundings) => Decision<TransactionRecord, Reply>,
  ): Promise<Reply> {
    return this.#log.answer(() => {
      this.#completeIfMarked(id);
      const { records, reply } = decision(this.#context.surroundings());
      this.#write(id, records);
      return reply;
    });
  }

  /** It waits for the id's next change or a tick, so that a busy producer's next transaction shares its sync. */
  #completeIfMarked(id: string): void {
    if (this.#endings.get(id)?.isMarked)
      this.#write(id, decide.complete(this.#known(id), this.#context.surroundings()));
  }

  #write(id: string, records: readonly TransactionRecord[]): void {
    this.#log.write(records);
    this.#follow(id);
  }

  /** Brings all that is not stored into line with the id's state. */
  #follow(id: string): void {
    const { clock } = this.#context;
    const transaction = this.#known(id);
    const { head } = transaction;
    if (!isOpen(head)) this.#deadlinesMs.delete(id);
    else if (!this.#deadlinesMs.has(id)) {
      // The coordinator that began it may have had a clock ahead of this one.
      const ageMs = Math.max(0, clock.now() - head.startedMs);
      this.#deadlinesMs.set(id, clock.monotonic() + head.timeoutMs - ageMs);
    }

    if (!isEnding(head)) this.#endings.delete(id);
    else if (!this.#endings.has(id)) {
      const ending = new Ending(transaction);
      this.#endings.set(id, ending);
      this.#sendOnceCommitted(ending);
    }
  }

  #sendOnceCommitted(ending: Ending): void {
    this.#unconfirmed.delete(ending);
    this.#log
      .answer(() => {})
      .then(
        () => ending.send(this.#context.markers),
        () => this.#unconfirmed.add(ending),
      );
  }

  #tick(): void {
    const { clock, logger, surroundings } = this.#context;
    for (const ending of [...this.#unconfirmed]) this.#sendOnceCommitted(ending);
    attempt(logger, {}, () => {
      for (const id of this.#endings.keys()) this.#completeIfMarked(id);
      const nowMs = clock.monotonic();
      for (const [id, deadlineMs] of this.#deadlinesMs) {
        if (deadlineMs > nowMs) continue;
        const why = TransactionOutcome.TRANSACTION_OUTCOME_TIMED_OUT;
        this.#write(id, decide.abandon(this.#known(id), why, surroundings()));
        logger.info({ transactionalId: id }, 'Aborted a transaction that timed out');
      }
    });
  }

  #forgetIdleIds(): void {
    const beforeMs = this.#context.clock.now() - ID_LIFETIME_MS;
    attempt(this.#context.logger, {}, () => {
      for (const [id, head] of this.#table.heads) {
        if (head.changedMs < beforeMs && !isOpen(head) && !isEnding(head))
          this.#log.write([{ id, part: 0, head: undefined }]);
      }
    });
  }
}
