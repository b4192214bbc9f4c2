import { formatAddress, parseAddress } from '@tailrace/platform';
import { nodeClock, nodeNetwork, nodeRandom } from '@tailrace/platform/node';
import { is, MAX_DELAY_MS, type Rules } from './check-options.js';
import { ClientSecurity, SECURITY_RULES, type SecurityOptions } from './client-security.js';
import type { ClientPlatform, ConnectionSettings } from './connection.js';
import { type ClientKind, Diagnostics, LOG_LEVELS, type Logger } from './diagnostics.js';

/** The options that every client takes. */
export interface ClientOptions extends SecurityOptions {
  /** Brokers to learn the cluster from, each as `host:port`: an array, or one string with commas. */
  readonly brokers: string | readonly string[];
  /** How long to wait for one connection, and for a first answer from any of `brokers`. Default: 3 seconds. */
  readonly connectTimeoutMs?: number | undefined;
  /** How long to wait for a reply before dropping the connection. Default: 30 seconds. */
  readonly requestTimeoutMs?: number | undefined;
  /** How often to check for new leaders and partitions when nothing has gone wrong. Default: 5 seconds. */
  readonly metadataRefreshMs?: number | undefined;
  /** Gets the client's events: a pino logger, or anything of that shape. Default: none. */
  readonly logger?: Logger | undefined;
  /** Replaces the clock, randomness and network, to run the client in a simulation. */
  readonly platform?: ClientPlatform | undefined;
}

export interface ClientSettings extends ConnectionSettings {
  readonly brokers: readonly string[];
  readonly metadataRefreshMs: number;
  readonly diagnostics: Diagnostics;
  readonly security: ClientSecurity;
}

export const CLIENT_RULES: Rules<ClientOptions> = {
  ...SECURITY_RULES,
  brokers: is.required({
    ...is.either(is.text, is.listOf(is.text)),
    expected: "one or more addresses, such as '127.0.0.1:9092' or ['a:9092', 'b:9092']",
  }),
  connectTimeoutMs: is.integer(1, MAX_DELAY_MS),
  requestTimeoutMs: is.integer(1, MAX_DELAY_MS),
  metadataRefreshMs: is.integer(1, MAX_DELAY_MS),
  logger: is.withMethods(...LOG_LEVELS),
  platform: is.object,
};

/** Fills in the defaults, once the options have passed `CLIENT_RULES`. */
export function clientSettings(options: ClientOptions, kind: ClientKind = 'admin'): ClientSettings {
  const addresses = [options.brokers].flat().flatMap((list) => list.split(','));
  const platform = options.platform ?? { clock: nodeClock, random: nodeRandom, network: nodeNetwork };
  const security = new ClientSecurity(options);
  return {
    brokers: addresses.map((address) => formatAddress(parseAddress(address))),
    connectTimeoutMs: options.connectTimeoutMs ?? 3000,
    requestTimeoutMs: options.requestTimeoutMs ?? 30_000,
    metadataRefreshMs: options.metadataRefreshMs ?? 5000,
    diagnostics: new Diagnostics(kind, options.logger),
    security,
    platform: { clock: platform.clock, random: platform.random, network: security.secure(platform.network) },
  };
}
