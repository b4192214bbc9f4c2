import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { readProgress } from './progress.js';
import type { Job, Tally } from './target.js';

const CHILD = fileURLToPath(new URL('../dist/child.js', import.meta.url));
/** Every sound target accepts some of this many inputs. */
const ENOUGH_INPUTS = 1000;

export interface Finding {
  /** Undefined if no one input is to blame. */
  readonly index: number | undefined;
  readonly report: string;
}

/** Runs a job in a process of its own. */
export async function runJob(job: Job): Promise<Tally | Finding> {
  const folder = await mkdtemp(join(tmpdir(), 'tailrace-fuzz-'));
  const progress = await open(join(folder, 'progress'), 'w+');
  try {
    // Without helper threads, the process's processor time is the decoder's.
    const flags = [`--max-old-space-size=${job.caps.heapMib}`, '--single-threaded-gc'];
    const child = spawn(process.execPath, [...flags, CHILD, JSON.stringify(job)], {
      stdio: ['ignore', 'pipe', 'pipe', progress.fd],
    });
    const [tally, errors, [code, signal]] = await Promise.all([
      text(child.stdout as Readable),
      text(child.stderr as Readable),
      once(child, 'close'),
    ]);
    if (code === 0) return judge(JSON.parse(tally));
    const report = `${errors.trim()}\nThe process ended with ${signal ?? `code ${code}`}.`;
    return { index: readProgress(progress.fd), report };
  } finally {
    await progress.close();
    await rm(folder, { recursive: true });
  }
}

/** When a format changes, its target's inputs may all fail the decoder's first check, and so test nothing. */
function judge(tally: Tally): Tally | Finding {
  if (tally.accepted > 0 || tally.refused < ENOUGH_INPUTS) return tally;
  return { index: undefined, report: 'It refused every input, so its samples are not valid.' };
}
