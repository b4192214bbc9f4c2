import { nodeClock } from '@tailrace/platform/node';
import {
  type OnReload,
  type TlsClientTerms,
  TlsCredentials,
  type TlsServerTerms,
} from '@tailrace/platform/tls';
import type { ServiceSecurity } from './service-security.js';

/** A flood of bad handshakes must not become one of log lines. */
const REFUSALS_APART_MS = 1000;

interface Log {
  info(message: string): void;
  warn(message: string): void;
}

/** The terms on which a broker or controller takes connections, and makes them to its peers. */
export function serviceTls(security: ServiceSecurity, log: Log): TlsClientTerms & TlsServerTerms {
  const { tls, serviceName, authenticates, requiresClientCertificate } = security;
  let refusedAtMs = -Infinity;
  return {
    credentials: new TlsCredentials(tls, logReloads(log, 'The certificates')),
    serverName: authenticates ? serviceName : undefined,
    requiresClientCertificate,
    onRefused(remote, reason) {
      if (nodeClock.monotonic() - refusedAtMs < REFUSALS_APART_MS) return;
      refusedAtMs = nodeClock.monotonic();
      log.warn(`Refused the connection from ${remote}. ${reason}`);
    },
  };
}

export function logReloads(log: Log, subject: string): OnReload {
  return (error) =>
    error
      ? log.warn(`${subject} have changed, and the earlier ones stay in use. ${error.message}`)
      : log.info(`${subject} have been reloaded.`);
}
