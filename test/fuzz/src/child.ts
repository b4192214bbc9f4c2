// Runs one job. It prints a tally, or dies at the first input that is neither accepted nor properly refused.
import { writeSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { TailraceError } from '@tailrace/errors';
import { SeededRandom } from '@tailrace/platform/simulated';
import { processorMs, writeProgress } from './progress.js';
import type { Job, Tally, Targets } from './target.js';

/** Native libraries free their buffers only between turns of the event loop. */
const INPUTS_PER_TURN = 256;

const { module, target: name, seed, firstIndex, count, caps }: Job = JSON.parse(process.argv[2] as string);
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: caps, execArgv: [] }).unref();

const { TARGETS }: { TARGETS: Targets } = await import(module);
const target = await (TARGETS[name] as Targets[string])(new SeededRandom(seed));
// Most inputs make an error, and only a replay needs its stack.
Error.stackTraceLimit = count === 1 ? 20 : 0;
process.on('beforeExit', () => {
  throw new Error('It waits for something that will never happen.');
});

let refused = 0;
for (let index = firstIndex; index < firstIndex + count; index++) {
  writeProgress(index);
  const random = new SeededRandom(`${seed}/${index}`);
  const input = target.generate(random);
  if (count === 1) writeSync(2, `Input: ${input.toString('hex')}\n`);
  try {
    const result = target.decode(input, random);
    if (result instanceof Promise) await result;
  } catch (error) {
    if (!(error instanceof TailraceError && target.refusals.includes(error.code))) throw error;
    refused++;
  }
  if (getHeapStatistics().external_memory > caps.memoryMib * 2 ** 20)
    throw new Error(`It took over ${caps.memoryMib} MiB of buffers.`);
  if (index % INPUTS_PER_TURN === 0) await nextTurn();
}

const tally: Tally = { accepted: count - refused, refused, processorMs: processorMs() };
writeSync(1, JSON.stringify(tally));
process.exit(0);
