import { jitteredMs } from '@tailrace/connection';
import { sleep } from '@tailrace/platform';
import type { Attempt } from './attempt.js';
import type { Backlog } from './backlog.js';
import { DeadLetterError, describeThrown, RunError } from './errors.js';
import { DEAD_LETTER, RETRY, reportTask } from './events.js';
import type { Job, Supervisor } from './job.js';
import type { Task } from './lane.js';
import { Streaks } from './streaks.js';

const JUDGE_AGAIN_MS = 20;

/** Decides what becomes of a record after an attempt: finished, tried again, a dead letter, or the end of the run. */
export class Outcomes<Input> {
  readonly #job: Job<Input>;
  readonly #backlog: Backlog;
  readonly #supervisor: Supervisor;
  readonly #streaks: Streaks;

  constructor(job: Job<Input>, backlog: Backlog, supervisor: Supervisor) {
    this.#job = job;
    this.#backlog = backlog;
    this.#supervisor = supervisor;
    this.#streaks = new Streaks(job.settings.maxDeadLettersInARow);
  }

  attemptBegan(task: Task): void {
    const { deadLetters, settings } = this.#job;
    if (deadLetters && settings.maxDeadLettersInARow < Infinity) task.link ??= this.#streaks.begin();
  }

  attemptEnded({ link }: Task): void {
    if (link) this.#streaks.tried(link);
  }

  succeeded({ task, output }: Attempt): void {
    if (task.link) this.#streaks.succeeded(task.link);
    this.#backlog.finish(task, output);
  }

  countFailure(task: Task, error: unknown): void {
    task.attempts++;
    task.lastError = describeThrown(error);
  }

  /** Acts on a failure that has been counted. True if the record is now to be a dead letter. */
  afterFailure(task: Task, error: unknown, isUndecodable: boolean): boolean {
    // Its next owner starts afresh.
    if (task.lane.isReleased) return false;
    const { settings, deadLetters } = this.#job;
    if (!isUndecodable && task.attempts <= settings.retries) {
      this.#backOff(task);
    } else if (!deadLetters) {
      const problem = 'could not be handled. Fix the cause, set deadLetterTopic, or seek past it.';
      this.#supervisor.fail(isUndecodable ? error : new RunError('HANDLER_FAILED', task, problem, error));
    } else {
      return true;
    }
    return false;
  }

  async sendDeadLetter(sending: Attempt, error: unknown): Promise<void> {
    const { task } = sending;
    const { deadLetters, diagnostics, settings } = this.#job;
    try {
      if (!(await this.#admitLetter(sending, error))) return;
      await deadLetters?.send(sending);
    } catch (sendError) {
      if (!sending.aborted) this.#supervisor.fail(new DeadLetterError(task, error, sendError));
      return;
    }
    this.#backlog.finish(task, sending.output);
    reportTask(diagnostics, DEAD_LETTER, task, { deadLetterTopic: settings.deadLetterTopic });
  }

  /** Waits until it is known whether the letter would be one too many in a row, and stops the run if so. */
  async #admitLetter({ task, signal }: Attempt, error: unknown): Promise<boolean> {
    const { platform, settings } = this.#job;
    while (!task.lane.isReleased) {
      const verdict = task.link ? this.#streaks.judge(task.link) : 'letter';
      if (verdict === 'letter') return true;
      if (verdict === 'outage') {
        const problem =
          `would follow ${settings.maxDeadLettersInARow} dead letters in a row, which points to an outage. ` +
          'Fix the cause, or raise maxDeadLettersInARow.';
        this.#supervisor.fail(new RunError('TOO_MANY_DEAD_LETTERS', task, problem, error));
        break;
      }
      await sleep(platform.clock, JUDGE_AGAIN_MS, signal);
    }
    return false;
  }

  #backOff(task: Task): void {
    const { settings, platform, diagnostics } = this.#job;
    const ceilingMs = Math.min(settings.maxBackoffMs, settings.backoffMs * 2 ** (task.attempts - 1));
    const delayMs = Math.ceil(jitteredMs(ceilingMs, platform.random));
    const { backoffs } = task.lane;
    const timer = platform.clock.after(delayMs, () => {
      backoffs.delete(timer);
      this.#backlog.putBack(task);
      this.#supervisor.wake();
    });
    backoffs.add(timer);
    reportTask(diagnostics, RETRY, task, { delayMs });
  }
}
