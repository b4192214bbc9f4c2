import { checkValue, failureFields, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { abortable, type Deferred, deferred } from '@tailrace/platform';
import type { RecordSerdes } from '@tailrace/serde';
import { PRODUCER_EVENTS } from '../events.js';
import { Intake } from '../intake.js';
import { type ProducerSettings, signalOf, type TransactionOptions, type WaitOptions } from '../options.js';
import { Sender } from '../sender.js';
import { Coordinator, type Ending } from './coordinator.js';
import { OpenTransaction, type TransactionTools } from './open-transaction.js';
import type { TransactionBody } from './transaction.js';
import { Turns } from './turns.js';
import { abortError, commitError, type Thrown } from './verdict.js';

/** Runs a producer's transactions, one at a time. */
export class Transactor<K, V> implements TransactionTools<K, V> {
  readonly sender: Sender;
  readonly intake: Intake<K, V>;
  readonly coordinator: Coordinator;

  readonly #settings: ProducerSettings;
  readonly #turns: Turns;
  /** Aborts the transaction whose body or sends are running, without waiting for the body. */
  #interrupt: ((reason: unknown) => void) | undefined;
  /** While a body is on the stack, which is until its first `await`. */
  #isInBody = false;
  #closed: TailraceError | undefined;
  /** Once `close` has run out of patience, no body may start: nothing would interrupt it. */
  #hasGivenUp = false;

  constructor(settings: ProducerSettings, transactionalId: string, serdes: RecordSerdes<K, V> | undefined) {
    this.#settings = settings;
    this.sender = new Sender(settings);
    this.intake = new Intake(this.sender, serdes);
    this.coordinator = new Coordinator(settings, transactionalId);
    this.#turns = new Turns(settings.platform.clock, settings.transactionTimeoutMs);
  }

  async run<Result>(body: TransactionBody<K, V, Result>, options?: TransactionOptions): Promise<Result> {
    checkValue('The body of transaction', body, is.function);
    const signal = signalOf('transaction', options);
    if (this.#closed) throw this.#closed;
    if (this.#isInBody) {
      const message = "Transactions cannot be nested. Pass the body's tx to the code that needs one.";
      throw new TailraceError('INVALID_TRANSACTION_STATE', message);
    }
    await this.#turns.take(signal);
    // The turn lasts until the coordinator has answered, even if the signal has ended the caller's wait for that.
    let ending: Promise<Ending> | undefined;
    try {
      const tx = new OpenTransaction(this, await this.coordinator.begin(signal));
      signal?.throwIfAborted();
      if (this.#hasGivenUp) throw this.#closed;
      const startedMs = this.#settings.platform.clock.monotonic();
      const result = await this.#perform(tx, body, signal);
      const { doom } = tx;
      ending = tx.hasSent ? this.coordinator.end(!doom) : undefined;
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
      if (ending && signal?.aborted) void ending.then(() => this.#turns.pass());
      else this.#turns.pass();
    }
  }

  /** The transactions that were asked for have as long as one may take. Then, or at the signal, they are aborted. */
  async close(closed: TailraceError, options: WaitOptions | undefined): Promise<void> {
    const { platform, transactionTimeoutMs } = this.#settings;
    this.#closed = closed;
    const giveUp = () => {
      this.#hasGivenUp = true;
      this.#turns.refuseWaiting(closed);
      this.#interrupt?.(closed);
    };
    const timer = platform.clock.after(transactionTimeoutMs, giveUp);
    try {
      await abortable(this.#turns.idle, signalOf('close', options));
    } finally {
      timer.cancel();
      giveUp();
      this.intake.bar = closed;
      this.intake.close(closed);
      this.sender.router.close();
      this.coordinator.close();
    }
  }

  /** Runs the body and waits for what it has sent. Whatever goes wrong dooms the transaction. */
  async #perform<Result>(
    tx: OpenTransaction<K, V>,
    body: TransactionBody<K, V, Result>,
    signal: AbortSignal | undefined,
  ): Promise<{ value: Result } | Thrown> {
    const returned: Deferred<Result> = deferred();
    const interrupt = (reason: unknown) => {
      tx.fail(reason);
      returned.reject(reason);
    };
    const onAbort = () => interrupt(signal?.reason);
    this.#interrupt = interrupt;
    signal?.addEventListener('abort', onAbort);
    this.sender.transaction = tx;
    try {
      this.#call(body, tx).then(returned.resolve, returned.reject);
      const value = await this.#turns.timeBody(returned.promise);
      await tx.drain();
      return signal?.aborted && tx.doom ? { thrown: signal.reason } : { value };
    } catch (thrown) {
      tx.fail(thrown);
      return { thrown };
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#interrupt = undefined;
      this.sender.transaction = undefined;
    }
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
