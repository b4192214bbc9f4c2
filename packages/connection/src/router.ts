import { TailraceError } from '@tailrace/errors';
import { type Deferred, deferred, repeat, type Timer, withSignals } from '@tailrace/platform';
import type { DataCall } from '@tailrace/rpc';
import type { ClientSettings } from './client-options.js';
import type { Connection, OpenOptions } from './connection.js';
import { Dialer } from './dialer.js';
import { type Expectations, MetadataSource } from './metadata-source.js';
import { ConnectionPool } from './pool.js';
import { NeverReachedError, type RetryOptions, retry, worthRetrying } from './retry.js';
import type { ClusterInfo, RoutedTopic } from './routes.js';
import { Watchdog } from './watchdog.js';

type Failures = ReadonlyMap<string, TailraceError>;

/** The callers that will share the next metadata request. */
interface Round {
  readonly expected: Map<string, number>;
  readonly answer: Deferred<Failures>;
}

/** One term of a partition's leader. */
export interface Leadership {
  readonly topic: string;
  readonly partition: number;
  readonly leaderEpoch: number;
}

/**
 * A client's view of the cluster: which shard leads what, and connections to those shards. It does nothing until first
 * used. Each method makes one attempt; wrap it in `retry` to ride out a fault.
 */
export class Router {
  readonly #settings: ClientSettings;
  readonly #createTopics: boolean;
  readonly #dialer: Dialer;
  readonly #pool: ConnectionPool;
  readonly #source: MetadataSource;
  readonly #watchdog: Watchdog;
  readonly #listeners = new Set<() => void>();
  #nextRound: Round | undefined;
  #isRefreshing = false;
  #isChecking = false;
  #periodicRefresh: Timer | undefined;

  /** With `createTopics`, looking up a missing topic creates it where the cluster allows that. */
  constructor(settings: ClientSettings, { createTopics = false } = {}) {
    this.#settings = settings;
    this.#createTopics = createTopics;
    this.#dialer = new Dialer(settings);
    this.#pool = new ConnectionPool((address) => this.#dialer.dial(address));
    this.#source = new MetadataSource(settings, this.#dialer, this.#pool);
    this.#watchdog = new Watchdog(settings.platform.clock, () => void this.checkForChanges());
  }

  /** Aborts with a `CLOSED` error when the router closes. */
  get closing(): AbortSignal {
    return this.#dialer.closing;
  }

  /** The topic as last seen, if it has been. */
  cachedTopic(name: string): RoutedTopic | undefined {
    return this.#source.cache.topic(name);
  }

  /** From the cache where possible. */
  async topic(name: string): Promise<RoutedTopic> {
    return this.cachedTopic(name) ?? this.refreshTopic(name);
  }

  /**
   * From a request that starts after this call, shared with other callers. Fails with `UNKNOWN_TOPIC` or
   * `NOT_AUTHORIZED`. A broker that lacks the topic, or knows fewer partitions than expected, may only be behind, so
   * others are asked too.
   */
  async refreshTopic(name: string, expectedPartitionCount = 1): Promise<RoutedTopic> {
    const failures = await this.#refresh(new Map([[name, expectedPartitionCount]]));
    const topic = this.cachedTopic(name);
    const failure = failures.get(name);
    if (topic && failure?.code !== 'NOT_AUTHORIZED') return topic;
    throw failure ?? new TailraceError('UNKNOWN_TOPIC', `Topic ${name} has been deleted.`);
  }

  async refreshCluster(): Promise<ClusterInfo> {
    await this.#refresh(new Map());
    return this.#source.cache.cluster as ClusterInfo;
  }

  /**
   * Asks for the metadata's version, which is cheap, and looks up the cached topics again if that has risen. It never
   * creates a topic: an idle producer must not bring back one that was deleted.
   */
  async checkForChanges(): Promise<void> {
    if (this.#isChecking) return;
    this.#isChecking = true;
    try {
      await this.#fetch(new Map(), false);
      const { outdatedTopics } = this.#source.cache;
      if (outdatedTopics.length > 0)
        await this.#fetch(new Map(outdatedTopics.map((name) => [name, 0])), false);
    } catch (error) {
      // The routes stay as they are. Whoever finds one stale asks again, and is told what is wrong.
      if (!(error instanceof TailraceError)) throw error;
    } finally {
      this.#isChecking = false;
    }
  }

  /** Calls back whenever cached topics may have changed, until the function that it returns is called. */
  watchRoutes(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Waits for a leader. If that takes long it may have been replaced, so the router keeps checking for changes. */
  awaitLeader<T>(work: Promise<T>): Promise<T> {
    return this.#watchdog.watch(work);
  }

  /**
   * Calls a leader, and gives up with `NOT_LEADER` as soon as one of these terms is known to be over. `heldMs` is how
   * long a healthy leader may keep the answer back.
   */
  callLeader<Request, Response>(
    address: string,
    terms: readonly Leadership[],
    call: DataCall<Request, Response>,
    request: Request,
    heldMs = 0,
  ): Promise<Response> {
    const reply = deferred<Response>();
    const stopWatching = this.watchRoutes(() => {
      const ended = terms.find(
        ({ topic, partition, leaderEpoch }) =>
          (this.cachedTopic(topic)?.partitions[partition]?.leaderEpoch ?? leaderEpoch) > leaderEpoch,
      );
      if (ended)
        reply.reject(
          new TailraceError('NOT_LEADER', `The leader of ${ended.topic}/${ended.partition} has changed.`),
        );
    });
    this.connection(address)
      .then((connection) => connection.call(call, request))
      .then(reply.resolve, reply.reject);
    return this.#watchdog.watch(reply.promise, heldMs).finally(stopWatching);
  }

  /** The shared connection to a shard, if it is open now. */
  openConnection(address: string): Connection | undefined {
    return this.#pool.peek(address);
  }

  /** The shared connection to a shard. */
  connection(address: string): Promise<Connection> {
    return this.#pool.get(address);
  }

  /** A new connection for the caller alone, as a subscription needs. It too is closed with the router. */
  dedicatedConnection(address: string, options: OpenOptions): Promise<Connection> {
    return this.#dialer.dial(address, options);
  }

  /** Like the function `retry`, and fails with `CLOSED` as soon as the router is closed. */
  retry<T>({ timeoutMs, signal }: RetryOptions, attempt: (failures: number) => Promise<T>): Promise<T> {
    return withSignals([this.closing, signal], (either) =>
      retry(this.#settings.platform, { timeoutMs, signal: either }, attempt),
    );
  }

  /** Fails every waiting call with `CLOSED`, and leaves no socket or timer. */
  close(): void {
    this.#periodicRefresh?.cancel();
    this.#watchdog.stop();
    this.#dialer.close();
  }

  #refresh(expected: Expectations): Promise<Failures> {
    this.#nextRound ??= { expected: new Map(), answer: deferred() };
    const shared = this.#nextRound.expected;
    for (const [name, count] of expected) shared.set(name, Math.max(count, shared.get(name) ?? 0));
    if (!this.#isRefreshing) {
      this.#isRefreshing = true;
      queueMicrotask(() => void this.#runRounds());
    }
    return this.#nextRound.answer.promise;
  }

  async #runRounds(): Promise<void> {
    for (let round = this.#takeRound(); round; round = this.#takeRound()) {
      try {
        round.answer.resolve(await this.#fetch(round.expected, this.#createTopics));
      } catch (error) {
        round.answer.reject(error);
        // Those who queued meanwhile have waited on the same addresses, and need not do so all over again.
        if (error instanceof NeverReachedError) this.#takeRound()?.answer.reject(error);
      }
    }
    this.#isRefreshing = false;
  }

  #takeRound(): Round | undefined {
    const round = this.#nextRound;
    this.#nextRound = undefined;
    return round;
  }

  async #fetch(expected: Expectations, createMissing: boolean): Promise<Failures> {
    const ask = () => this.#source.fetch(expected, createMissing, () => this.#onAnswer(expected.size > 0));
    if (this.#source.cache.cluster) return ask();
    try {
      return await this.retry({ timeoutMs: this.#settings.connectTimeoutMs }, ask);
    } catch (cause) {
      if (!worthRetrying(cause)) throw cause;
      throw new NeverReachedError(`${cause.message} Check the address, and that a broker is running there.`, {
        cause,
      });
    }
  }

  #onAnswer(hasTopics: boolean): void {
    this.closing.throwIfAborted();
    const { platform, metadataRefreshMs } = this.#settings;
    this.#periodicRefresh ??= repeat(platform.clock, metadataRefreshMs, () => void this.checkForChanges());
    if (hasTopics) for (const listener of this.#listeners) listener();
  }
}
