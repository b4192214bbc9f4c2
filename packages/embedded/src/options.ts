import type { TopicSpec } from '@tailrace/admin';
import { checkOptions, is, type Rules, TLS_RULES } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { TlsOptions } from '@tailrace/platform';
// By its own path, or users' compilers would load the declarations of the whole server.
import type { StorageLimits } from '@tailrace/storage/limits';
import type { Logger } from 'pino';

export const MAX_SIZE = 32;

export interface SecurityOptions {
  /** The first user, who has every right. It is created only while the cluster has no users. */
  user?: string | undefined;
  password?: string | undefined;
  /** The services' certificate, key and authority. By default the cluster makes new ones at each start. */
  tls?: TlsOptions | undefined;
  /** The common name of that certificate. Default: `tailrace-service`. */
  serviceName?: string | undefined;
  /** With `false`, connections are only encrypted. */
  authenticates?: boolean | undefined;
  /** Refuses a client that shows no certificate. Off by default. */
  requiresClientCertificate?: boolean | undefined;
}

export interface ClusterOptions {
  /** Brokers, with ids from 1. By default as many as the data directory holds, or 1. */
  size?: number | undefined;
  /** Topics to create unless they exist: names, or what `Admin.createTopic` takes. */
  topics?: readonly (string | TopicSpec)[] | undefined;
  /** Where data is kept across runs. By default a temporary folder, which `close` removes. */
  dataDirectory?: string | undefined;
  /** The first broker's port; the other shards and brokers take those after it. Free ports by default. */
  port?: number | undefined;
  /** The admin API's port. A free one by default. */
  adminPort?: number | undefined;
  /** Serves metrics and health over HTTP on this port of loopback; 0 takes a free one. Off by default. */
  metricsPort?: number | undefined;
  /** Worker threads for each broker, 1 by default. Fixed when the data directory is created. */
  shards?: number | undefined;
  /** Whether producing to an unknown topic creates it. Off by default. */
  autoCreateTopics?: boolean | undefined;
  /** Rebuilds the controller's metadata from the brokers' data if it is lost or out of date. Off by default. */
  recover?: boolean | undefined;
  /** Turns on TLS, authentication and ACLs. Off by default. */
  security?: SecurityOptions | undefined;
  /** Silent by default. */
  logger?: Logger | undefined;
  /** How fast each broker copies to replicas that are out of sync. 64 MiB by default. */
  catchUpBytesPerSecond?: number | undefined;
  /** Sizes of journals and buffers. A temporary cluster has small ones by default. */
  storage?: Partial<StorageLimits> | undefined;
}

const RULES: Rules<ClusterOptions> = {
  size: is.integer(1, MAX_SIZE),
  topics: { expected: 'an array of names or of topics', accepts: Array.isArray },
  dataDirectory: is.text,
  port: is.integer(0, 65535),
  adminPort: is.integer(0, 65535),
  metricsPort: is.integer(0, 65535),
  shards: is.integer(1, 64),
  autoCreateTopics: is.boolean,
  recover: is.boolean,
  security: is.secret(is.object),
  logger: is.object,
  catchUpBytesPerSecond: is.integer(2 ** 10, 2 ** 40),
  storage: is.object,
};

const SECURITY_RULES: Rules<SecurityOptions> = {
  user: is.text,
  password: is.secret(is.text),
  tls: is.secret(is.object),
  serviceName: is.text,
  authenticates: is.boolean,
  requiresClientCertificate: is.boolean,
};

export function checkClusterOptions(options: ClusterOptions): void {
  checkOptions('startCluster', options, RULES);
  if (options.security) checkSecurity(options.security);
}

function checkSecurity(security: SecurityOptions): void {
  checkOptions('security', security, SECURITY_RULES);
  const { user, password, tls } = security;
  if ((user === undefined) !== (password === undefined))
    throw new TailraceError('INVALID_ARGUMENT', 'The security options user and password go together.');
  if (!tls) return;
  checkOptions('tls', tls, TLS_RULES);
  if (!(tls.ca ?? tls.caFile) || !(tls.cert ?? tls.certFile))
    throw new TailraceError('INVALID_ARGUMENT', "The services' tls needs a ca, a cert and its key.");
}
