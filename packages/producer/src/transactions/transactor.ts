import { checkOptions, checkValue, failureFields, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, type Deferred, deferred } from '@tailrace/platform';
import type { TransactionalProducer } from '@tailrace/rpc';
import type { RecordSerdes } from '@tailrace/serde';
import { PRODUCER_EVENTS } from '../events.js';
import { Intake } from '../intake.js';
import { type ProducerSettings, signalOf, type TransactionOptions, type WaitOptions } from '../options.js';
import { ignore } from '../quiet.js';
import { Sender } from '../sender.js';
import { Coordinator, type Ending } from './coordinator.js';
import { OpenTransaction, type TransactionTools } from './open-transaction.js';
import { TransactionResult } from './result.js';
import type { TransactionBody } from './transaction.js';
import { Turns } from './turns.js';
import { abortError, commitError, type Thrown } from './verdict.js';

const OPTION_RULES = { signal: is.signal, after: is.object };

/** Runs a producer's transactions in order. One has the epoch at a time, and the body of the next may run meanwhile. */
export class Transactor<K, V> {
  readonly #settings: ProducerSettings;
  readonly #serdes: RecordSerdes<K, V> | undefined;
  readonly #coordinator: Coordinator;
  /** A second set is made when two transactions overlap, so that an abort of one drops nothing of the other. */
  readonly #allTools: TransactionTools<K, V>[] = [];
  /** For running a body. */
  readonly #turns: Turns;
  /** Resolves when the transaction that had the last turn has no more use for the epoch. */
  #lastEnd: Promise<unknown> = Promise.resolve();
  readonly #results = new WeakSet<object>();
  /** Each aborts a transaction whose body or sends are running, without waiting for the body. */
  readonly #interrupts = new Set<(reason: unknown) => void>();
  /** While a body is on the stack, which is until its first `await`. */
  #isInBody = false;
  #closed: TailraceError | undefined;
  /** Once `close` has run out of patience, no body may start: nothing would interrupt it. */
  #hasGivenUp = false;

  constructor(settings: ProducerSettings, transactionalId: string, serdes: RecordSerdes<K, V> | undefined) {
    this.#settings = settings;
    this.#serdes = serdes;
    this.#coordinator = new Coordinator(settings, transactionalId);
    this.#turns = new Turns(settings.platform.clock, settings.transactionTimeoutMs);
  }

  get intakes(): Intake<K, V>[] {
    return this.#allTools.map(({ intake }) => intake);
  }

  run<Result>(body: TransactionBody<K, V, Result>, options: TransactionOptions = {}): Promise<Result> {
    const given = options?.after;
    const after = given instanceof TransactionResult && this.#results.has(given) ? given : undefined;
    const result = new TransactionResult(this.#runInOrder(body, options, after), after);
    this.#results.add(result);
    return result;
  }

  /** The transactions that were asked for have as long as one may take. Then, or at the signal, they are aborted. */
  async close(closed: TailraceError, options: WaitOptions | undefined): Promise<void> {
    const { platform, transactionTimeoutMs } = this.#settings;
    this.#closed = closed;
    const giveUp = () => {
      this.#hasGivenUp = true;
      this.#turns.refuseWaiting(closed);
      for (const interrupt of this.#interrupts) interrupt(closed);
    };
    const timer = platform.clock.after(transactionTimeoutMs, giveUp);
    try {
      await abortable(
        this.#turns.idle.then(() => this.#lastEnd),
        signalOf('close', options),
      );
    } finally {
      timer.cancel();
      giveUp();
      for (const { intake, sender } of this.#allTools) {
        intake.bar = closed;
        intake.close(closed);
        sender.router.close();
      }
      this.#coordinator.close();
    }
  }

  async #runInOrder<Result>(
    body: TransactionBody<K, V, Result>,
    options: TransactionOptions,
    after: TransactionResult<unknown> | undefined,
  ): Promise<Result> {
    this.#check(body, options);
    const { signal } = options;
    try {
      return await this.#run(body, signal, after);
    } catch (error) {
      // A caller that is still awaiting the earlier one has no handler on this one yet.
      if (after) await abortable(after.failure(), signal).catch(ignore);
      throw error;
    }
  }

  async #run<Result>(
    body: TransactionBody<K, V, Result>,
    signal: AbortSignal | undefined,
    after: TransactionResult<unknown> | undefined,
  ): Promise<Result> {
    await this.#turns.take(signal);
    const earlier = this.#lastEnd;
    const end = deferred();
    this.#lastEnd = end.promise;
    const epoch = this.#epochAfter(earlier, after, signal);
    // The next body waits for this one, and for its epoch, so that at most two transactions hold records.
    const bodyEnd = deferred();
    void Promise.allSettled([earlier, epoch, bodyEnd.promise]).then(() => this.#turns.pass());
    let ending: Promise<Ending> | undefined;
    try {
      const producer = after ? undefined : await epoch;
      signal?.throwIfAborted();
      if (this.#hasGivenUp) throw this.#closed;
      const startedMs = this.#settings.platform.clock.monotonic();
      const { tx, result } = await this.#perform(body, producer ?? epoch, signal, bodyEnd.resolve);
      const { doom } = tx;
      ending = tx.hasSent ? this.#coordinator.end(!doom) : undefined;
      const answer =
        ending && (await abortable(ending, signal).catch((error): Ending => ({ error, isDoubtful: true })));
      if (doom)
        throw this.#reported(
          abortError(doom, 'thrown' in result ? result : undefined, answer, this.#settings),
        );
      const error = answer && commitError(answer, this.#settings);
      if (error) throw this.#reported(error);
      this.#reportCommit(startedMs);
      return (result as { value: Result }).value;
    } finally {
      bodyEnd.resolve();
      // The epoch is in use until the coordinator has answered, even if the signal has ended the caller's wait for that.
      void Promise.allSettled([earlier, epoch, ending]).then(() => end.resolve());
    }
  }

  #check(body: unknown, options: TransactionOptions): void {
    checkValue('The body of transaction', body, is.function);
    checkOptions('transaction', options, OPTION_RULES);
    options.signal?.throwIfAborted();
    if (options.after && !this.#results.has(options.after)) {
      const message =
        "The option after must be the promise that an earlier call of this producer's transaction returned.";
      throw new TailraceError('INVALID_ARGUMENT', message);
    }
    if (this.#closed) throw this.#closed;
    if (this.#isInBody) {
      const message = "Transactions cannot be nested. Pass the body's tx to the code that needs one.";
      throw new TailraceError('INVALID_TRANSACTION_STATE', message);
    }
  }

  async #epochAfter(
    earlier: Promise<unknown>,
    after: TransactionResult<unknown> | undefined,
    signal: AbortSignal | undefined,
  ): Promise<TransactionalProducer> {
    await abortable(earlier, signal);
    const failure = await after?.failure();
    if (failure) {
      const message = 'The transaction was aborted, since the one that it was to follow failed.';
      throw new TailraceError('TRANSACTION_ABORTED', message, { cause: failure.thrown });
    }
    if (this.#hasGivenUp) throw this.#closed;
    return this.#coordinator.begin(signal);
  }

  /** Runs the body and waits for what it has sent. Whatever goes wrong dooms the transaction. */
  async #perform<Result>(
    body: TransactionBody<K, V, Result>,
    epoch: TransactionalProducer | Promise<TransactionalProducer>,
    signal: AbortSignal | undefined,
    onReturned: () => void,
  ): Promise<{ tx: OpenTransaction<K, V>; result: { value: Result } | Thrown }> {
    const tools = this.#idleTools();
    const tx = new OpenTransaction(tools);
    const returned: Deferred<Result> = deferred();
    const interrupt = (reason: unknown) => {
      tx.fail(reason);
      returned.reject(reason);
    };
    const onAbort = () => interrupt(signal?.reason);
    this.#interrupts.add(interrupt);
    signal?.addEventListener('abort', onAbort);
    tools.sender.transaction = tx;
    if (epoch instanceof Promise) epoch.then((producer) => tx.begin(producer), interrupt);
    else tx.begin(epoch);
    try {
      this.#call(body, tx).then(returned.resolve, returned.reject);
      const value = await this.#turns.timeBody(returned.promise);
      onReturned();
      await tx.drain();
      return { tx, result: signal?.aborted && tx.doom ? { thrown: signal.reason } : { value } };
    } catch (thrown) {
      tx.fail(thrown);
      return { tx, result: { thrown } };
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#interrupts.delete(interrupt);
      tools.sender.transaction = undefined;
    }
  }

  #idleTools(): TransactionTools<K, V> {
    const idle = this.#allTools.find(({ sender }) => !sender.transaction);
    if (idle) return idle;
    const sender = new Sender(this.#settings);
    const tools = { sender, intake: new Intake(sender, this.#serdes), coordinator: this.#coordinator };
    this.#allTools.push(tools);
    return tools;
  }

  async #call<Result>(body: TransactionBody<K, V, Result>, tx: OpenTransaction<K, V>): Promise<Result> {
    this.#isInBody = true;
    try {
      return body(tx.handle);
    } finally {
      this.#isInBody = false;
    }
  }

  #reportCommit(startedMs: number): void {
    const { diagnostics, platform, transactionalId } = this.#settings;
    diagnostics.report(PRODUCER_EVENTS.committed, () => ({
      transactionalId,
      durationMs: platform.clock.monotonic() - startedMs,
    }));
  }

  #reported(error: unknown): unknown {
    const { diagnostics, transactionalId } = this.#settings;
    // The message can be the application's, and quote a record.
    const { code } = failureFields(error);
    diagnostics.report(PRODUCER_EVENTS.transactionFailed, () => ({ transactionalId, code }));
    return error;
  }
}
