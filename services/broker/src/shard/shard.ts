import { LoopDelay, type Sample, samplesOf } from '@tailrace/metrics';
import type { Listener, Network, Platform } from '@tailrace/platform';
import type { Inventory, MetadataUpdate, MetadataVersion } from '@tailrace/rpc';
import type { ServiceSecurity } from '@tailrace/security';
import { LogStore, type ShardFolders, type StorageLimits } from '@tailrace/storage';
import type { Logger } from 'pino';
import type { CallAdmin } from '../core/admin-call.js';
import { Core, type Membership } from '../core/core.js';
import type { Report } from '../core/reporter.js';
import type { ListenerName } from '../core/routes.js';
import { coreSamples } from '../metrics/core-samples.js';
import { RefusalLog } from '../sign-in/refusal-log.js';
import { Connection } from './connection.js';
import { type LinkLimits, Links } from './links.js';
import { Budget } from './memory/budget.js';

/** Plain data, since it can cross to another thread. */
export interface ShardConfig extends LinkLimits {
  readonly brokerId: number;
  readonly shard: number;
  readonly shards: number;
  readonly host: string;
  readonly port: number;
  readonly externalPort: number | undefined;
  readonly isExternalPlaintext?: boolean | undefined;
  readonly security?: ServiceSecurity | undefined;
  readonly folders: ShardFolders;
  readonly limits: StorageLimits;
  readonly catchUpBytesPerSecond: number;
  readonly memoryBudgetBytes?: number | undefined;
}

export interface ShardPlatform extends Platform {
  /** What the external listener uses, where that is not `network`. */
  readonly externalNetwork?: Network | undefined;
}

export interface ShardStart {
  /** The ports really bound. */
  readonly port: number;
  readonly externalPort: number | undefined;
  readonly droppedTornCommit: boolean;
  /** The newest metadata that the shard has stored. */
  readonly seen: MetadataVersion | undefined;
}

/** What a shard asks of its broker. */
export interface ShardHost {
  ensureTopic(name: string): Promise<void>;
  readonly callAdmin: CallAdmin;
  whyNotReady(): Promise<string | undefined>;
  /** Never rejects. */
  report(report: Report): Promise<void>;
  /** The shard can no longer keep its promises, and the broker must stop. */
  fail(error: Error): void;
}

/** What a broker asks of a shard, whether or not that has a thread of its own. */
export interface ShardHandle {
  /** Recovers the logs, then listens. It may be called again if the logs could not be opened. */
  start(): Promise<ShardStart>;
  apply(update: MetadataUpdate): Promise<void>;
  join(membership: Membership): Promise<void>;
  inventory(): Promise<Inventory>;
  /** Whether its disk has stopped making progress. Answering at all shows that the event loop runs. */
  isStalled(): Promise<boolean>;
  samples(): Promise<Sample[]>;
  close(): Promise<void>;
}

/** A share of a broker's partitions with its own ports and journal, so that a record never crosses threads. */
export class Shard implements ShardHandle {
  readonly budget: Budget;
  readonly #config: ShardConfig;
  readonly #platform: ShardPlatform;
  readonly #logger: Logger;
  readonly #host: ShardHost;
  readonly #listeners: Listener[] = [];
  readonly #connections = new Set<Connection>();
  readonly #refusals: RefusalLog;
  readonly #loopDelay: LoopDelay;
  #core: Core | undefined;

  constructor(config: ShardConfig, platform: ShardPlatform, logger: Logger, host: ShardHost) {
    this.budget = new Budget(platform.clock, config.memoryBudgetBytes);
    this.#config = config;
    this.#platform = platform;
    this.#logger = logger;
    this.#host = host;
    this.#loopDelay = new LoopDelay(platform.clock);
    this.#refusals = new RefusalLog(platform.clock, logger);
  }

  async start(): Promise<ShardStart> {
    const { folders, limits, port, externalPort } = this.#config;
    const { disk, clock, random } = this.#platform;
    const [logger, host] = [this.#logger, this.#host];
    const onFailure = (error: Error) => host.fail(error);
    const store = await LogStore.open({ disk, clock, random, logger, folders, limits, onFailure });
    const core = new Core({
      ...this.#config,
      platform: this.#platform,
      logger,
      store,
      bodies: this.budget.bodies,
      ensureTopic: (name) => host.ensureTopic(name),
      whyNotReady: () => host.whyNotReady(),
      callAdmin: host.callAdmin,
      report: (report) => host.report(report),
    });
    this.#core = core;
    // Before any subscription watches, or a removed user would be told that it only lacks a right.
    core.access.watch(() => {
      for (const connection of this.#connections) connection.endIfRevoked();
    });
    const links = new Links(core, this.budget, this.#config);
    return {
      droppedTornCommit: store.droppedTornCommit,
      seen: core.partitions.seen,
      port: await this.#listen(links, 'main', port),
      externalPort:
        externalPort === undefined ? undefined : await this.#listen(links, 'external', externalPort),
    };
  }

  async apply(update: MetadataUpdate): Promise<void> {
    await this.#core?.apply(update);
  }

  async join(membership: Membership): Promise<void> {
    this.#core?.join(membership);
  }

  async inventory(): Promise<Inventory> {
    await this.#core?.store.synced();
    return this.#core?.partitions.inventory() ?? { topics: [], partitions: [] };
  }

  async isStalled(): Promise<boolean> {
    return this.#core?.store.isStalled ?? false;
  }

  async samples(): Promise<Sample[]> {
    const labels = { broker: this.#config.brokerId, shard: this.#config.shard };
    const own = samplesOf(labels, {
      tailrace_connections: this.#connections.size,
      tailrace_connections_limit: this.#config.maxConnections,
      tailrace_failed_sign_ins_total: this.#refusals.totalCount,
      tailrace_memory_budget_used_bytes: this.budget.usedBytes,
      tailrace_memory_budget_bytes: this.budget.limitBytes,
      tailrace_shard_event_loop_delay_seconds: this.#loopDelay.read(),
    });
    return this.#core ? [...own, ...coreSamples(this.#core, labels)] : own;
  }

  async close(): Promise<void> {
    this.#loopDelay.close();
    for (const listener of this.#listeners) listener.close();
    for (const connection of this.#connections) connection.end();
    await Promise.all(Array.from(this.#connections, (connection) => connection.whenClosed));
    await this.#core?.close();
    const { peakBytes, limitBytes } = this.budget;
    this.#logger.debug({ peakBytes, limitBytes }, 'memory budget');
  }

  async #listen(links: Links, name: ListenerName, port: number): Promise<number> {
    const { network, externalNetwork = network } = this.#platform;
    const listener = await (name === 'main' ? network : externalNetwork).listen(
      { host: this.#config.host, port },
      (socket) => {
        const connection = new Connection(links.open(socket, name), this.#refusals);
        this.#connections.add(connection);
        void connection.whenClosed.then(() => this.#connections.delete(connection));
        return connection;
      },
    );
    this.#listeners.push(listener);
    return listener.port;
  }
}
