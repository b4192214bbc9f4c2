import { availableParallelism } from 'node:os';
import { atLeast } from '@tailrace/checker';
import { Argument, Command } from 'commander';
import pLimit from 'p-limit';
import { runJob } from './run-job.js';
import { CAPS } from './target.js';
import { TARGETS } from './targets/index.js';

interface Options {
  readonly inputs: number;
  readonly seed: number;
  readonly jobs: number;
  readonly index?: number;
}

const program = new Command('npm run fuzz --')
  .addArgument(new Argument('[targets...]', 'all by default').choices(Object.keys(TARGETS)))
  .option('--inputs <n>', 'for each target', atLeast(0), 1_000_000)
  .option('--seed <n>', 'fixes every input', atLeast(0), 1)
  .option('--index <n>', 'replays this one input', atLeast(0))
  .option('--jobs <n>', 'targets at once', atLeast(0), availableParallelism())
  .parse();
const { inputs, seed, jobs, index } = program.opts<Options>();

function printRow(name: string, ...cells: (string | number)[]): void {
  console.log(name.padEnd(20) + cells.map((cell) => cell.toLocaleString('en').padStart(12)).join(''));
}

async function fuzz(target: string): Promise<void> {
  const outcome = await runJob({
    module: import.meta.resolve('./targets/index.js'),
    target,
    seed,
    firstIndex: index ?? 0,
    count: index === undefined ? inputs : 1,
    caps: CAPS,
  });
  if ('accepted' in outcome)
    return printRow(target, outcome.accepted, outcome.refused, (outcome.processorMs / 1000).toFixed(1));
  process.exitCode = 1;
  const replay = `npm run fuzz -- ${target} --seed ${seed} --index ${outcome.index ?? 0}`;
  console.error(`\n${target} failed.\n${outcome.report}\nTo replay it: ${replay}\n`);
}

printRow('TARGET', 'ACCEPTED', 'REFUSED', 'SECONDS');
await pLimit(Math.max(1, jobs)).map(program.args.length > 0 ? program.args : Object.keys(TARGETS), fuzz);
