import { setMaxListeners } from 'node:events';
import { checkValue, is, type Rule } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import type { TransactionalProducer } from '@tailrace/rpc';
import type { Intake } from '../intake.js';
import type { SendManyOptions, WaitOptions } from '../options.js';
import { ignore, quiet } from '../quiet.js';
import type { Receipts } from '../receipts.js';
import type { ProducerRecord, TopicRecord } from '../record.js';
import { type Receipt, SendError } from '../send-error.js';
import type { SendCallback } from '../send-results.js';
import type { Sender } from '../sender.js';
import type { TransactionScope } from '../sequencer.js';
import type { Coordinator } from './coordinator.js';
import type { GroupOffsets, Transaction } from './transaction.js';

const OFFSETS_RULE: Rule = {
  expected: "what a group's consumer gives",
  accepts: (value) => {
    const { group, request } = Object(value);
    return is.text.accepts(group) && request?.group === group && Array.isArray(request.partitions);
  },
};

/** What one transaction at a time works with. */
export interface TransactionTools<K, V> {
  readonly sender: Sender;
  readonly intake: Intake<K, V>;
  readonly coordinator: Coordinator;
}

export interface Doom {
  /** The first thing that went wrong. */
  readonly cause: unknown;
  /** What everything else in the transaction fails with. */
  readonly error: TailraceError;
}

/** One transaction, from the start of its body until it has nothing outstanding. */
export class OpenTransaction<K, V> implements Transaction<K, V>, TransactionScope {
  producer: TransactionalProducer | undefined;
  hasSent = false;
  /** Set once it can no longer commit. */
  doom: Doom | undefined;

  readonly #tools: TransactionTools<K, V>;
  readonly #begun = deferred();
  #isSealed = false;
  /** Whether a call has been made since `drain` last looked. */
  #hasNews = false;
  #offsetCommits: Promise<void>[] = [];
  #cancelOffsets: AbortController | undefined;

  constructor(tools: TransactionTools<K, V>) {
    this.#tools = tools;
  }

  /** What the body gets. Its functions are bound, so that it can be destructured. */
  get handle(): Transaction<K, V> {
    return {
      send: this.send.bind(this),
      sendMany: this.sendMany.bind(this),
      ready: this.ready.bind(this),
      commitOffsets: this.commitOffsets.bind(this),
    };
  }

  /** Lets go what the body has sent so far. */
  begin(producer: TransactionalProducer): void {
    if (this.doom) return;
    this.producer = producer;
    this.#begun.resolve();
    if (this.#hasNews) this.#tools.sender.wake();
  }

  send(record: TopicRecord<K, V>, options?: WaitOptions): Promise<Receipt>;
  send(record: TopicRecord<K, V>, callback: SendCallback): void;
  send(record: TopicRecord<K, V>, options?: WaitOptions | SendCallback): Promise<Receipt> | undefined {
    if (this.doom !== undefined || this.#isSealed) {
      const error = new SendError(this.#refusal, false);
      if (typeof options !== 'function') return this.#reject(error);
      this.#tools.sender.settings.platform.clock.defer(() => options(error, undefined));
      return undefined;
    }
    this.#hasNews = true;
    if (options === undefined) return this.#tools.intake.sendQuietly(record);
    const result = this.#tools.intake.send(record, options);
    return result && quiet(result);
  }

  sendMany(
    topic: string,
    records: readonly ProducerRecord<K, V>[],
    options?: SendManyOptions,
  ): Promise<Receipts> {
    if (this.doom || this.#isSealed) return this.#reject(new SendError(this.#refusal, false));
    this.#hasNews = true;
    return quiet(this.#tools.intake.sendMany(topic, records, options));
  }

  ready(options?: WaitOptions): Promise<void> {
    const room = this.#tools.intake.ready(options);
    return quiet(room.then(() => (this.doom || this.#isSealed ? this.#reject(this.#refusal) : undefined)));
  }

  commitOffsets(offsets: GroupOffsets): Promise<void> {
    if (this.doom || this.#isSealed) return this.#reject(this.#refusal);
    this.#hasNews = true;
    const commit = this.#commitOffsets(offsets);
    this.#offsetCommits.push(commit.catch(ignore));
    return commit;
  }

  fail(cause: unknown): void {
    if (this.doom || this.#isSealed) return;
    const message = `The transaction was aborted${cause instanceof Error ? `: ${cause.message}` : '.'}`;
    const error = new TailraceError('TRANSACTION_ABORTED', message, { cause });
    this.doom = { cause, error };
    this.#begun.resolve();
    this.#cancelOffsets?.abort(error);
    // A queue that reports a failure is halfway through a change. Nothing is sent before the microtasks have run.
    queueMicrotask(() => this.#tools.intake.drop(error));
  }

  /** Waits for every call, and for those that their results lead to. After that it takes no more. */
  async drain(): Promise<void> {
    const { sender, intake } = this.#tools;
    if (!this.producer) await this.#begun.promise;
    while (this.#hasNews && !this.doom) {
      this.#hasNews = false;
      await (sender.pool.recordCount > 0 ? intake.flush() : intake.caughtUp);
      for (const commit of this.#offsetCommits.splice(0)) await commit;
    }
    this.#isSealed = true;
  }

  get #refusal(): TailraceError {
    return (
      this.doom?.error ??
      new TailraceError(
        'INVALID_TRANSACTION_STATE',
        'Its transaction has ended. A tx can be used only until the body that was given it returns.',
      )
    );
  }

  /**
   * It waits for the next turn, so that a loop which retries at once still lets the event loop run. What misses a commit
   * is news that nothing else brings, so that rejection must be handled.
   */
  #reject(error: TailraceError): Promise<never> {
    const { clock } = this.#tools.sender.settings.platform;
    const rejection = new Promise<never>((_, reject) => clock.defer(() => reject(error)));
    return this.doom ? quiet(rejection) : rejection;
  }

  async #commitOffsets(offsets: GroupOffsets): Promise<void> {
    try {
      checkValue('The offsets of commitOffsets', offsets, OFFSETS_RULE);
      if (offsets.request.partitions.length === 0) return;
      if (!this.producer) await this.#begun.promise;
      if (this.doom) throw this.doom.error;
      this.hasSent = true;
      if (!this.#cancelOffsets) {
        this.#cancelOffsets = new AbortController();
        setMaxListeners(0, this.#cancelOffsets.signal);
      }
      await this.#tools.coordinator.commitOffsets(offsets.request, this.#cancelOffsets.signal);
    } catch (error) {
      // Only the first failure is explained. A later PRODUCER_FENCED would pass for the loss of the id.
      if (this.doom) throw this.doom.error;
      this.fail(error);
      throw error;
    }
  }
}
