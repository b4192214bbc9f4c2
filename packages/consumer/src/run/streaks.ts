import type { Task } from './lane.js';

interface Streak {
  letterCount: number;
  /** One of its records has since succeeded, so whatever they had in common is over. */
  isOver: boolean;
}

/**
 * Tells an outage from bad records. Records are in a row if they began to fail with no success between them. The order
 * in which they run out of retries says nothing: by then the good records around scattered bad ones are long finished.
 */
export class Streaks {
  readonly #streakOf = new WeakMap<Task, Streak>();
  #current: Streak | undefined;

  succeeded(task: Task): void {
    this.#current = undefined;
    const streak = task.attempts > 0 && this.#streakOf.get(task);
    if (streak) streak.isOver = true;
  }

  failed(task: Task): void {
    if (this.#streakOf.get(task)?.isOver === false) return;
    this.#current ??= { letterCount: 0, isOver: false };
    this.#streakOf.set(task, this.#current);
  }

  /** Counts a dead letter for a task that has failed, and tells how many that makes in a row. */
  countLetter(task: Task): number {
    return ++(this.#streakOf.get(task) as Streak).letterCount;
  }
}
