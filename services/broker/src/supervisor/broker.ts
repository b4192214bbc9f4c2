import { TailraceError } from '@tailrace/errors';
import { type Address, abortable, deferred, formatAddress, type Platform } from '@tailrace/platform';
import type { Control, ShardEndpoints } from '@tailrace/rpc';
import { DataDirectory, type StorageLimits } from '@tailrace/storage';
import type { Logger } from 'pino';
import type { Membership } from '../core/core.js';
import type { ShardConfig, ShardHandle, ShardHost } from '../shard/shard.js';
import { ControlLink } from './control-link.js';

/** A shard whose journal has been stuck this long costs the broker its heartbeats. */
const MAX_STALL_MS = 2000;

export interface BrokerOptions {
  readonly id: number;
  readonly dataDirectory: string;
  readonly journalDirectory?: string | undefined;
  readonly host: string;
  /** Of shard 0; the others take the next ports. With 0, each takes any free port. */
  readonly port: number;
  /** The host that clients are told to use. */
  readonly advertise?: string | undefined;
  /** A second listener, for clients that reach the broker under another address. */
  readonly external?: { readonly port: number; readonly advertise: Address } | undefined;
  /** Fixed when the data directory is created. */
  readonly shards?: number | undefined;
  readonly rack?: string | undefined;
  readonly control: Control;
  /** Passed on to clients. */
  readonly adminAddresses: readonly string[];
  readonly logger: Logger;
  /** Abandons the start. It has no effect afterwards. */
  readonly signal?: AbortSignal | undefined;
}

/** What a broker runs on: the real machine, or a simulated one. */
export interface BrokerEnvironment {
  readonly platform: Platform;
  readonly defaultShards: number;
  /** The host to advertise when listening on every interface. */
  readonly hostname: string;
  limits(shards: number): StorageLimits;
  createShard(config: ShardConfig, logger: Logger, host: ShardHost): ShardHandle;
}

export interface RunningBroker {
  /** Of each shard, as `host:port`. */
  readonly addresses: string[];
  /** Settles when the broker has stopped, and rejects if a fault stopped it. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Supervises a broker's shards, and links them to the controller. No record passes through it. */
export class Broker implements RunningBroker {
  addresses: string[] = [];
  readonly #options: BrokerOptions;
  readonly #environment: BrokerEnvironment;
  readonly #directory: DataDirectory;
  readonly #link: ControlLink;
  readonly #shards: ShardHandle[] = [];
  readonly #stopping = new AbortController();
  readonly #stopped = deferred();
  #starting: Promise<unknown> | undefined;
  #fault: unknown;

  /** Resolves once the broker has registered and is serving. */
  static async start(options: BrokerOptions, environment: BrokerEnvironment): Promise<RunningBroker> {
    const { platform, defaultShards } = environment;
    const directory = await DataDirectory.open({
      disk: platform.disk,
      random: platform.random,
      path: options.dataDirectory,
      journalPath: options.journalDirectory,
      brokerId: options.id,
      shards: options.shards,
      defaultShards,
      limits: environment.limits(options.shards ?? defaultShards),
    });
    const broker = new Broker(options, environment, directory);
    try {
      await abortable(broker.#start(), options.signal);
    } catch (error) {
      broker.#fail(error);
      await broker.stopped;
    }
    return broker;
  }

  private constructor(options: BrokerOptions, environment: BrokerEnvironment, directory: DataDirectory) {
    this.#options = options;
    this.#environment = environment;
    this.#directory = directory;
    const { control, logger } = options;
    this.#link = new ControlLink({ ...environment.platform, control, logger, signal: this.#stopping.signal });
    // A caller that only ever calls `close` hears of a fault from that.
    this.stopped.catch(() => {});
  }

  get stopped(): Promise<void> {
    return this.#stopped.promise;
  }

  close(): Promise<void> {
    if (!this.#stopping.signal.aborted) {
      this.#stopping.abort(new TailraceError('CLOSED', 'The broker is stopping.'));
      this.#stop().then(this.#stopped.resolve, this.#stopped.reject);
    }
    return this.stopped;
  }

  async #start(): Promise<void> {
    const { id, rack = '', adminAddresses, logger } = this.#options;
    const { directoryId, clusterId: knownClusterId } = this.#directory.identity;
    const shards = await this.#startShards();
    const { clusterId, brokerEpoch, autoCreateTopics } = await this.#link.register({
      brokerId: id,
      clusterId: knownClusterId,
      directoryId,
      rack,
      shards,
    });
    this.#starting = this.#directory.joinCluster(clusterId);
    await this.#starting;
    await this.#follow({ clusterId, brokerEpoch, autoCreateTopics, adminAddresses });
    this.addresses = shards.map(({ main }) => formatAddress(main as Address));
    logger.info({ brokerEpoch }, `Broker ${id} is serving on ${this.addresses.join(', ')}.`);
  }

  async #startShards(): Promise<ShardEndpoints[]> {
    const { id, host, port, advertise, external, control, logger } = this.#options;
    const { shards } = this.#directory.identity;
    const { signal } = this.#stopping;
    const shardHost: ShardHost = {
      ensureTopic: async (name) => void (await control.ensureTopic({ name }, { signal })),
      fail: (error) => {
        this.#fault ??= error;
        this.#fail(error);
      },
    };
    const advertised = advertise ?? (host === '0.0.0.0' || host === '::' ? this.#environment.hostname : host);
    const limits = this.#environment.limits(shards);

    const starts = Array.from({ length: shards }, async (_, shard): Promise<ShardEndpoints> => {
      const config: ShardConfig = {
        brokerId: id,
        shard,
        shards,
        host,
        port: portOfShard(port, shard),
        externalPort: external && portOfShard(external.port, shard),
        folders: this.#directory.shardFolders(shard),
        limits,
      };
      const handle = this.#environment.createShard(config, logger.child({ shard }), shardHost);
      this.#shards.push(handle);
      const bound = await handle.start();
      return {
        main: { host: advertised, port: bound.port },
        external: external && {
          host: external.advertise.host,
          port: portOfShard(external.advertise.port, shard) || (bound.externalPort as number),
        },
      };
    });
    this.#starting = Promise.allSettled(starts);
    return Promise.all(starts);
  }

  /** Resolves when the shards have their first metadata. */
  #follow(membership: Membership): Promise<void> {
    const serving = deferred();
    let joined = false;
    this.#link
      .follow({
        apply: async (update) => {
          await Promise.all(this.#shards.map((shard) => shard.apply(update)));
          if (joined) return;
          joined = true;
          await Promise.all(this.#shards.map((shard) => shard.join(membership)));
          serving.resolve();
        },
        isMakingProgress: async () => {
          const stalls = await Promise.all(this.#shards.map((shard) => shard.stalledMs()));
          return Math.max(...stalls) < MAX_STALL_MS;
        },
      })
      .catch((error) => {
        serving.reject(error);
        this.#fail(error);
      });
    return serving.promise;
  }

  /** Once the broker is stopping, calls fail because of that, and are no fault. */
  #fail(error: unknown): void {
    if (!this.#stopping.signal.aborted) this.#fault ??= error;
    void this.close();
  }

  async #stop(): Promise<void> {
    await Promise.allSettled([this.#starting]);
    const outcomes = await Promise.allSettled([
      this.#link.unregister(),
      ...this.#shards.map((shard) => shard.close()),
    ]);
    await this.#directory.close();
    const fault = this.#fault ?? outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
    if (fault) throw fault;
  }
}

function portOfShard(firstPort: number, shard: number): number {
  return firstPort === 0 ? 0 : firstPort + shard;
}
