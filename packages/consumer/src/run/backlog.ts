import { Queue } from '@tailrace/platform';
import type { CapturedRecord } from '../group/parcel.js';
import type { Claim, Portion } from './feed.js';
import { Lane, type Task } from './lane.js';
import type { RunSettings } from './options.js';
import { OUTBOX_SHARE, type Outbox } from './outbox.js';
import { OutputOrder } from './output-order.js';

/**
 * A lane is held once it has this much of what is still free. So one lane takes at most a fifth of the buffer, many
 * share it evenly, and those that are blocked leave room for the rest.
 */
const SHARE_OF_FREE = 1 / 4;

/** Every claim's lane. It takes from them in turn, and keeps them within one buffer. */
export class Backlog {
  readonly #isByKey: boolean;
  readonly #bufferBytes: number;
  readonly #outbox: Outbox | undefined;
  /** Released lanes stay for as long as the feed can ask about them. */
  readonly #lanes = new WeakMap<Claim, Lane>();
  /** The claims that are not released. */
  readonly claims = new Set<Claim>();
  /** The lanes that may have something to start. */
  readonly #rota = new Queue<Lane>();
  /** The lanes that left the rota because their partition was paused. */
  readonly #paused = new Set<Lane>();
  /** Of the lanes that are not released. */
  #sizeBytes = 0;

  constructor({ concurrency, bufferBytes }: RunSettings, outbox: Outbox | undefined) {
    this.#isByKey = concurrency > 1;
    this.#bufferBytes = outbox ? bufferBytes * (1 - OUTBOX_SHARE) : bufferBytes;
    this.#outbox = outbox;
  }

  get isEmpty(): boolean {
    return this.#sizeBytes === 0;
  }

  get isFull(): boolean {
    return this.#sizeBytes >= this.#bufferBytes;
  }

  find(claim: Claim): Lane | undefined {
    return this.#lanes.get(claim);
  }

  add({ claim, records }: Portion): void {
    const lane = this.#laneOf(claim);
    const { sizeBytes } = lane;
    lane.add(records);
    this.#changed(lane, sizeBytes);
  }

  take(): Task | undefined {
    const rota = this.#rota;
    for (let lane = rota.at(0); lane; lane = rota.at(0)) {
      const isPaused = !lane.isReleased && lane.claim.isPaused;
      if (isPaused) this.#paused.add(lane);
      const task = lane.isReleased || isPaused ? undefined : this.#takeFrom(lane);
      if (task) {
        if (rota.length > 1) rota.push(rota.shift() as Lane);
        return task;
      }
      lane.isInRota = false;
      rota.shift();
    }
    return undefined;
  }

  /** Whether any lane has come back from a pause. */
  takeUpResumed(): boolean {
    const resumed = [...this.#paused].filter(({ claim }) => !claim.isPaused);
    for (const lane of resumed) {
      this.#paused.delete(lane);
      this.#changed(lane, lane.sizeBytes);
    }
    return resumed.length > 0;
  }

  putBack(task: Task): void {
    task.lane.putBack(task);
    this.#changed(task.lane, task.lane.sizeBytes);
  }

  finish(task: Task, output: CapturedRecord[] | undefined): void {
    const { lane } = task;
    const { sizeBytes } = lane;
    lane.finish(task, output);
    this.#changed(lane, sizeBytes);
  }

  /** Nothing more is taken from the claim's lane, though what was taken can still finish. */
  release(claim: Claim): Lane {
    const lane = this.#laneOf(claim);
    if (lane.isReleased) return lane;
    lane.isReleased = true;
    for (const backoff of lane.backoffs) backoff.cancel();
    this.#sizeBytes -= lane.sizeBytes;
    this.claims.delete(claim);
    this.#paused.delete(lane);
    return lane;
  }

  get #shareBytes(): number {
    return Math.max(0, this.#bufferBytes - this.#sizeBytes) * SHARE_OF_FREE;
  }

  /** Output can be far larger than its input. Once too much waits, only the record that it waits for may start. */
  #takeFrom(lane: Lane): Task | undefined {
    return lane.outputOrder && lane.outputOrder.waitingBytes > this.#shareBytes
      ? lane.takeFirst()
      : lane.take();
  }

  #laneOf(claim: Claim): Lane {
    let lane = this.#lanes.get(claim);
    if (!lane) {
      lane = new Lane(claim, this.#isByKey, this.#outbox && new OutputOrder(claim, this.#outbox));
      this.#lanes.set(claim, lane);
      this.claims.add(claim);
    }
    return lane;
  }

  #changed(lane: Lane, formerBytes: number): void {
    if (lane.isReleased) return;
    if (!lane.isInRota) {
      lane.isInRota = true;
      this.#rota.push(lane);
    }
    if (lane.sizeBytes === formerBytes) return;
    this.#sizeBytes += lane.sizeBytes - formerBytes;

    // A hold drops what was fetched ahead, so it lasts until there is room for a good deal more.
    const shareBytes = this.#shareBytes;
    const isHeld = lane.sizeBytes > (lane.isHeld ? shareBytes / 2 : shareBytes);
    if (isHeld === lane.isHeld) return;
    lane.isHeld = isHeld;
    lane.claim.setHeld(isHeld);
  }
}
