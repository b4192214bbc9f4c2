import { formatAddress, parseAddress } from '@tailrace/platform';
import { nodeClock, nodeNetwork, nodeRandom } from '@tailrace/platform/node';
import { is, MAX_DELAY_MS, type Rules } from './check-options.js';
import type { ClientPlatform, ConnectionSettings } from './connection.js';

/** The options that every client takes. */
export interface ClientOptions {
  /** Brokers to learn the cluster from, each as `host:port`: an array, or one string with commas. */
  readonly brokers: string | readonly string[];
  /** How long to wait for one connection, and for a first answer from any of `brokers`. Default: 3 seconds. */
  readonly connectTimeoutMs?: number | undefined;
  /** How long to wait for a reply before dropping the connection. Default: 30 seconds. */
  readonly requestTimeoutMs?: number | undefined;
  /** How often to check for new leaders and partitions when nothing has gone wrong. Default: 5 seconds. */
  readonly metadataRefreshMs?: number | undefined;
  /** Replaces the clock, randomness and network, to run the client in a simulation. */
  readonly platform?: ClientPlatform | undefined;
}

export interface ClientSettings extends ConnectionSettings {
  readonly brokers: readonly string[];
  readonly metadataRefreshMs: number;
}

export const CLIENT_RULES: Rules<ClientOptions> = {
  brokers: is.required({
    ...is.either(is.text, is.listOf(is.text)),
    expected: "one or more addresses, such as '127.0.0.1:9092' or ['a:9092', 'b:9092']",
  }),
  connectTimeoutMs: is.integer(1, MAX_DELAY_MS),
  requestTimeoutMs: is.integer(1, MAX_DELAY_MS),
  metadataRefreshMs: is.integer(1, MAX_DELAY_MS),
  platform: is.object,
};

/** Fills in the defaults, once the options have passed `CLIENT_RULES`. */
export function clientSettings(options: ClientOptions): ClientSettings {
  const addresses = [options.brokers].flat().flatMap((list) => list.split(','));
  return {
    brokers: addresses.map((address) => formatAddress(parseAddress(address))),
    connectTimeoutMs: options.connectTimeoutMs ?? 3000,
    requestTimeoutMs: options.requestTimeoutMs ?? 30_000,
    metadataRefreshMs: options.metadataRefreshMs ?? 5000,
    platform: options.platform ?? { clock: nodeClock, random: nodeRandom, network: nodeNetwork },
  };
}
