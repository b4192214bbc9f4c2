import { hasCode } from '@tailrace/errors';
import { isEveryInterface } from '@tailrace/platform';
import type { Inventory, MetadataUpdate, MetadataVersion, ShardEndpoints } from '@tailrace/rpc';
import { AccessView } from '@tailrace/security';
import type { DataDirectory } from '@tailrace/storage';
import type { Membership } from '../core/core.js';
import { newLedgerMemory } from '../shard/quotas/ledger.js';
import { DEFAULT_MAX_CONNECTIONS } from '../shard/seats.js';
import type { ShardConfig, ShardHandle, ShardHost, ShardStart } from '../shard/shard.js';
import type { BrokerEnvironment, BrokerOptions } from './broker-options.js';

const DEFAULT_CATCH_UP_BYTES_PER_SECOND = 64 * 2 ** 20;

export interface StartedShards {
  readonly endpoints: ShardEndpoints[];
  readonly tornShards: number[];
  readonly seen: MetadataVersion | undefined;
}

export interface ShardSetHost extends ShardHost {
  /** In the order of their numbers, before each starts. */
  onCreated(shard: ShardHandle): void;
  /** Resolves once the controller knows that the shard will start empty, and otherwise rejects. */
  askToAbandon(shard: number, damage: Error): Promise<void>;
}

/** A broker's shards, treated as one. */
export class ShardSet {
  readonly #options: BrokerOptions;
  readonly #environment: BrokerEnvironment;
  readonly #directory: DataDirectory;
  readonly #host: ShardSetHost;
  readonly #handles: ShardHandle[] = [];
  readonly #ledgerMemory = newLedgerMemory();
  /** From the first update on. Only a recovery of the metadata reads it. */
  #access: AccessView | undefined;
  #starting: Promise<unknown> | undefined;

  constructor(
    options: BrokerOptions,
    environment: BrokerEnvironment,
    directory: DataDirectory,
    host: ShardSetHost,
  ) {
    this.#options = options;
    this.#environment = environment;
    this.#directory = directory;
    this.#host = host;
  }

  async start(): Promise<StartedShards> {
    const starts = Array.from({ length: this.#directory.identity.shards }, (_, shard) =>
      this.#startOne(shard),
    );
    this.#starting = Promise.allSettled(starts);
    const started = await Promise.all(starts);
    const versions = started.flatMap(({ seen }) => seen ?? []);
    return {
      endpoints: started.map((start, shard) => this.#endpointsOf(start, shard)),
      tornShards: started.flatMap(({ droppedTornCommit }, shard) => (droppedTornCommit ? [shard] : [])),
      seen: versions.sort((a, b) => b.version - a.version)[0],
    };
  }

  async apply(update: MetadataUpdate): Promise<void> {
    await Promise.all(this.#handles.map((shard) => shard.apply(update)));
    this.#access ??= new AccessView();
    this.#access.apply(update.access, update.snapshot);
  }

  async join(membership: Membership): Promise<void> {
    await Promise.all(this.#handles.map((shard) => shard.join(membership)));
  }

  async isMakingProgress(): Promise<boolean> {
    const stalls = await Promise.all(this.#handles.map((shard) => shard.isStalled()));
    return !stalls.includes(true);
  }

  async inventory(): Promise<Inventory> {
    const parts = await Promise.all(this.#handles.map((shard) => shard.inventory()));
    return {
      topics: parts.flatMap((part) => part.topics),
      partitions: parts.flatMap((part) => part.partitions),
      access: this.#access?.snapshot(),
    };
  }

  /** Closes every shard, and then fails if any did. */
  async close(): Promise<void> {
    await this.#starting;
    for (const outcome of await Promise.allSettled(this.#handles.map((shard) => shard.close()))) {
      if (outcome.status === 'rejected') throw outcome.reason;
    }
  }

  async #startOne(shard: number): Promise<ShardStart> {
    const { logger } = this.#options;
    const config = this.#configOf(shard);
    const handle = this.#environment.createShard(config, logger.child({ shard }), this.#host);
    this.#handles.push(handle);
    this.#host.onCreated(handle);
    try {
      return await handle.start();
    } catch (error) {
      if (!hasCode(error, 'CORRUPT_DATA')) throw error;
      const damage = error as Error;
      await this.#host.askToAbandon(shard, damage);
      await this.#directory.abandonShard(shard);
      logger.error(
        `${damage.message} Shard ${shard} starts empty and copies its partitions from other brokers. Its old files ` +
          `are in ${config.folders.data}.abandoned.*, which you can delete once it has caught up.`,
      );
      return handle.start();
    }
  }

  #configOf(shard: number): ShardConfig {
    const {
      id,
      host,
      port,
      external,
      security,
      memoryBudgetBytes,
      maxConnections = DEFAULT_MAX_CONNECTIONS,
      catchUpBytesPerSecond = DEFAULT_CATCH_UP_BYTES_PER_SECOND,
    } = this.#options;
    const { shards } = this.#directory.identity;
    const limits = this.#environment.limits(shards);
    const { scrubBytesPerSecond = limits.scrubBytesPerSecond } = this.#options;
    return {
      brokerId: id,
      shard,
      shards,
      host,
      port: portOfShard(port, shard),
      externalPort: external && portOfShard(external.port, shard),
      isExternalPlaintext: external?.isPlaintext,
      security,
      folders: this.#directory.shardFolders(shard),
      limits: { ...limits, scrubBytesPerSecond: scrubBytesPerSecond / shards },
      catchUpBytesPerSecond: catchUpBytesPerSecond / shards,
      memoryBudgetBytes,
      maxConnections: Math.min(maxConnections, this.#environment.connectionsAllowed?.(shards) ?? Infinity),
      ledgerMemory: this.#ledgerMemory,
    };
  }

  #endpointsOf(bound: ShardStart, shard: number): ShardEndpoints {
    const { host, advertise, external } = this.#options;
    return {
      main: {
        host: advertise ?? (isEveryInterface(host) ? this.#environment.hostname : host),
        port: bound.port,
      },
      external: external && {
        host: external.advertise.host,
        port: portOfShard(external.advertise.port, shard) || (bound.externalPort as number),
      },
    };
  }
}

function portOfShard(firstPort: number, shard: number): number {
  return firstPort === 0 ? 0 : firstPort + shard;
}
