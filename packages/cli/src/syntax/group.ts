import type { Command } from 'commander';
import { flag, integer } from './flags.js';
import { command, position, adminClient as shared } from './shared.js';

export function addGroupCommands(group: Command): void {
  const load = () => import('../commands/group.js');

  command(group, 'list', 'list the groups', shared).action(async (given) => (await load()).list(given));

  command(group, 'describe <name>', "show a group's members, lag and stuck partitions", shared).action(
    async (name, given) => (await import('../commands/group-describe.js')).describe(name, given),
  );

  command(group, 'reset <name>', "preview or move a group's offsets", [
    position('--to').makeOptionMandatory(),
    flag('--topic <name>', 'only this topic; the group need not exist yet'),
    flag('--partition <n>', 'only this partition of the topic', integer(0)),
    flag('--execute', 'move the offsets, which are otherwise only shown'),
    ...shared,
  ]).action(async (name, given) => (await load()).reset(name, given));

  command(group, 'delete <name>', 'forget a group and its offsets', shared).action(async (name, given) =>
    (await load()).remove(name, given),
  );

  command(group, 'replay <topic>', "send a dead-letter topic's records on, as they were before they died", [
    flag('--to <topic>', 'the topic to write to').makeOptionMandatory(),
    flag('--source-topic <name>', 'only the records that died in this topic'),
    flag('--start-over', 'also send what earlier replays have sent'),
    ...shared,
  ]).action(async (topic, given) => (await load()).replay(topic, given));
}
