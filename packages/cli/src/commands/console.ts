import { X509Certificate } from 'node:crypto';
import { startConsole } from '@tailrace/console';
import { TlsCredentials } from '@tailrace/platform/tls';
import { serviceLogger } from '../logging.js';
import { hostsOf } from '../security/service-certificate.js';
import { checkExposure } from '../security/service-security.js';
import { checkTogether } from '../syntax/flags.js';
import { runService } from './run-service.js';

export interface ConsoleFlags {
  brokers: string[];
  admin?: string[];
  host: string;
  port: number;
  allowedHosts?: string[];
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  insecure?: boolean;
  logLevel: string;
}

export async function serveConsole(flags: ConsoleFlags): Promise<void> {
  const { brokers, admin, host, port, tlsCa: caFile, tlsCert: certFile, tlsKey: keyFile, insecure } = flags;
  const logger = serviceLogger(flags.logLevel);
  checkTogether({ '--tls-cert': certFile, '--tls-key': keyFile });
  await checkExposure(flags, certFile !== undefined, logger);
  // A file that cannot be used fails now, and not at the first visit.
  const { cert } = new TlsCredentials({ caFile, certFile, keyFile }).current.pem;
  const tls = flags.tls || caFile || (certFile && !insecure) ? { caFile } : undefined;

  await runService(async () => {
    const running = await startConsole({
      host,
      port,
      cluster: { brokers, admin, tls },
      authenticates: tls !== undefined && !insecure,
      https: cert ? { certFile, keyFile } : undefined,
      allowedHosts: [...(flags.allowedHosts ?? []), ...(cert ? hostsOf(new X509Certificate(cert)) : [])],
      logger,
    });
    logger.info({ url: running.url }, 'console ready');
    return running;
  });
}
