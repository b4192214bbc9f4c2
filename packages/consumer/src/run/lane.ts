import { Queue, type Timer } from '@tailrace/platform';
import { murmur2, type PartitionRecord } from '@tailrace/records';
import { sizeOf } from '../delivery-reader.js';
import type { CapturedRecord } from '../group/parcel.js';
import { ChainEnds } from './chain-ends.js';
import type { Claim } from './feed.js';
import type { OutputOrder } from './output-order.js';
import type { Link } from './streaks.js';

/** Roughly what a record's objects take on the heap. */
const RECORD_OVERHEAD_BYTES = 384;
/** Keeps a hash a small integer, which is stored without allocating. */
const HASH_MASK = 0x3fffffff;
/** The chain of null keys, and of all records when they go in offset order. No hash is negative. */
const PARTITION_CHAIN = -1;

/** Records that arrived together. They share memory, so they are let go together. */
interface Stretch {
  readonly records: readonly PartitionRecord[];
  readonly sizeBytes: number;
  /** For the records that have been looked at so far. */
  readonly tasks: Task[];
  unfinishedCount: number;
}

/** One record on its way to being finished. */
export class Task {
  /** Those that have failed. */
  attempts = 0;
  lastError = '';
  /** When the first attempt began, by the monotonic clock. */
  startedMs: number | undefined;
  isFinished = false;
  /** From its first attempt on, in a run that limits dead letters. */
  link: Link | undefined;
  /** The next task of its chain, which waits for this one. */
  successor: Task | undefined;
  nextInBucket: Task | undefined;

  constructor(
    readonly lane: Lane,
    readonly stretch: Stretch,
    readonly record: PartitionRecord,
    readonly chain: number,
  ) {}
}

/**
 * One claim's records from the first unfinished one on, and the order in which they may start. Records whose keys have
 * the same hash form a chain, of which only the first is handed out: a collision costs parallelism, never order.
 */
export class Lane {
  readonly claim: Claim;
  /** Set under `exactlyOnce`. */
  readonly outputOrder: OutputOrder | undefined;
  /** With the output that waits in it. */
  sizeBytes = 0;
  isHeld = false;
  isReleased = false;
  /** Whether it is in its backlog's rota. */
  isInRota = false;
  /** Of the records that are waiting to be tried again. */
  readonly backoffs = new Set<Timer>();

  readonly #isByKey: boolean;
  readonly #stretches = new Queue<Stretch>();
  /** The stretches that have records without a task. */
  readonly #unseen = new Queue<Stretch>();
  readonly #chainEnds = new ChainEnds<Task>();
  readonly #ready = new Queue<Task>();

  constructor(claim: Claim, isByKey: boolean, outputOrder: OutputOrder | undefined) {
    this.outputOrder = outputOrder;
    this.claim = claim;
    this.#isByKey = isByKey;
  }

  add(records: readonly PartitionRecord[]): void {
    if (records.length === 0) return;
    let sizeBytes = records.length * RECORD_OVERHEAD_BYTES;
    for (const record of records) sizeBytes += sizeOf(record);
    const stretch = { records, sizeBytes, tasks: [], unfinishedCount: records.length };
    this.#stretches.push(stretch);
    this.#unseen.push(stretch);
    this.sizeBytes += sizeBytes;
  }

  /** A task that may start. Its chain is blocked until it is finished. */
  take(): Task | undefined {
    if (this.#ready.length > 0) return this.#ready.shift();
    for (let stretch = this.#unseen.at(0); stretch; stretch = this.#unseen.at(0)) {
      const { records, tasks } = stretch;
      const record = records[tasks.length] as PartitionRecord;
      const chain = this.#isByKey && record.key !== null ? murmur2(record.key) & HASH_MASK : PARTITION_CHAIN;
      const task = new Task(this, stretch, record, chain);
      if (tasks.push(task) === records.length) this.#unseen.shift();
      this.outputOrder?.expect(task);

      const predecessor = this.#chainEnds.replace(task);
      if (!predecessor) return task;
      predecessor.successor = task;
    }
    return undefined;
  }

  /** The task that all waiting output is behind, if it may start. The order of the others does not matter. */
  takeFirst(): Task | undefined {
    for (let left = this.#ready.length; left > 0; left--) {
      const task = this.#ready.shift() as Task;
      if (task === this.outputOrder?.firstUnfinished) return task;
      this.#ready.push(task);
    }
    return undefined;
  }

  /** Lets a task that was taken be taken again. */
  putBack(task: Task): void {
    this.#ready.push(task);
  }

  finish(task: Task, output: CapturedRecord[] | undefined): void {
    const { outputOrder } = this;
    task.isFinished = true;
    if (outputOrder) {
      this.sizeBytes -= outputOrder.waitingBytes;
      outputOrder.finished(task, output);
      this.sizeBytes += outputOrder.waitingBytes;
    }
    if (task.successor) this.#ready.push(task.successor);
    else this.#chainEnds.remove(task.chain);
    // A dead task in the old generation would keep its whole chain from being collected young.
    task.successor = undefined;

    if (--task.stretch.unfinishedCount > 0) return;
    while (this.#stretches.at(0)?.unfinishedCount === 0) {
      this.sizeBytes -= (this.#stretches.shift() as Stretch).sizeBytes;
    }
  }

  /** It has no task until it has been looked at. */
  firstUnfinished(): { offset: number; task: Task | undefined } | undefined {
    const stretch = this.#stretches.at(0);
    if (!stretch) return undefined;
    const task = stretch.tasks.find(({ isFinished }) => !isFinished);
    const { offset } = task?.record ?? (stretch.records[stretch.tasks.length] as PartitionRecord);
    return { offset, task };
  }
}
