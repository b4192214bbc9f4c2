import { fromWireError, type TailraceError } from '@tailrace/errors';
import { type Deferred, deferred, repeat, type Timer } from '@tailrace/platform';
import { violation } from '@tailrace/protocol';
import { DataCalls, type MetadataRequest, type MetadataResponse } from '@tailrace/rpc';
import type { ClientSettings } from './client-options.js';
import type { Connection, OpenOptions } from './connection.js';
import { Dialer } from './dialer.js';
import { firstAnswer } from './first-answer.js';
import { ConnectionPool } from './pool.js';
import { NeverReachedError, type RetryOptions, retry, worthRetrying } from './retry.js';
import { type ClusterInfo, clusterOf, type RoutedTopic, topicOf } from './routes.js';
import { withSignals } from './signals.js';

interface Metadata {
  readonly cluster: ClusterInfo;
  readonly failures: ReadonlyMap<string, TailraceError>;
  readonly topics: ReadonlyMap<string, RoutedTopic>;
}

/** The callers that will share the next metadata request. */
interface Round {
  readonly topicNames: Set<string>;
  readonly answer: Deferred<Metadata>;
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
  readonly #topics = new Map<string, RoutedTopic>();
  #cluster: ClusterInfo | undefined;
  #nextRound: Round | undefined;
  #isRefreshing = false;
  #requestCount = 0;
  #periodicRefresh: Timer | undefined;

  /** With `createTopics`, looking up a missing topic creates it where the cluster allows that. */
  constructor(settings: ClientSettings, { createTopics = false } = {}) {
    this.#settings = settings;
    this.#createTopics = createTopics;
    this.#dialer = new Dialer(settings);
    this.#pool = new ConnectionPool((address) => this.#dialer.dial(address));
  }

  /** Aborts with a `CLOSED` error when the router closes. */
  get closing(): AbortSignal {
    return this.#dialer.closing;
  }

  /** The topic as last seen, if it has been. */
  cachedTopic(name: string): RoutedTopic | undefined {
    return this.#topics.get(name);
  }

  /** From the cache where possible. */
  async topic(name: string): Promise<RoutedTopic> {
    return this.#topics.get(name) ?? this.refreshTopic(name);
  }

  /** From a request that starts after this call, shared with other callers. Fails with `UNKNOWN_TOPIC`. */
  async refreshTopic(name: string): Promise<RoutedTopic> {
    const { topics, failures } = await this.#refresh([name]);
    const topic = topics.get(name);
    if (!topic) throw failures.get(name) ?? violation('its metadata leaves out a topic that was asked for');
    return topic;
  }

  async refreshCluster(): Promise<ClusterInfo> {
    return (await this.#refresh([])).cluster;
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
    this.#dialer.close();
  }

  #refresh(topicNames: Iterable<string>): Promise<Metadata> {
    this.#nextRound ??= { topicNames: new Set(), answer: deferred() };
    for (const name of topicNames) this.#nextRound.topicNames.add(name);
    if (!this.#isRefreshing) {
      this.#isRefreshing = true;
      queueMicrotask(() => void this.#runRounds());
    }
    return this.#nextRound.answer.promise;
  }

  async #runRounds(): Promise<void> {
    for (let round = this.#takeRound(); round; round = this.#takeRound()) {
      try {
        const request = { topics: [...round.topicNames], createMissing: this.#createTopics };
        round.answer.resolve(this.#remember(await this.#fetch(request)));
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

  async #fetch(request: MetadataRequest): Promise<MetadataResponse> {
    const ask = () => this.#askAnyBroker(request);
    if (this.#cluster) return ask();
    try {
      return await this.retry({ timeoutMs: this.#settings.connectTimeoutMs }, ask);
    } catch (cause) {
      if (!worthRetrying(cause)) throw cause;
      throw new NeverReachedError(`${cause.message} Check the address, and that a broker is running there.`, {
        cause,
      });
    }
  }

  #askAnyBroker(request: MetadataRequest): Promise<MetadataResponse> {
    const known = [...new Set([...this.#settings.brokers, ...(this.#cluster?.shardAddresses ?? [])])];
    const open = known.filter((address) => this.#pool.peek(address));
    // Taking turns keeps one broker with stale metadata from giving every answer.
    const turn = this.#requestCount++ % Math.max(1, open.length);
    const addresses = [...new Set([...open.slice(turn), ...open, ...known])];
    return firstAnswer(this.#settings.platform.clock, addresses, (address) =>
      this.#pool.get(address).then((connection) => connection.call(DataCalls.metadata, request)),
    );
  }

  #remember(response: MetadataResponse): Metadata {
    this.closing.throwIfAborted();
    const cluster = clusterOf(response);
    this.#cluster = cluster;
    this.#dialer.noteAdvertised(cluster.shardAddresses);
    const { platform, metadataRefreshMs } = this.#settings;
    this.#periodicRefresh ??= repeat(
      platform.clock,
      metadataRefreshMs,
      () => void this.#refreshCachedTopics(),
    );

    const failures = new Map<string, TailraceError>();
    const topics = new Map<string, RoutedTopic>();
    for (const routes of response.topics) {
      if (routes.failure) {
        const failure = fromWireError(routes.failure);
        failures.set(routes.name, failure);
        if (!failure.retriable) this.#topics.delete(routes.name);
      } else {
        const topic = topicOf(routes, cluster);
        topics.set(topic.name, topic);
        this.#topics.set(topic.name, topic);
      }
    }
    return { cluster, failures, topics };
  }

  /** It never creates a topic: an idle producer must not bring back one that was deleted. */
  async #refreshCachedTopics(): Promise<void> {
    if (this.#isRefreshing) return;
    this.#isRefreshing = true;
    try {
      this.#remember(await this.#fetch({ topics: [...this.#topics.keys()], createMissing: false }));
    } catch {
      // The routes stay as they are. Whoever finds one stale asks again, and is told what is wrong.
    }
    await this.#runRounds();
  }
}
