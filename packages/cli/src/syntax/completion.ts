import { Argument, type Command } from 'commander';
import { print } from '../terminal/output.js';

const SHELLS = ['bash', 'zsh', 'fish'] as const;

export function addCompletion(program: Command): void {
  program
    .command('completion')
    .description('print the script with which a shell completes commands, flags, topics and groups')
    .addArgument(new Argument('<shell>', 'the shell').choices(SHELLS))
    .action(async (shell: (typeof SHELLS)[number]) => {
      const { SCRIPTS } = await import('../completion/scripts.js');
      await print(SCRIPTS[shell]);
    });

  program.command('__complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const { candidates } = await import('../completion/candidates.js');
    const lines = await candidates(program, words, async (kind, cursor) =>
      (await import('../completion/cluster-names.js')).clusterNames(kind, cursor),
    );
    await print(lines.join('\n'));
  });
}
