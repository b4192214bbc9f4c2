import { type Random, randomId } from '@tailrace/platform';

/** Deep enough for a handler under many layers of middleware. */
const MAX_FRAMES = 200;

/**
 * Tells whether the running code was called, or is awaited, by work that was started with `run`. It looks for a named
 * frame in the asynchronous stack trace. `AsyncLocalStorage` would do, but on Node 20 it slows every promise in the
 * process.
 */
export class CallMark {
  readonly run = async (work: () => Promise<void>): Promise<void> => {
    await work();
  };

  constructor(random: Random) {
    Object.defineProperty(this.run, 'name', { value: `run_${randomId(random)}` });
  }

  get isInside(): boolean {
    const { stackTraceLimit } = Error;
    // Unlike an assignment, this does not throw where the intrinsics are frozen.
    Reflect.set(Error, 'stackTraceLimit', MAX_FRAMES);
    const { stack } = new Error();
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
    return String(stack).includes(this.run.name);
  }
}
