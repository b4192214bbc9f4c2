import { MAX_PARTITIONS } from '@tailrace/rpc/topic-rules';
import type { Command } from 'commander';
import * as flags from './flags.js';
import { command, detach, adminClient as shared } from './shared.js';
import { parseTime } from './start-position.js';

const { flag, integer } = flags;

export const partitions = () =>
  flag('--partitions <n>', 'partitions of the topic', integer(1, MAX_PARTITIONS));
export const replicas = flag(
  '--replicas <n>',
  "copies of each partition (default: the cluster's)",
  integer(1),
);
const config = flag('--config <key=value>', 'a setting, such as retention.ms=7d; repeatable', flags.settings);

export function addTopicCommands(topic: Command): void {
  const load = () => import('../commands/topic.js');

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
    (await import('../commands/moves.js')).reassign({ topic: name, partition }, ids, given),
  );

  command(topic, 'delete <name>', 'delete a topic and its records', shared).action(async (name, given) =>
    (await load()).remove(name, given),
  );
}
