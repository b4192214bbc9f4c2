import { type Clock, deferred } from '@tailrace/platform';
import type { MarkerDelivery } from '@tailrace/rpc';
import { withDeadline } from './deadline.js';
import type { Errand, MarkerSender } from './marker-sender.js';
import { commits, type Transaction } from './state.js';

/** How long a request waits for markers. It is well within the time that one shard gives another to answer. */
const HOLD_MS = 2000;

/** The markers of one transaction whose outcome is decided, until they have all committed. */
export class Ending {
  readonly #left = new Set<Errand>();
  readonly #held = new Set<() => void>();
  #isSending = false;

  constructor({ head, participants }: Transaction) {
    const { markerProducerId: producerId, markerEpoch: epoch, serial } = head;
    const marker = { producerId, epoch, serial, commit: commits(head) };
    for (const { partitions, groups, metadataVersion } of participants.enlistments.values()) {
      for (const partition of partitions) this.#add({ ...marker, partition, group: '' }, metadataVersion);
      for (const group of groups) this.#add({ ...marker, partition: undefined, group }, metadataVersion);
    }
  }

  get isMarked(): boolean {
    return this.#isSending && this.#left.size === 0;
  }

  get unmarked(): MarkerDelivery[] {
    return Array.from(this.#left, ({ marker }) => marker);
  }

  /** Only once the outcome has committed. */
  send(sender: MarkerSender): void {
    if (this.#isSending) return;
    this.#isSending = true;
    for (const errand of this.#left) sender.send(errand);
    if (this.isMarked) this.#release();
  }

  /** Resolves when the markers have committed, and after a while even if they have not. */
  async hold(clock: Clock): Promise<void> {
    if (this.isMarked) return;
    const { promise, resolve } = deferred();
    this.#held.add(resolve);
    await withDeadline(clock, HOLD_MS, (due) => Promise.race([promise, due]));
    this.#held.delete(resolve);
  }

  /** The next coordinator sends the markers again. */
  stop(): void {
    for (const errand of this.#left) errand.isCancelled = true;
    this.#release();
  }

  #add(marker: MarkerDelivery, metadataVersion: number): void {
    const onDone = () => {
      this.#left.delete(errand);
      if (this.isMarked) this.#release();
    };
    const errand: Errand = { marker, metadataVersion, onDone, failureCount: 0, isCancelled: false };
    this.#left.add(errand);
  }

  #release(): void {
    for (const resolve of this.#held) resolve();
  }
}
