import { join, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { CACHE } from './paths.js';
import { numbersOf, SECTIONS } from './rows.js';
import { SYSTEM_NAMES, type SystemName } from './systems.js';

export interface Options {
  readonly rows: readonly string[];
  readonly systems: readonly SystemName[];
  readonly runs: number;
  readonly duration: number;
  readonly warmUp: number;
  readonly sweep: 'cached' | 'again' | 'only' | 'skip';
  readonly cpuProf: boolean;
  readonly data: string;
  /** Whether the rows are measured by the standard method, and so fit to publish. */
  readonly standard: boolean;
}

const DEPARTURES = ['systems', 'runs', 'duration', 'warmUp', 'cpuProf'];

function numberThat(is: string, holds: (value: number) => boolean) {
  return (text: string) => {
    if (!holds(Number(text))) throw new InvalidArgumentError(`Give ${is}.`);
    return Number(text);
  };
}

const count = numberThat('a whole number above 0', (value) => Number.isInteger(value) && value > 0);
const seconds = numberThat('0 to 300 seconds', (value) => value >= 0 && value <= 300);

function someOf(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).default(choices, 'all');
}

export function dataOption(): Option {
  return new Option('--data <folder>', 'a folder on the disk to measure')
    .argParser((path) => resolve(path))
    .default(join(CACHE, 'data'));
}

export function parseOptions(argv: readonly string[]): Options {
  const sections = SECTIONS.map(({ name }) => name);
  const command = new Command('npm run bench --')
    .description('Measures Tailrace beside Apache Kafka. docs/benchmarks.md gives the method.')
    .addOption(
      someOf('--rows <row...>', 'rows, by number or by section', [...sections, ...numbersOf(sections)]),
    )
    .addOption(someOf('--systems <name...>', 'systems to measure', SYSTEM_NAMES))
    .option('--runs <count>', 'runs of each system', count, 5)
    .option('--duration <seconds>', 'how long each run produces', seconds, 3)
    .option('--warm-up <seconds>', 'how long each system produces before its first run', seconds, 6)
    .addOption(
      new Option('--sweep <mode>', "the search for Kafka's best settings")
        .choices(['cached', 'again', 'only', 'skip'])
        .default('cached'),
    )
    .option('--cpu-prof', "write CPU profiles of Tailrace's server and client", false)
    .addOption(dataOption())
    .parse(argv);

  const options = command.opts<Omit<Options, 'standard'>>();
  const departs = DEPARTURES.some((name) => command.getOptionValueSource(name) !== 'default');
  return { ...options, rows: numbersOf(options.rows), standard: !departs && options.sweep !== 'skip' };
}
