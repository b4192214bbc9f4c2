import type { Monitored } from '@tailrace/metrics';
import type { ServiceSecurity } from '@tailrace/security';
import type { Logger } from 'pino';
import { UsageError } from '../failure.js';
import { DEFAULT_HOST } from '../syntax/flags.js';
import { type RunningService, runService } from './run-service.js';

export interface MetricsFlags {
  metricsPort?: number;
  metricsHost?: string;
  metricsNames?: boolean;
  insecure?: boolean;
}

/** Runs a service with its metrics endpoint, which is there before the start and after the stop, to tell of both. */
export async function runMonitored(
  { metricsPort: port, metricsHost, metricsNames, insecure }: MetricsFlags,
  { logger, security }: { logger: Logger; security: ServiceSecurity | undefined },
  start: (signal: AbortSignal, monitored?: Set<Monitored>) => Promise<RunningService>,
): Promise<void> {
  if (port === undefined) {
    const stray = metricsHost ? '--metrics-host' : metricsNames && '--metrics-names';
    if (stray) throw new UsageError(`${stray} needs --metrics-port.`);
    return runService(start);
  }
  const { openEndpoint } = await import('@tailrace/metrics/endpoint');
  const monitored = new Set<Monitored>();
  const host = metricsHost ?? DEFAULT_HOST;
  const publishesNames = metricsNames || insecure;
  const endpoint = await openEndpoint({ host, port, monitored, publishesNames, tls: security?.tls });
  logger.info({ address: endpoint.address }, 'metrics ready');
  await runService((signal) => start(signal, monitored)).finally(endpoint.close);
}
