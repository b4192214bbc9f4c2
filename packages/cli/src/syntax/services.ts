import { parseAddress } from '@tailrace/platform';
import type { Command } from 'commander';
import * as flags from './flags.js';
import { consoleSecurity, etcdSecurity, firstUser, serviceSecurity } from './security.js';
import { admin, brokers, command, signIn } from './shared.js';

const { flag, integer } = flags;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

const host = flag('--host <host>', 'the interface to listen on').default(flags.DEFAULT_HOST);
const logLevel = (level: string) =>
  flag('--log-level <level>', LOG_LEVELS.join(', '), flags.oneOf(LOG_LEVELS)).default(level);
const metricsPort = flag(
  '--metrics-port <port>',
  'serve metrics and health over HTTP (default: off)',
  flags.port,
);
const metrics = [
  metricsPort,
  flag('--metrics-host <host>', `the interface for that (default: ${flags.DEFAULT_HOST})`),
  flag('--metrics-names', 'name topics and groups in metrics even beyond loopback'),
];

export function addServices(program: Command): void {
  command(program, 'dev', 'run a whole cluster in this process', [
    flag('--size <n>', 'brokers (default: as many as the data holds, or 1)', integer(1)),
    flag('--port <port>', "the first broker's port; 0 takes free ones", flags.port).default(
      flags.DEFAULT_PORT,
    ),
    flag('--admin-port <port>', "the admin API's port", flags.port).default(flags.DEFAULT_ADMIN_PORT),
    flag(
      '--console-port <port>',
      `the web console's port (default: ${flags.DEFAULT_CONSOLE_PORT}, or a free one)`,
      flags.port,
    ),
    flag('--data <dir>', 'where data is kept').default('.tailrace'),
    flag('--recover', "rebuild lost or outdated metadata from the brokers' data"),
    metricsPort,
    logLevel('warn'),
    ...serviceSecurity,
    ...firstUser,
  ]).action(async (given) => (await besideThread(() => import('../commands/dev.js'))).dev(given));

  command(program, 'controller', 'run a controller', [
    flag('--etcd <url,…>', "etcd's members", flags.list).makeOptionMandatory(),
    flag('--etcd-prefix <prefix>', "the start of this cluster's keys in etcd").default('/tailrace'),
    flag('--port <port>', 'the port for brokers and admin clients', flags.port).default(
      flags.DEFAULT_ADMIN_PORT,
    ),
    host,
    flag(
      '--advertise <host>',
      "the host that other controllers forward admin calls to (default: --host, or the machine's name for 0.0.0.0)",
    ),
    flag('--default-replicas <n>', 'replicas of a topic that states none', integer(1)).default(3),
    ...metrics,
    logLevel('info'),
    ...serviceSecurity,
    ...firstUser,
    ...etcdSecurity,
  ]).action(async (given) => (await import('../commands/controller.js')).controller(given));

  command(program, 'broker', 'run a broker', [
    flag('--id <n>', "this broker's id, unique in the cluster", flags.brokerId).makeOptionMandatory(),
    flag(
      '--controllers <host:port,…>',
      "the controllers' addresses, which clients are also given",
      flags.addresses,
    ).makeOptionMandatory(),
    flag('--data <dir>', 'where records are kept').makeOptionMandatory(),
    flag('--port <port>', "the first shard's port; the others take the next", flags.port).default(
      flags.DEFAULT_PORT,
    ),
    host,
    flag('--advertise <host>', 'the host that clients are told to use (default: from --host)'),
    flag('--external-port <port>', 'the first port of a second listener', flags.port),
    flag('--external-advertise <host:port>', "what that listener's clients are told to use", parseAddress),
    flag(
      '--external-admin <host:port,…>',
      "the controllers, as that listener's clients reach them (default: --controllers)",
      flags.addresses,
    ),
    flag('--external-plaintext', 'leave TLS off that listener, where clients then sign in by SCRAM'),
    flag('--shards <n>', 'worker threads, fixed at the first start (default: half the cores)', integer(1)),
    flag('--rack <name>', 'the rack or zone of this broker'),
    flag('--journal-dir <dir>', 'where journals are kept (default: with the data)'),
    flag(
      '--catch-up-rate <size>',
      'bytes a second copied to replicas that are out of sync (default: 64MiB)',
      flags.size('1KiB', '1TiB'),
    ),
    flag(
      '--scrub-rate <size>',
      'bytes a second read in search of damage; 0 for none (default: 4MiB)',
      flags.size('0', '1TiB'),
    ),
    flag(
      '--memory-budget <size>',
      "each shard's memory for requests and replies (default: 256MiB)",
      flags.size('16MiB', '1TiB'),
    ),
    flag(
      '--max-connections <n>',
      "each shard's connections, if the limit of open files allows (default: 20000)",
      integer(1),
    ),
    ...metrics,
    logLevel('info'),
    ...serviceSecurity,
  ]).action(async (given) => (await besideThread(() => import('../commands/broker.js'))).broker(given));

  command(program, 'console', 'serve the web console', [
    brokers,
    admin,
    flag('--port <port>', 'the port for browsers', flags.port).default(flags.DEFAULT_CONSOLE_PORT),
    host,
    flag(
      '--allowed-hosts <host,…>',
      "names that browsers use, beside --host and the certificate's",
      flags.hosts,
    ),
    logLevel('info'),
    ...consoleSecurity,
  ]).action(async (given) => (await import('../commands/console.js')).serveConsole(given));
}

/** Loads a server's code while a shard's thread loads its own. */
async function besideThread<T>(load: () => Promise<T>): Promise<T> {
  (await import('@tailrace/broker/threads')).prepareThread();
  return load();
}

export function addHealthChecks(health: Command): void {
  const ports = {
    broker: flags.DEFAULT_PORT,
    controller: flags.DEFAULT_ADMIN_PORT,
    console: flags.DEFAULT_CONSOLE_PORT,
  };
  for (const service of ['broker', 'controller', 'console'] as const) {
    command(health, service, `fail unless the ${service} is serving`, [
      flag('--host <host>', `where the ${service} listens`).default(flags.DEFAULT_HOST),
      flag('--port <port>', 'its port', integer(1, 65535)).default(ports[service]),
      ...signIn,
    ]).action(async (given) => (await import('../commands/health.js'))[service](given));
  }
}
