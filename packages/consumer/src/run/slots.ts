import { currentTracing, type Tracing } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { Attempt, Context } from './attempt.js';
import { RunError } from './errors.js';
import { HANDLER_ABANDONED, HANDLER_TIMEOUT, reportTask } from './events.js';
import type { Claim } from './feed.js';
import type { Job, Supervisor } from './job.js';
import type { Lane, Task } from './lane.js';
import type { Outcomes } from './outcomes.js';

/** The most that a run which is ending anyway waits for an aborted handler. With the drain it stays under 10 seconds. */
const LAST_GRACE_MS = 1000;

interface Slot {
  attempt: Attempt;
  index: number;
}

export interface SlotSupervisor extends Supervisor {
  /** The first attempt of a slot, or its next one. */
  nextAttempt(): Attempt | undefined;
  readonly isEnding: boolean;
}

/** The running handlers. Each slot is a loop that lives while there is work, so a record needs no closure or timer. */
export class Slots<Input> {
  readonly #job: Job<Input>;
  readonly #outcomes: Outcomes<Input>;
  readonly #supervisor: SlotSupervisor;
  readonly #slots: Slot[] = [];
  #isFilling = false;

  constructor(job: Job<Input>, outcomes: Outcomes<Input>, supervisor: SlotSupervisor) {
    this.#job = job;
    this.#outcomes = outcomes;
    this.#supervisor = supervisor;
  }

  get claims(): Claim[] {
    return this.#slots.map(({ attempt }) => attempt.task.lane.claim);
  }

  /** Opens a slot each microtask. Slow handlers get all they need at once, and quick ones make do with a few. */
  async fill(): Promise<void> {
    if (this.#isFilling) return;
    this.#isFilling = true;
    while (this.#slots.length < this.#job.settings.concurrency) {
      const attempt = this.#supervisor.nextAttempt();
      if (!attempt) break;
      void this.#work(attempt);
      await undefined;
    }
    this.#isFilling = false;
  }

  /** Aborts the handlers that are past their deadline, and gives up on those that are past their grace. */
  sweep(): void {
    const nowMs = this.#job.platform.clock.monotonic();
    for (const { attempt } of this.#slots) {
      if (attempt.dueMs > nowMs || attempt.hasEnded) continue;
      if (attempt.aborted) this.#abandon(attempt);
      else this.#timeOut(attempt);
    }
  }

  /** Waits for the lanes' handlers, and aborts them after `drainMs`. */
  async drain(lanes: ReadonlySet<Lane>, drainMs: number, reason: unknown): Promise<void> {
    const attempts = this.#slots
      .map(({ attempt }) => attempt)
      .filter(({ task, hasEnded }) => lanes.has(task.lane) && !hasEnded);
    const allEnded = Promise.all(attempts.map(({ ended }) => ended));
    const abort = () => {
      for (const attempt of attempts) {
        if (!attempt.hasEnded) attempt.abort({ reason, isFailure: false }, this.#graceEndMs());
      }
    };
    if (drainMs === 0) abort();
    const timer = this.#job.platform.clock.after(drainMs, abort);
    await allEnded;
    timer.cancel();
  }

  async #work(first: Attempt): Promise<void> {
    const { decode, handler, outputs } = this.#job;
    const tracing = currentTracing();
    const slot = { attempt: first, index: this.#slots.length };
    this.#slots.push(slot);
    for (let next: Attempt | undefined = first; next; next = this.#supervisor.nextAttempt()) {
      const attempt = next;
      const { task } = attempt;
      slot.attempt = attempt;
      let failure: { error: unknown } | undefined;
      let isDecoded = false;
      this.#outcomes.attemptBegan(task);
      try {
        const input = decode(task.record);
        isDecoded = true;
        const context = new Context(attempt, this.#job);
        const result = tracing ? this.#callTraced(tracing, task, input, context) : handler(input, context);
        if (result !== undefined) await result;
        while (attempt.output && !attempt.aborted) {
          const lookUp = outputs?.check(attempt.output, attempt);
          if (!lookUp) break;
          await lookUp;
        }
      } catch (error) {
        failure = { error };
      }
      attempt.end();
      this.#outcomes.attemptEnded(task);

      // A handler that returns after its signal has aborted may have skipped its work, so that is no success.
      const { aborted } = attempt;
      if (aborted) failure = aborted.isFailure ? { error: aborted.reason } : undefined;
      else if (failure) this.#outcomes.countFailure(task, failure.error);
      else this.#outcomes.succeeded(attempt);

      if (failure && this.#outcomes.afterFailure(task, failure.error, !isDecoded)) {
        await this.#sendDeadLetter(slot, task, failure.error);
      }
    }
    this.#remove(slot);
  }

  #callTraced(tracing: Tracing, { record }: Task, input: Input, context: Context): unknown {
    const { handler } = this.#job;
    return tracing.within(record.headers, () => {
      const result = handler(input, context);
      // Some libraries' queries start only when they are awaited, and take the context that is active then.
      return result === undefined ? undefined : Promise.resolve(result);
    });
  }

  #remove({ index }: Slot): void {
    const last = this.#slots.pop() as Slot;
    if (last.index === index) return;
    last.index = index;
    this.#slots[index] = last;
  }

  /** It takes the slot, which bounds the letters on their way. The producer has its own deadline. */
  async #sendDeadLetter(slot: Slot, task: Task, error: unknown): Promise<void> {
    slot.attempt = new Attempt(task, Infinity);
    await this.#outcomes.sendDeadLetter(slot.attempt, error);
    slot.attempt.end();
  }

  #timeOut(attempt: Attempt): void {
    const { settings, diagnostics } = this.#job;
    const { handlerTimeoutMs } = settings;
    const reason = new TailraceError(
      'TIMEOUT',
      `The handler did not finish within handlerTimeoutMs (${handlerTimeoutMs}).`,
    );
    this.#outcomes.countFailure(attempt.task, reason);
    reportTask(diagnostics, HANDLER_TIMEOUT, attempt.task, { handlerTimeoutMs });
    attempt.abort({ reason, isFailure: true }, this.#graceEndMs());
  }

  #abandon(attempt: Attempt): void {
    const { task, aborted } = attempt;
    reportTask(this.#job.diagnostics, HANDLER_ABANDONED, task);
    attempt.end();
    if (this.#supervisor.isEnding) return;
    const problem =
      `has a handler that is still running ${this.#job.settings.abortGraceMs} ms after its signal aborted. ` +
      'Pass the signal to what the handler awaits, or raise abortGraceMs.';
    this.#supervisor.fail(new RunError('HANDLER_STUCK', task, problem, aborted?.reason));
  }

  #graceEndMs(): number {
    const { platform, settings } = this.#job;
    const limitMs = this.#supervisor.isEnding ? LAST_GRACE_MS : Infinity;
    return platform.clock.monotonic() + Math.min(settings.abortGraceMs, limitMs);
  }
}
