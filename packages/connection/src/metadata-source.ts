import { TailraceError } from '@tailrace/errors';
import { DataCalls } from '@tailrace/rpc';
import { canvass } from './canvass.js';
import type { ClientSettings } from './client-options.js';
import type { Dialer } from './dialer.js';
import { CONNECTION_EVENTS } from './events.js';
import type { ConnectionPool } from './pool.js';
import { RouteCache } from './route-cache.js';
import type { ClusterInfo } from './routes.js';

/** Topics to look up, each with the number of partitions that it is expected to have at least. */
export type Expectations = ReadonlyMap<string, number>;

/** Fills a `RouteCache` from whichever brokers answer, getting past those that are silent or stale. */
export class MetadataSource {
  readonly cache = new RouteCache();
  readonly #settings: ClientSettings;
  readonly #dialer: Dialer;
  readonly #pool: ConnectionPool;
  /** How many of our requests each address has yet to answer. */
  readonly #owed = new Map<string, number>();
  /** Addresses that the metadata has listed, and that may still be in use. */
  readonly #listed = new Set<string>();
  #turn: number | undefined;

  constructor(settings: ClientSettings, dialer: Dialer, pool: ConnectionPool) {
    this.#settings = settings;
    this.#dialer = dialer;
    this.#pool = pool;
  }

  /** Gives the failures of the topics that could not be looked up. `onAnswer` follows each change to the cache. */
  async fetch(
    expected: Expectations,
    createMissing: boolean,
    onAnswer: () => void,
  ): Promise<Map<string, TailraceError>> {
    const { clock, random } = this.#settings.platform;
    const request = { topics: [...expected.keys()], createMissing };
    const failures = new Map<string, TailraceError>();
    // Taking turns keeps one broker that is cut off from the controller from giving every answer.
    const turn = (this.#turn ?? Math.floor(random.fraction() * 1000)) + 1;
    this.#turn = turn;
    await canvass(clock, {
      addresses: () => this.#addresses(turn),
      ask: async (address) => {
        this.#owe(address, 1);
        const response = await this.#pool
          .get(address)
          .then((connection) => connection.call(DataCalls.metadata, request))
          .finally(() => this.#owe(address, -1));
        const knownVersion = this.cache.version;
        this.cache.absorb(address, response, failures);
        if (this.cache.version > knownVersion) this.#reportChange();
        const isCurrent = response.version >= this.cache.version;
        if (isCurrent) this.#noteShards(this.cache.cluster as ClusterInfo);
        onAnswer();
        return (
          isCurrent &&
          response.topics.every(({ name, partitions }) => partitions.length >= (expected.get(name) ?? 0))
        );
      },
    });
    return failures;
  }

  #reportChange(): void {
    this.#settings.diagnostics.report(CONNECTION_EVENTS.metadataChange, () => {
      const { clusterId, shards } = this.cache.cluster as ClusterInfo;
      const live = new Set(shards.filter(({ isDown }) => !isDown).map(({ brokerId }) => brokerId));
      return { clusterId, version: this.cache.version, liveBrokerIds: [...live] };
    });
  }

  #owe(address: string, change: number): void {
    const count = (this.#owed.get(address) ?? 0) + change;
    if (count > 0) this.#owed.set(address, count);
    else this.#owed.delete(address);
  }

  /** One shard of each live broker, then every other address known. Those that owe an answer come last. */
  #addresses(turn: number): string[] {
    const shards = this.cache.cluster?.shards ?? [];
    const byBroker = new Map<number, string>();
    for (const { brokerId, address, isDown } of shards) {
      if (!isDown && (!byBroker.has(brokerId) || this.#pool.peek(address))) byBroker.set(brokerId, address);
    }
    const live = [...byBroker.values()];
    const down = shards.filter(({ isDown }) => isDown).map(({ address }) => address);
    const all = [
      ...new Set([...live.slice(turn % live.length), ...live, ...this.#settings.brokers, ...down]),
    ];
    return all.sort((a, b) => Number(this.#owed.has(a)) - Number(this.#owed.has(b)));
  }

  /** Hangs up on brokers that are down and lead nothing. A silent one's socket would hold on to what was sent. */
  #noteShards(cluster: ClusterInfo): void {
    this.#dialer.noteAdvertised(cluster);
    const current = new Set(cluster.shards.map(({ address }) => address));
    for (const address of current) this.#listed.add(address);
    for (const address of this.#listed) {
      if (current.has(address) || this.cache.isLeader(address)) continue;
      this.#listed.delete(address);
      this.#pool
        .peek(address)
        ?.close(new TailraceError('CONNECTION_LOST', `The broker at ${address} is down.`));
    }
  }
}
