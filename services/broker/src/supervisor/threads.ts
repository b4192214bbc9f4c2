import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';

const MAX_LOAD_WAIT_MS = 5_000;

let spare: Worker | undefined;

/**
 * Has the first shard's thread load its code while this thread loads its own, which is why this file imports none of
 * ours. Until a shard takes the thread, it does not keep the process alive.
 */
export function prepareThread(): void {
  if (spare) return;
  const loaded = new Int32Array(new SharedArrayBuffer(4));
  const thread = startThread(loaded);
  // Ending a thread while it loads koffi aborts the process, and a start can fail at just that moment.
  process.once('exit', () => Atomics.wait(loaded, 0, 0, MAX_LOAD_WAIT_MS));
  // The shard then starts another, which fails in the same way and is heard.
  const discard = () => {
    if (spare === thread) spare = undefined;
  };
  thread.on('error', discard).on('exit', discard).unref();
  spare = thread;
}

/** A thread that becomes a shard when it is sent a `ShardSetup`. */
export function takeThread(): Worker {
  const thread = spare ?? startThread();
  spare = undefined;
  thread.ref();
  return thread;
}

/** The thread sets `loaded` once it has loaded its code. */
function startThread(loaded?: Int32Array): Worker {
  const entry = pathToFileURL(createRequire(import.meta.url).resolve('#shard-worker'));
  // A worker inherits Node's flags, and under --input-type it would refuse to start from a file.
  return new Worker(`import(${JSON.stringify(entry)})`, { eval: true, workerData: loaded });
}
