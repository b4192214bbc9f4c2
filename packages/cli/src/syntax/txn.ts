import type { Command } from 'commander';
import { flag, integer } from './flags.js';
import { command, adminClient as shared } from './shared.js';

export function addTransactionCommands(txn: Command): void {
  const load = () => import('../commands/txn.js');

  command(txn, 'list', "list each transactional id's latest transaction, and any that hang", [
    flag('--unfinished', 'only those that are open, committing or aborting'),
    ...shared,
  ]).action(async (given) => (await load()).list(given));

  command(txn, 'describe <id>', "show a transaction's state, partitions and groups", shared).action(
    async (id, given) => (await load()).describe(id, given),
  );

  command(txn, 'partitions [topic]', 'show which transactions each partition holds open', shared).action(
    async (topic, given) => (await load()).partitions(topic, given),
  );

  command(txn, 'abort [id]', "abort an id's open transaction, or those that hang in a partition", [
    flag('--topic <name>', 'the topic in which they hang'),
    flag('--partition <n>', 'its partition', integer(0)),
    ...shared,
  ]).action(async (id, given) => (await load()).abort(id, given));
}
