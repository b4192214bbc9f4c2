import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';

let spare: Worker | undefined;

/**
 * Has the first shard's thread load its code while this thread loads its own, which is why this file imports none of
 * ours. Until a shard takes the thread, it does not keep the process alive.
 */
export function prepareThread(): void {
  if (spare) return;
  const thread = startThread();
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

function startThread(): Worker {
  const entry = pathToFileURL(createRequire(import.meta.url).resolve('#shard-worker'));
  // A worker inherits Node's flags, and under --input-type it would refuse to start from a file.
  return new Worker(`import(${JSON.stringify(entry)})`, { eval: true });
}
