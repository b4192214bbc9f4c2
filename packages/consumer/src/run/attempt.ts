import { currentTracing } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { type Deferred, deferred } from '@tailrace/platform';
import type { TopicRecord } from '@tailrace/producer';
import type { CapturedRecord } from '../group/parcel.js';
import type { Job } from './job.js';
import type { Task } from './lane.js';
import { type ExactlyOnceContext, needsExactlyOnce } from './options.js';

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
  /** What it has sent. That is dropped with it, unless it finishes its record. */
  output: CapturedRecord[] | undefined;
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
export class Context implements ExactlyOnceContext<unknown, unknown> {
  readonly attempt: number;
  readonly #source: Attempt;
  readonly #job: Pick<Job<unknown>, 'outputs' | 'settings'>;

  constructor(source: Attempt, job: Pick<Job<unknown>, 'outputs' | 'settings'>) {
    this.#job = job;
    this.attempt = source.task.attempts + 1;
    this.#source = source;
  }

  get signal(): AbortSignal {
    return this.#source.signal;
  }

  get send(): (record: TopicRecord<unknown, unknown>) => void {
    return (record) => this.#send(record);
  }

  #send(record: TopicRecord<unknown, unknown>): void {
    const source = this.#source;
    const { outputs, settings } = this.#job;
    if (!outputs) throw needsExactlyOnce('send');
    if (source.hasEnded) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'send was called after its handler had ended. Await the work that sends before returning.',
      );
    }
    const captured = outputs.capture(source.task.lane, traced(record), settings.outputSerde);
    if (source.output) source.output.push(captured);
    else source.output = [captured];
  }
}

/** The record is written later, when the handler's context is no longer active. */
function traced(record: TopicRecord<unknown, unknown>): TopicRecord<unknown, unknown> {
  const tracing = currentTracing();
  if (!tracing || typeof record !== 'object' || record === null) return record;
  const { topic, key, value, partition, timestamp, expectedOffset } = record;
  return { topic, key, value, partition, timestamp, expectedOffset, headers: tracing.inject(record.headers) };
}
