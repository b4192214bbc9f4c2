import { Command } from 'commander';
import { note } from '../terminal/output.js';
import { addAccessCommands } from './access.js';
import { addClusterCommands } from './cluster.js';
import { addCompletion } from './completion.js';
import { addExamples } from './examples.js';
import { addGroupCommands } from './group.js';
import { addLogCommands } from './log.js';
import { addBench, addRecordCommands } from './records.js';
import { addSecurityCommands } from './security.js';
import { addHealthChecks, addServices } from './services.js';
import { addTopicCommands } from './topic.js';
import { addTransactionCommands } from './txn.js';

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
