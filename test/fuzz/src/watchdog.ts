// A thread beside the decoder's, which ends the process when one input takes too much.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { PROGRESS_DESCRIPTOR, processorMs, readProgress } from './progress.js';
import type { Caps } from './target.js';

const INTERVAL_MS = 20;
/** For an input that waits and uses no processor. */
const MAX_WAIT_MS = 60_000;

const caps: Caps = workerData;
let current = { index: -1, processorMs: 0, wallMs: 0 };

function end(reason: string): void {
  writeSync(2, `${reason}\n`);
  process.kill(process.pid, 'SIGKILL');
}

setInterval(() => {
  if (process.memoryUsage.rss() > caps.memoryMib * 2 ** 20)
    end(`It took over ${caps.memoryMib} MiB of memory.`);
  const index = readProgress(PROGRESS_DESCRIPTOR);
  if (index === undefined) return;
  if (index !== current.index) current = { index, processorMs: processorMs(), wallMs: performance.now() };
  if (processorMs() - current.processorMs > caps.inputMs) end(`It ran for over ${caps.inputMs} ms.`);
  if (performance.now() - current.wallMs > MAX_WAIT_MS) end(`It waited for over ${MAX_WAIT_MS} ms.`);
}, INTERVAL_MS);
