import { COMPRESSIONS } from '@tailrace/records/compressions';
import type { Command } from 'commander';
import * as flags from './flags.js';
import { brokers, command, position, adminClient as shared, signIn } from './shared.js';
import { partitions, replicas } from './topic.js';

const { flag, integer } = flags;

const compression = flag('--compression <codec>', COMPRESSIONS.join(', '), flags.oneOf(COMPRESSIONS)).default(
  'lz4',
);
const keySeparator = (description: string) =>
  flag('--key-separator <text>', description, flags.separator).conflicts('json');

export function addRecordCommands(program: Command): void {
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
    (await import('../commands/produce.js')).produce(topic, file, given),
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
  ]).action(async (topic, given) => (await import('../commands/consume.js')).consume(topic, given));
}

export function addBench(program: Command): void {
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
  ]).action(async (given) => (await import('../commands/bench.js')).bench(given));
}
