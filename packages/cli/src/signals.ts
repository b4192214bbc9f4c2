import { nodeClock } from '@tailrace/platform/node';
import { Interrupted } from './failure.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** One Ctrl-C arrives twice under npm: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Aborts with `Interrupted` on SIGINT or SIGTERM. A later second signal ends the process at once. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  const stopListening = () => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  const interrupt = (name: NodeJS.Signals) => {
    controller.abort(new Interrupted(name));
    nodeClock.after(ECHO_MS, stopListening, { background: true });
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return controller.signal;
}
