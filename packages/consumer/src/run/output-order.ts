import { Queue } from '@tailrace/platform';
import type { CapturedRecord } from '../group/parcel.js';
import type { Claim } from './feed.js';
import type { Task } from './lane.js';
import { heldBytesOf, type Outbox } from './outbox.js';

/** Keeps a finished record's output until every record before it in its lane is finished too. */
export class OutputOrder {
  waitingBytes = 0;
  readonly #claim: Claim;
  readonly #outbox: Outbox;
  /** From the first unfinished one on. */
  readonly #tasks = new Queue<Task>();
  readonly #waiting = new Map<Task, readonly CapturedRecord[]>();

  constructor(claim: Claim, outbox: Outbox) {
    this.#claim = claim;
    this.#outbox = outbox;
  }

  get firstUnfinished(): Task | undefined {
    return this.#tasks.at(0);
  }

  /** In offset order. */
  expect(task: Task): void {
    this.#tasks.push(task);
  }

  finished(task: Task, output: readonly CapturedRecord[] | undefined): void {
    if (task === this.firstUnfinished) {
      this.#tasks.shift();
      if (output) this.#outbox.add(this.#claim, output);
      while (this.firstUnfinished?.isFinished) this.#passOn(this.#tasks.shift() as Task);
    } else if (output) {
      this.#waiting.set(task, output);
      this.waitingBytes += heldBytesOf(output);
    }
  }

  #passOn(task: Task): void {
    const output = this.#waiting.get(task);
    if (!output) return;
    this.#waiting.delete(task);
    this.waitingBytes -= heldBytesOf(output);
    this.#outbox.add(this.#claim, output);
  }
}
