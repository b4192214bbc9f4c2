import { CoordinatorRoute, Router, worthRetrying } from '@tailrace/connection';
import { fromWireError, hasCode, TailraceError } from '@tailrace/errors';
import { randomId } from '@tailrace/platform';
import { violation } from '@tailrace/protocol';
import {
  DataCalls,
  GROUPS_TOPIC,
  type GroupCommitRequest,
  TRANSACTIONS_TOPIC,
  type TransactionalProducer,
  type TransactionOutcome,
} from '@tailrace/rpc';
import { reportRetry } from '../events.js';
import type { ProducerSettings } from '../options.js';

/** What came of asking to end a transaction. An error is doubtful if the request may have had its effect all the same. */
export type Ending =
  { readonly outcome: TransactionOutcome } | { readonly error: unknown; readonly isDoubtful: boolean };

/** A transactional id's dealings with coordinators. It knows the epoch that the next transaction has to use. */
export class Coordinator {
  readonly #settings: ProducerSettings;
  readonly #transactionalId: string;
  readonly #instance: string;
  /** Not the sender's router: this one may always create what it looks up, which is only internal topics. */
  readonly #router: Router;
  readonly #route: CoordinatorRoute;
  #producer: TransactionalProducer | undefined;
  /** How the current epoch was asked to end, until the answer has come. */
  #unanswered: 'commit' | 'abort' | undefined;
  #fenced: TailraceError | undefined;

  constructor(settings: ProducerSettings, transactionalId: string) {
    this.#settings = settings;
    this.#transactionalId = transactionalId;
    this.#instance = randomId(settings.platform.random);
    this.#router = new Router(settings, { createTopics: true });
    this.#route = this.#routeTo(TRANSACTIONS_TOPIC, transactionalId);
  }

  /** An id and epoch under which nothing has been sent. It first settles a transaction whose end is not known. */
  async begin(signal: AbortSignal | undefined): Promise<TransactionalProducer> {
    while (this.#unanswered && !this.#fenced) {
      const asked = this.#unanswered;
      const ending = await this.end(asked === 'commit', signal);
      if ('error' in ending && this.#unanswered === asked) throw ending.error;
    }
    if (this.#fenced) throw this.#fenced;
    this.#producer ??= await this.#init(signal);
    return this.#producer;
  }

  /** Never rejects. */
  async end(commit: boolean, signal?: AbortSignal): Promise<Ending> {
    const request = { producer: this.#producer, commit, keepsEpoch: false };
    let attemptCount = 0;
    this.#unanswered = commit ? 'commit' : 'abort';
    try {
      const { outcome, next } = await this.#retry(signal, () => {
        attemptCount++;
        return this.#route.call(DataCalls.transactionEnd, request);
      });
      this.#producer = present(next);
      this.#unanswered = undefined;
      return { outcome };
    } catch (error) {
      const isRefused = this.#noteRefusal(error);
      return { error: this.#fenced ?? error, isDoubtful: !isRefused || attemptCount > 1 };
    }
  }

  async commitOffsets(commit: GroupCommitRequest, signal: AbortSignal): Promise<void> {
    const request = { producer: this.#producer, commit };
    const route = this.#routeTo(GROUPS_TOPIC, commit.group);
    const { partitions } = await this.#retry(signal, async () => {
      const response = await route.call(DataCalls.transactionOffsets, request);
      const errors = response.partitions.map(({ failure }) => failure && fromWireError(failure));
      const error = errors.find((each) => each && !worthRetrying(each)) ?? errors.find(Boolean);
      if (error) throw error;
      return response;
    });
    if (partitions.length !== commit.partitions.length)
      throw violation('its reply does not match the request');
  }

  close(): void {
    this.#router.close();
  }

  /** Whether the error is the coordinator's word that this attempt to end the transaction did nothing. */
  #noteRefusal(error: unknown): boolean {
    if (hasCode(error, 'PRODUCER_FENCED')) {
      this.#fenced = this.#replaced(error);
    } else if (hasCode(error, 'INVALID_TRANSACTION_STATE', 'NOT_AUTHORIZED')) {
      // Only an abort may retire this epoch now.
      this.#unanswered = 'abort';
    } else if (hasCode(error, 'UNKNOWN_TRANSACTION')) {
      // The id was idle for so long that it has been forgotten.
      this.#unanswered = undefined;
      this.#producer = undefined;
    } else {
      return false;
    }
    return true;
  }

  async #init(signal: AbortSignal | undefined): Promise<TransactionalProducer> {
    const request = {
      transactionalId: this.#transactionalId,
      timeoutMs: this.#settings.transactionTimeoutMs,
      instance: this.#instance,
      current: undefined,
    };
    const { producer } = await this.#retry(signal, () =>
      this.#route.call(DataCalls.transactionInit, request),
    );
    return present(producer);
  }

  #retry<T>(signal: AbortSignal | undefined, attempt: () => Promise<T>): Promise<T> {
    return this.#router.retry({ timeoutMs: this.#settings.deliveryTimeoutMs, signal }, attempt);
  }

  #routeTo(topic: string, name: string): CoordinatorRoute {
    return new CoordinatorRoute(this.#router, topic, name, (error) =>
      reportRetry(this.#settings, { topic }, error),
    );
  }

  #replaced(cause: unknown): TailraceError {
    return new TailraceError(
      'PRODUCER_FENCED',
      `Another producer has taken over the transactionalId ${JSON.stringify(this.#transactionalId)}, so this one can ` +
        'commit nothing more. Close it, and give producers that run at the same time different ids.',
      { cause },
    );
  }
}

function present(producer: TransactionalProducer | undefined): TransactionalProducer {
  if (!producer) throw violation("its reply lacks the producer's id and epoch");
  return producer;
}
