import { backoffMs } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Clock, type Random, sleep, withSignals } from '@tailrace/platform';
import type { Logger } from 'pino';

export interface ControlLinkOptions {
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
}

/** How a broker waits for the controllers: with deadlines, with pauses, and saying once why it is waiting. */
export class ControlLink {
  readonly #options: ControlLinkOptions;
  #problem: string | undefined;
  #wasReached = false;

  constructor(options: ControlLinkOptions) {
    this.#options = options;
  }

  /** Whether a controller has answered since the last problem. */
  get isAnswered(): boolean {
    return this.#wasReached && !this.#problem;
  }

  /** Makes one call, which fails with `TIMEOUT` at the deadline. */
  async call<T>(
    timeoutMs: number,
    signal: AbortSignal | undefined,
    send: (options: { signal: AbortSignal }) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const deadline = new AbortController();
    const timer = this.#options.clock.after(timeoutMs, () =>
      deadline.abort(new TailraceError('TIMEOUT', `No controller answered within ${timeoutMs} ms.`)),
    );
    try {
      return await withSignals([signal, deadline.signal], (either) => send({ signal: either }));
    } finally {
      timer.cancel();
    }
  }

  /** Repeats `attempt` through any outage of the controllers. */
  async persist<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        const result = await attempt();
        this.reached();
        return result;
      } catch (error) {
        await this.backOff(error, failures, signal);
      }
    }
  }

  async backOff(error: unknown, failures: number, signal: AbortSignal): Promise<void> {
    const { clock, random } = this.#options;
    this.endure(error, signal);
    await sleep(clock, backoffMs(failures, random), signal);
  }

  /** Throws what cannot pass by waiting. */
  endure(error: unknown, signal: AbortSignal): void {
    signal.throwIfAborted();
    const passes =
      error instanceof TailraceError && (error.retriable || hasCode(error, 'CLOSED', 'DISK_FULL'));
    if (!passes) throw error;
    this.complain('outage', `Waiting for a controller. ${messageOf(error)}`);
  }

  complain(kind: 'outage' | 'recovery', message: string): void {
    if (this.#problem === kind) return;
    this.#problem = kind;
    this.#options.logger[kind === 'outage' ? 'warn' : 'error'](message);
  }

  reached(): void {
    if (this.#problem) this.#options.logger.info('A controller is answering.');
    this.#problem = undefined;
    this.#wasReached = true;
  }
}
