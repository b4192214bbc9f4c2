import { hostname } from 'node:os';
import { readPassword } from '@tailrace/connection';
import { messageOf } from '@tailrace/errors';
import { isEveryInterface } from '@tailrace/platform';
import { isLoopback } from '@tailrace/platform/node';
import type { ServiceSecurity } from '@tailrace/security';
import type { Logger } from 'pino';
import { UsageError } from '../failure.js';
import { checkTogether } from '../syntax/flags.js';
import { checkServiceCertificate } from './service-certificate.js';

export interface ServiceSecurityFlags {
  host: string;
  advertise?: string;
  tlsCert?: string;
  tlsKey?: string;
  tlsCa?: string;
  tlsRequireClientCert?: boolean;
  serviceName: string;
  insecure?: boolean;
}

export interface FirstUserFlags {
  tlsCert?: string;
  firstUser?: string;
  firstPasswordFile?: string;
}

const TLS_FLAGS = '--tls-cert, --tls-key and --tls-ca';

/**
 * Refuses flags that would leave a service open by accident, or unable to reach its peers.
 * `otherHosts` are those that it advertises over TLS beside its main one.
 */
export async function serviceSecurityOf(
  flags: ServiceSecurityFlags,
  logger: Logger,
  otherHosts: readonly string[] = [],
): Promise<ServiceSecurity | undefined> {
  const { host, advertise = isEveryInterface(host) ? hostname() : host } = flags;
  const security = readFlags(flags);
  if (security) checkServiceCertificate(security, [advertise, ...otherHosts], logger);
  await checkExposure(flags, security !== undefined, logger);
  return security;
}

/** Without a certificate, only `--insecure` lets a service listen beyond loopback. */
export async function checkExposure(
  { host, insecure }: Pick<ServiceSecurityFlags, 'host' | 'insecure'>,
  hasCertificate: boolean,
  logger: Logger,
): Promise<void> {
  if (insecure) {
    logger.warn(
      `Authentication is off (--insecure): whoever can reach ${host} can read, change and delete everything.` +
        (hasCertificate ? '' : ' Nothing is encrypted.'),
    );
  } else if (!hasCertificate) await refuseBeyondLoopback(host);
}

export function firstUserOf({ tlsCert, firstUser: name, firstPasswordFile: file }: FirstUserFlags) {
  checkTogether({ '--first-user': name, '--first-password-file': file });
  if (name === undefined || file === undefined) return undefined;
  if (tlsCert === undefined)
    throw new UsageError(`--first-user needs ${TLS_FLAGS}: without them, nobody is asked to sign in.`);
  return { name, password: readPassword(file, '--first-password-file') };
}

function readFlags(flags: ServiceSecurityFlags): ServiceSecurity | undefined {
  const { tlsCert: certFile, tlsKey: keyFile, tlsCa: caFile, serviceName, insecure } = flags;
  const { tlsRequireClientCert: requiresClientCertificate = false } = flags;
  checkTogether({ '--tls-cert': certFile, '--tls-key': keyFile, '--tls-ca': caFile });
  if (certFile) {
    const tls = { certFile, keyFile, caFile };
    return { tls, serviceName, authenticates: !insecure, requiresClientCertificate };
  }
  if (requiresClientCertificate) throw new UsageError(`--tls-require-client-cert needs ${TLS_FLAGS}.`);
  return undefined;
}

async function refuseBeyondLoopback(host: string): Promise<void> {
  const isLocal = await isLoopback(host).catch((error) => {
    throw new UsageError(`--host ${host} does not resolve: ${messageOf(error)}`);
  });
  if (isLocal) return;
  throw new UsageError(
    `--host ${host} lets other machines connect, and nobody would have to sign in.\n` +
      `To secure the cluster, run "tailrace security init DIR --hosts HOST,…", and add the ${TLS_FLAGS} that it prints.\n` +
      'On a network where everyone may read and delete everything, add --insecure instead.',
  );
}
