import { type Deferred, deferred } from '@tailrace/platform';
import type { Task } from './lane.js';
import type { HandlerContext } from './options.js';

/** Why an attempt was aborted. Only the first reason counts. */
export interface Abort {
  readonly reason: unknown;
  /** A missed deadline is the handler's failure. A close or a revocation is not. */
  readonly isFailure: boolean;
}

/** One call of the handler, or one wait for a dead letter. Its signal and promise are made only if asked for. */
export class Attempt {
  readonly task: Task;
  /** The deadline, and after an abort the end of the grace. By the monotonic clock. */
  dueMs: number;
  aborted: Abort | undefined;
  #controller: AbortController | undefined;
  #end: Deferred<void> | undefined;
  #hasEnded = false;

  constructor(task: Task, deadlineMs: number) {
    this.task = task;
    this.dueMs = deadlineMs;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.aborted) this.#controller.abort(this.aborted.reason);
    }
    return this.#controller.signal;
  }

  /** Whether it has settled or been given up on. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  /** To be asked for before it has ended. */
  get ended(): Promise<void> {
    this.#end ??= deferred();
    return this.#end.promise;
  }

  abort(abort: Abort, graceEndMs: number): void {
    this.dueMs = this.aborted ? Math.min(this.dueMs, graceEndMs) : graceEndMs;
    this.aborted ??= abort;
    this.#controller?.abort(abort.reason);
  }

  end(): void {
    this.#hasEnded = true;
    this.#end?.resolve();
  }
}

/** All that a handler sees of its attempt. */
export class Context implements HandlerContext {
  readonly attempt: number;
  readonly #source: Attempt;

  constructor(source: Attempt) {
    this.attempt = source.task.attempts + 1;
    this.#source = source;
  }

  get signal(): AbortSignal {
    return this.#source.signal;
  }
}
