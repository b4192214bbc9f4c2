import { resolve } from 'node:path';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { DEFAULT_BROKER } from '../flags.js';
import { readableLogger } from '../logging.js';
import { note } from '../terminal/output.js';
import { runService } from './run-service.js';

export interface DevFlags {
  size?: number;
  port: number;
  adminPort: number;
  data: string;
  recover?: boolean;
  logLevel: string;
}

export function dev({ size, port, adminPort, data, recover, logLevel }: DevFlags): Promise<void> {
  const dataDirectory = resolve(data);
  const logger = readableLogger(logLevel);
  return runService(async () => {
    const options = { size, port, adminPort, dataDirectory, recover, logger, autoCreateTopics: true };
    const cluster = await startCluster(options).catch(nameTheFlags);
    note(welcome(cluster, dataDirectory));
    return cluster;
  });
}

function nameTheFlags(error: unknown): never {
  if (hasCode(error, 'PORT_IN_USE')) {
    throw new TailraceError('PORT_IN_USE', `${messageOf(error)} The flags are --port and --admin-port.`);
  }
  if (hasCode(error, 'NEEDS_RECOVERY')) {
    throw new TailraceError('NEEDS_RECOVERY', `${messageOf(error)} The flag is --recover.`);
  }
  throw error;
}

function welcome({ brokers, admin }: Cluster, dataDirectory: string): string {
  // Started through npm or npx, the command is not on the user's PATH.
  const tailrace = process.env.npm_command ? 'npx tailrace' : 'tailrace';
  const target = brokers[0] === DEFAULT_BROKER ? '' : ` --brokers ${brokers[0]}`;
  return `
Tailrace is ready.

  Brokers  ${brokers.join(',')}
  Admin    ${admin}
  Data     ${dataDirectory}

Try it in another terminal:

  echo hello | ${tailrace} produce greetings${target}
  ${tailrace} consume greetings --until-end${target}
  ${tailrace} topic describe greetings${target}
  ${tailrace} bench${target}

Ctrl-C stops it. The data stays for next time.`;
}
