import { type RunningConsole, startConsole } from '@tailrace/console';
import type { Cluster } from '@tailrace/embedded';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { ServiceSecurity } from '@tailrace/security';
import type { Logger } from 'pino';
import { DEFAULT_CONSOLE_PORT, DEFAULT_HOST } from '../syntax/flags.js';
import type { RunningService } from './run-service.js';

interface DevConsoleOptions {
  /** Without one, it takes the default port, or a free one if another `dev` has that. */
  readonly port: number | undefined;
  readonly security: ServiceSecurity | undefined;
  readonly logger: Logger;
}

/** A cluster and its console, as one service. If the console cannot start, the cluster is closed. */
export async function withConsole(
  cluster: Cluster,
  options: DevConsoleOptions,
): Promise<RunningService & { readonly url: string }> {
  const served = await serve(cluster, options).catch(async (error) => {
    await cluster.close();
    throw error;
  });
  return {
    url: served.url,
    stopped: Promise.race([cluster.stopped, served.stopped]),
    close: () => served.close().finally(() => cluster.close()),
  };
}

async function serve(
  { brokers }: Cluster,
  { port, security, logger }: DevConsoleOptions,
): Promise<RunningConsole> {
  const { caFile, certFile, keyFile } = security?.tls ?? {};
  const options = {
    host: DEFAULT_HOST,
    cluster: { brokers, tls: security && { caFile } },
    authenticates: security?.authenticates ?? false,
    https: security && { certFile, keyFile },
    logger,
  };
  try {
    return await startConsole({ ...options, port: port ?? DEFAULT_CONSOLE_PORT });
  } catch (error) {
    if (!hasCode(error, 'PORT_IN_USE')) throw error;
    if (port === undefined) return startConsole({ ...options, port: 0 });
    throw new TailraceError('PORT_IN_USE', `${messageOf(error)} The flag is --console-port.`);
  }
}
