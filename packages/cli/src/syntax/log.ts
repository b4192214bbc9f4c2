import type { Command } from 'commander';
import { flag, integer } from './flags.js';
import { command } from './shared.js';

const shared = [
  flag('--topic <name>', 'only this topic'),
  flag('--partition <n>', 'only this partition', integer(0)),
  flag('--journal-dir <dir>', 'where journals are kept, if the broker was given that'),
  flag('--json', 'print a JSON object a line'),
];

export function addLogCommands(log: Command): void {
  const load = () => import('../commands/log.js');

  command(log, 'verify <dir>', 'check every file and batch, and change nothing', shared).action(
    async (path, given) => (await load()).verify(path, given),
  );

  command(log, 'dump <dir>', 'show the batches and markers, and change nothing', [
    flag('--records', 'show their records too'),
    flag('--from-offset <offset>', 'start with the batch that holds this offset', integer(0)),
    ...shared,
  ]).action(async (path, given) => (await load()).dump(path, given));

  command(log, 'repair <dir>', 'fix what can be fixed without loss', [
    flag('--accept-data-loss', 'also give up damaged records that have no other replica'),
    ...shared,
  ]).action(async (path, given) => (await load()).repair(path, given));
}
