import type { Monitored } from '@tailrace/metrics';
import type { Address, Platform } from '@tailrace/platform';
import type { AdminApi, Control } from '@tailrace/rpc';
import type { ServiceSecurity } from '@tailrace/security';
import type { StorageLimits } from '@tailrace/storage';
import type { Logger } from 'pino';
import type { ShardConfig, ShardHandle, ShardHost } from '../shard/shard.js';

export interface ExternalListener {
  readonly port: number;
  readonly advertise: Address;
  /** It has no TLS even where the broker does, as behind a proxy that ends TLS. */
  readonly isPlaintext?: boolean | undefined;
  /** What its clients are told in place of the broker's `adminAddresses`. */
  readonly adminAddresses?: readonly string[] | undefined;
}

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
  readonly external?: ExternalListener | undefined;
  /** Fixed when the data directory is created. */
  readonly shards?: number | undefined;
  readonly rack?: string | undefined;
  /** The most backlog to copy to followers outside the in-sync set, over all shards. */
  readonly catchUpBytesPerSecond?: number | undefined;
  /** How fast segments are read in search of damage, over all shards; 0 for never. */
  readonly scrubBytesPerSecond?: number | undefined;
  /** Of each shard, for requests and replies. */
  readonly memoryBudgetBytes?: number | undefined;
  /** Of each shard. The environment may allow fewer. */
  readonly maxConnections?: number | undefined;
  readonly security?: ServiceSecurity | undefined;
  readonly control: Control;
  /** For Kafka's clients, which send their admin requests to brokers. */
  readonly admin: AdminApi;
  /** Passed on to clients. */
  readonly adminAddresses: readonly string[];
  readonly logger: Logger;
  /** The broker is in it from before it recovers its logs until it has stopped. */
  readonly monitored?: Set<Monitored> | undefined;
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
  /** The connections that each shard has descriptors for. Any number, if this is absent. */
  connectionsAllowed?(shards: number): number;
  createShard(config: ShardConfig, logger: Logger, host: ShardHost): ShardHandle;
}
