import { parseAddress } from '@tailrace/platform';
import { COMPRESSIONS } from '@tailrace/records/compressions';
import { MAX_PARTITIONS } from '@tailrace/rpc/topic-rules';
import { Command } from 'commander';
import { addAccessCommands } from './access-syntax.js';
import { addClusterCommands } from './cluster-syntax.js';
import { addCompletion } from './completion-syntax.js';
import { addExamples } from './examples.js';
import * as flags from './flags.js';
import { addGroupCommands } from './group-syntax.js';
import { addLogCommands } from './log-syntax.js';
import {
  addSecurityCommands,
  consoleSecurity,
  etcdSecurity,
  firstUser,
  serviceSecurity,
} from './security-syntax.js';
import { parseTime } from './start-position.js';
import { admin, brokers, command, detach, position, adminClient as shared, signIn } from './syntax.js';
import { note } from './terminal/output.js';
import { addTransactionCommands } from './txn-syntax.js';

const { flag, integer } = flags;
const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

const host = flag('--host <host>', 'the interface to listen on').default(flags.DEFAULT_HOST);
const partitions = () => flag('--partitions <n>', 'partitions of the topic', integer(1, MAX_PARTITIONS));
const replicas = flag('--replicas <n>', "copies of each partition (default: the cluster's)", integer(1));
const config = flag('--config <key=value>', 'a setting, such as retention.ms=7d; repeatable', flags.settings);
const compression = flag('--compression <codec>', COMPRESSIONS.join(', '), flags.oneOf(COMPRESSIONS)).default(
  'lz4',
);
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
const keySeparator = (description: string) =>
  flag('--key-separator <text>', description, flags.separator).conflicts('json');

/** Each command's code is loaded when it runs, so that a client command loads no server. */
export function buildProgram(version: string): Command {
  const program = new Command('tailrace')
    .description('A partitioned log broker that syncs every record before acknowledging it.')
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text) => note(text.trimEnd()) });
  addServices(program);
  addTopicCommands(program.command('topic').description('create, inspect, change and delete topics'));
  addRecordCommands(program);
  addBench(program);
  addGroupCommands(
    program.command('group').description('inspect, reset and delete groups, and replay dead letters'),
  );
  addTransactionCommands(program.command('txn').description('inspect and abort transactions'));
  addClusterCommands(program.command('cluster').description('inspect, rebalance and repair the cluster'));
  addSecurityCommands(program.command('security').description('make the certificates of a secured cluster'));
  addLogCommands(
    program.command('log').description("check, show and repair a stopped broker's data directory"),
  );
  addAccessCommands(program);
  addHealthChecks(
    program.command('health').description('check one service, as a container health check does'),
  );
  addCompletion(program);
  addExamples(program);
  return program;
}

function addServices(program: Command): void {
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
  ]).action(async (given) => (await besideThread(() => import('./commands/dev.js'))).dev(given));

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
  ]).action(async (given) => (await import('./commands/controller.js')).controller(given));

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
  ]).action(async (given) => (await besideThread(() => import('./commands/broker.js'))).broker(given));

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
  ]).action(async (given) => (await import('./commands/console.js')).serveConsole(given));
}

/** Loads a server's code while a shard's thread loads its own. */
async function besideThread<T>(load: () => Promise<T>): Promise<T> {
  (await import('@tailrace/broker/threads')).prepareThread();
  return load();
}

function addHealthChecks(health: Command): void {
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
    ]).action(async (given) => (await import('./commands/health.js'))[service](given));
  }
}

function addTopicCommands(topic: Command): void {
  const load = () => import('./commands/topic.js');

  command(topic, 'create <name>', 'create a topic', [
    partitions().default(1),
    replicas,
    config,
    flag('--if-not-exists', 'succeed when the topic exists'),
    ...shared,
  ]).action(async (name, given) => (await load()).create(name, given));

  command(topic, 'list', 'list the topics', shared).action(async (given) => (await load()).list(given));

  command(topic, 'describe <name>', "show a topic's settings, leaders and offsets", shared).action(
    async (name, given) => (await load()).describe(name, given),
  );

  command(topic, 'alter <name>', "change a topic's settings, partition count or replica count", [
    flag('--partitions <n>', 'the new total, which cannot be lower', integer(1, MAX_PARTITIONS)),
    flag('--replicas <n>', 'the new number of copies of each partition', integer(1)),
    detach,
    config,
    flag<string[]>(
      '--reset <key>',
      'take a setting back to its default; repeatable',
      (text, earlier = []) => [...earlier, ...flags.list(text)],
    ),
    ...shared,
  ]).action(async (name, given) => (await load()).alter(name, given));

  command(topic, 'offsets <name>', 'show where each partition starts and ends', [
    flag('--partition <n>', 'only this partition', integer(0)),
    flag('--time <time>', 'also the first offset from a time (2025-06-01T12:00Z) or an age (15m)', (text) =>
      parseTime(text, Date.now()),
    ),
    ...shared,
  ]).action(async (name, given) => (await load()).offsets(name, given));

  command(topic, 'delete-records <name> <partition>', "delete a partition's oldest records", [
    flag('--before <offset>', 'the first offset to keep', integer(0)).makeOptionMandatory(),
    ...shared,
  ]).action(async (name, partition, given) =>
    (await load()).deleteRecords({ topic: name, partition }, given),
  );

  command(topic, 'reassign <name> <partition> <broker,…>', 'move a partition, preferred leader first', [
    detach,
    ...shared,
  ]).action(async (name, partition, ids, given) =>
    (await import('./commands/moves.js')).reassign({ topic: name, partition }, ids, given),
  );

  command(topic, 'delete <name>', 'delete a topic and its records', shared).action(async (name, given) =>
    (await load()).remove(name, given),
  );
}

function addRecordCommands(program: Command): void {
  command(program, 'produce <topic> [file]', 'send each line of a file or of standard input as a record', [
    keySeparator('what stands between the key and the value'),
    compression,
    flag('--json', 'read records as "consume --json" prints them'),
    flag('--raw', 'keep a byte-order mark, carriage returns and blank lines').conflicts('json'),
    flag('--timeout <time>', 'how long to keep trying a record', flags.duration('100ms', '7d')).default(
      30_000,
      '30s',
    ),
    flag('--partition <n>', 'the partition of each record that names none', integer(0)),
    flag('--transactional-id <id>', 'write the whole input as one transaction of this id'),
    flag(
      '--transaction-timeout <time>',
      'how long that may stay open (default: 1m)',
      flags.duration('100ms', '15m'),
    ),
    flag(
      '--expected-offset <offset>',
      'write the whole input as one batch, only if the partition ends here',
      integer(0),
    ).conflicts('transactionalId'),
    brokers,
    ...signIn,
  ]).action(async (topic, file, given) =>
    (await import('./commands/produce.js')).produce(topic, file, given),
  );

  command(program, 'consume <topic>', "print a topic's values, one a line", [
    position('--from').default('earliest'),
    flag('--group <name>', 'read as a member of this group, and commit what was printed'),
    flag('--partition <n>', 'read only this partition', integer(0)).conflicts('group'),
    flag(
      '--isolation <level>',
      'committed, or uncommitted to read open and aborted transactions too',
      flags.oneOf(['committed', 'uncommitted']),
    ).default('committed'),
    flag('--until-end', 'stop at the end instead of waiting for more'),
    flag('--max <n>', 'stop after this many records', integer(1)),
    keySeparator('print each key too, followed by this'),
    flag('--json', 'print whole records, as a JSON object a line'),
    brokers,
    ...signIn,
  ]).action(async (topic, given) => (await import('./commands/consume.js')).consume(topic, given));
}

function addBench(program: Command): void {
  command(program, 'bench', "measure a cluster's throughput and latency", [
    flag(
      '--duration <time>',
      'how long to produce, and to measure latency',
      flags.duration('100ms', '1d'),
    ).default(5000, '5s'),
    flag(
      '--volume <size>',
      'how much to produce (default: what --duration allows, up to 2GiB)',
      flags.size('1KiB', '1TiB'),
    ),
    flag('--rate <n>', 'records a second while measuring latency', integer(1, 1_000_000)).default(1000),
    flag('--record-size <size>', 'the size of each value', flags.size('8B', '1MiB')).default(100),
    partitions().default(16),
    replicas,
    compression,
    // Not --topic, whose variable may well be set for another purpose.
    flag(
      '--existing-topic <name>',
      'leave the records in this topic, instead of using a temporary one',
    ).conflicts(['partitions', 'replicas']),
    ...shared,
  ]).action(async (given) => (await import('./commands/bench.js')).bench(given));
}
