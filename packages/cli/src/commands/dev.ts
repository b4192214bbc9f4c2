import { resolve } from 'node:path';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { readableLogger } from '../logging.js';
import {
  type FirstUserFlags,
  firstUserOf,
  type ServiceSecurityFlags,
  serviceSecurityOf,
} from '../security/service-security.js';
import { DEFAULT_BROKER, DEFAULT_HOST } from '../syntax/flags.js';
import { note } from '../terminal/output.js';
import { TAILRACE } from '../terminal/shell.js';
import { withConsole } from './dev-console.js';
import { runService } from './run-service.js';

export interface DevFlags extends Omit<ServiceSecurityFlags, 'host' | 'advertise'>, FirstUserFlags {
  size?: number;
  port: number;
  adminPort: number;
  metricsPort?: number;
  consolePort?: number;
  data: string;
  recover?: boolean;
  logLevel: string;
}

export async function dev(flags: DevFlags): Promise<void> {
  const { size, port, adminPort, data, recover, logLevel } = flags;
  const dataDirectory = resolve(data);
  const logger = readableLogger(logLevel);
  const service = await serviceSecurityOf({ ...flags, host: DEFAULT_HOST }, logger);
  const first = firstUserOf(flags);
  const security = service && { ...service, user: first?.name, password: first?.password };
  await runService(async () => {
    const options = {
      size,
      port,
      adminPort,
      metricsPort: flags.metricsPort,
      dataDirectory,
      recover,
      security,
      logger,
      autoCreateTopics: true,
    };
    const cluster = await startCluster(options).catch(nameTheFlags);
    const running = await withConsole(cluster, { port: flags.consolePort, security: service, logger });
    note(welcome(cluster, running.url, dataDirectory));
    return running;
  });
}

function nameTheFlags(error: unknown): never {
  if (hasCode(error, 'PORT_IN_USE')) {
    throw new TailraceError(
      'PORT_IN_USE',
      `${messageOf(error)} The flags are --port, --admin-port and --metrics-port.`,
    );
  }
  if (hasCode(error, 'NEEDS_RECOVERY')) {
    throw new TailraceError('NEEDS_RECOVERY', `${messageOf(error)} The flag is --recover.`);
  }
  throw error;
}

function welcome(
  { brokers, admin, metrics, clientOptions }: Cluster,
  consoleUrl: string,
  dataDirectory: string,
): string {
  const target = brokers[0] === DEFAULT_BROKER ? '' : ` --brokers ${brokers[0]}`;
  const signIn = clientOptions.tls ? ', after loading the client.env of "tailrace security init"' : '';
  return `
Tailrace is ready.

  Console  ${consoleUrl}
  Brokers  ${brokers.join(',')}
  Admin    ${admin}${metrics ? `\n  Metrics  http://${metrics}/metrics` : ''}
  Data     ${dataDirectory}

Try it in another terminal${signIn}:

  echo hello | ${TAILRACE} produce greetings${target}
  ${TAILRACE} consume greetings --until-end${target}
  ${TAILRACE} topic describe greetings${target}
  ${TAILRACE} bench${target}

Ctrl-C stops it. The data stays for next time.`;
}
