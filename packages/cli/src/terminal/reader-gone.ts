import { repeat } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';
import { OutputClosed, outputKind } from './output.js';

const CHECK_INTERVAL_MS = 1000;

/**
 * Aborts with `OutputClosed` once nothing reads the pipe on standard output. Node learns that only by writing, so a
 * command with nothing more to print would outlive `head`.
 */
export function readerGoneSignal(): AbortSignal {
  const controller = new AbortController();
  if (outputKind() === 'pipe') {
    const check = async () => {
      const { isReaderGone } = await import('@tailrace/linux');
      if (isReaderGone(process.stdout.fd)) controller.abort(new OutputClosed());
    };
    repeat(nodeClock, CHECK_INTERVAL_MS, () => void check());
  }
  return controller.signal;
}
