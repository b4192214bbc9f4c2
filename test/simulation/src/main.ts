import { fork } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { atLeast } from '@tailrace/checker';
import { Command } from 'commander';
import { replayAdvice } from './replay-advice.js';
import { runSeed } from './run-seed.js';
import type { Verdict } from './worker.js';

/** A seed that takes this long in real time is in a loop that never yields. */
const SEED_TIMEOUT_MS = 300_000;
/** Faults make errors by the thousand, and only a replay needs their stacks. */
const WORKER_FLAGS = ['--max-semi-space-size=64', '--stack-trace-limit=0'];
const PROGRESS_EVERY_SEEDS = 100;

interface Options {
  readonly seeds: number;
  readonly from: number;
  readonly step: number;
  readonly jobs: number;
  readonly bail?: true;
  readonly seed?: number;
  readonly log?: true;
  readonly trace?: true;
}

async function replay(seed: number, { log, trace }: Options): Promise<boolean> {
  try {
    const result = await runSeed(seed, { log: (log ?? trace) && console.log, trace: trace && console.log });
    console.log(`Seed ${seed} passed.`, result);
    return true;
  } catch (error) {
    console.log(`Seed ${seed} failed:`, error);
    return false;
  }
}

function addUp(totals: Map<string, number>, counts: Record<string, number> = {}): void {
  for (const [name, count] of Object.entries(counts)) totals.set(name, (totals.get(name) ?? 0) + count);
}

async function runMany({ seeds, from, step, jobs, bail }: Options): Promise<boolean> {
  const failed: number[] = [];
  const totals = { seeds: 0, acknowledged: 0, simulatedMs: 0 };
  const transfers = new Map<string, number>();
  const bids = new Map<string, number>();
  let startedCount = 0;
  const summary = () =>
    `${totals.seeds} seeds in ${Math.round(process.uptime())} s, ${failed.length} failed; ` +
    `${totals.acknowledged} records acknowledged in ${Math.round(totals.simulatedMs / 60_000)} simulated minutes.`;

  function judge(verdict: Verdict): void {
    if ('failure' in verdict) {
      failed.push(verdict.seed);
      console.log(`Seed ${verdict.seed} failed: ${verdict.failure}\n${replayAdvice(verdict.seed)}\n`);
    } else {
      totals.acknowledged += verdict.result.acknowledged;
      totals.simulatedMs += verdict.result.simulatedMs;
      addUp(transfers, verdict.result.transfers);
      addUp(bids, verdict.result.bids);
    }
    if (++totals.seeds % PROGRESS_EVERY_SEEDS === 0 && totals.seeds < seeds) console.error(summary());
  }

  /** Feeds seeds to one child process, and to another if that one dies. */
  function work(done: () => void): void {
    const child = fork(new URL('worker.js', import.meta.url), { execArgv: WORKER_FLAGS });
    const watchdog = setTimeout(() => child.kill('SIGKILL'), SEED_TIMEOUT_MS);
    let seed: number | undefined;
    const feed = () => {
      seed = startedCount < seeds && !(bail && failed.length > 0) ? from + step * startedCount++ : undefined;
      watchdog.refresh();
      if (seed === undefined) child.disconnect();
      else child.send(seed);
    };
    child.on('message', (verdict: Verdict) => {
      judge(verdict);
      feed();
    });
    child.on('exit', (code, signal) => {
      clearTimeout(watchdog);
      if (seed === undefined) return done();
      judge({ seed, failure: `its process ended with ${signal ?? code}.` });
      work(done);
    });
    feed();
  }

  await Promise.all(Array.from({ length: Math.min(jobs, seeds) }, () => new Promise<void>(work)));
  console.log(summary());
  if (transfers.size > 0) console.log('Transactions:', Object.fromEntries(transfers));
  if (bids.size > 0) console.log('Conditional appends:', Object.fromEntries(bids));
  if (failed.length > 0) console.log(`Failed: ${failed.sort((a, b) => a - b).join(' ')}`);
  return failed.length === 0;
}

const options = new Command('npm run simulate --')
  .description('Runs a whole cluster under faults, on simulated machines.')
  .option('--seeds <count>', 'how many seeds to run', atLeast(1), 100)
  .option('--from <seed>', 'the first of them', atLeast(0), 1)
  .option('--step <count>', 'from one seed to the next', atLeast(1), 1)
  .option('--jobs <count>', 'processes to run them in', atLeast(1), availableParallelism())
  .option('--bail', 'stop at the first failure')
  .option('--seed <seed>', 'replay one seed instead', atLeast(0))
  .option('--log', "with --seed: print the faults, the partitions' changes and what the services log")
  .option('--trace', 'with --seed: print every disk call and packet as well')
  .parse()
  .opts<Options>();

const passed = await (options.seed === undefined ? runMany(options) : replay(options.seed, options));
process.exitCode = passed ? 0 : 1;
