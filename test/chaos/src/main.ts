import { randomInt } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { atLeast } from '@tailrace/checker';
import { messageOf } from '@tailrace/errors';
import { Network } from '@tailrace/hosts';
import { parseDurationMs } from '@tailrace/rpc';
import { InvalidArgumentError, program } from 'commander';
import { ChaosRun } from './chaos-run.js';
import { summary } from './summary.js';
import { CLIENTS, MEMBERS, SERVICES } from './topology.js';

const KEPT_LOGS = fileURLToPath(new URL('../../../.cache/chaos-logs', import.meta.url));

function parseDuration(text: string): number {
  try {
    return parseDurationMs(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

const { duration: durationMs = 60_000, seed = randomInt(1_000_000) } = program
  .name('npm run chaos --')
  .description('Kills, pauses and cuts off the services of a real cluster under load. Needs Linux, and root.')
  .option('--duration <time>', 'how long to keep starting faults (default: 1m)', parseDuration)
  .option('--seed <n>', 'fixes the schedule of faults (default: random)', atLeast(0))
  .parse()
  .opts<{ duration?: number; seed?: number }>();

const network = await Network.create([...SERVICES, ...MEMBERS, CLIENTS]).catch((error) =>
  program.error(`error: ${messageOf(error)}`),
);
const folder = mkdtempSync(join(tmpdir(), 'tailrace-chaos-'));
try {
  const chaos = new ChaosRun(network, folder);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => chaos.fail(new Error(`Stopped by ${signal}.`)));
  }
  console.error(`Seed ${seed}. Data and logs are in ${folder} until the end.`);
  const outcome = await chaos.run(seed, durationMs);
  console.log(summary(seed, outcome));
  if (outcome.failure) {
    process.exitCode = 1;
    rmSync(KEPT_LOGS, { recursive: true, force: true });
    cpSync(join(folder, 'logs'), KEPT_LOGS, { recursive: true });
    console.log(`The services' logs are in ${KEPT_LOGS}.`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
  network.close();
}
