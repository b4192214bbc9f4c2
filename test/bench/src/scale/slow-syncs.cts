// Preloaded into every thread of a broker with --require, it makes the disk's syncs slow. After each sync, and each
// write to a file opened with O_DSYNC, a thread of libuv's pool sleeps before the caller hears of it.

import fs = require('node:fs');
import koffi = require('koffi');

const DELAY_MICROSECONDS = Number(process.env.SYNC_DELAY_MS ?? 2) * 1000;

type Callback = (error: Error | null, result?: number) => void;
type Call = (...args: unknown[]) => void;

const usleep = koffi.load(null).func('int usleep(unsigned int)');
const writeThrough = new Set<unknown>();

function afterDelay(resume: () => void): void {
  usleep.async(DELAY_MICROSECONDS, resume);
}

/** `onEnd` runs between the end of the call and its callback. */
function intercept(
  name: 'open' | 'write' | 'writev' | 'fsync' | 'fdatasync',
  onEnd: (args: unknown[], result: number | undefined, resume: () => void) => void,
): void {
  const original = fs[name] as Call;
  const intercepted: Call = (...args) => {
    const callback = args.pop() as Callback;
    original(...args, (...outcome: Parameters<Callback>) =>
      onEnd(args, outcome[1], () => callback(...outcome)),
    );
  };
  // Its symbols tell `promisify` how to name the results.
  Object.assign(fs, {
    [name]: Object.defineProperties(intercepted, Object.getOwnPropertyDescriptors(original)),
  });
}

intercept('open', ([, flags], descriptor, resume) => {
  if (typeof flags === 'number' && flags & fs.constants.O_DSYNC) writeThrough.add(descriptor);
  else writeThrough.delete(descriptor);
  resume();
});
for (const name of ['write', 'writev'] as const) {
  intercept(name, ([descriptor], _, resume) =>
    writeThrough.has(descriptor) ? afterDelay(resume) : resume(),
  );
}
for (const name of ['fsync', 'fdatasync'] as const)
  intercept(name, (_args, _result, resume) => afterDelay(resume));

// Folders are synced through handles.
const { open } = fs.promises;
fs.promises.open = async (...args) => {
  const handle = await open(...args);
  for (const name of ['sync', 'datasync'] as const) {
    const original = handle[name].bind(handle);
    handle[name] = () => original().then(() => new Promise(afterDelay));
  }
  return handle;
};
