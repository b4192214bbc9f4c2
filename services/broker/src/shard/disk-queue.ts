import type { LogStore } from '@tailrace/storage';
import { type Turn, Turns } from './turns.js';

/** A leader's batches have had their turn at the leader, and its window bounds them. */
export const REPLICATION_TURN: Turn = { place: -Number.MAX_VALUE, sizeBytes: 0, excessBytes: 0 };

type Store = Pick<LogStore, 'isBehind' | 'roomChanged'>;

/**
 * Shares a disk that is behind evenly among connections. The journal is first come, first served, so those who want more
 * than their share wait here, where others can pass them.
 */
export class DiskQueue {
  readonly turns = new Turns();
  readonly #store: Store;
  #waiting: { readonly turn: Turn; readonly goOn: () => void }[] = [];

  constructor(store: Store) {
    this.#store = store;
  }

  /** Whether a request may add a batch to the journal. None needs a turn while the disk keeps up. */
  admits(turn: Turn | undefined): boolean {
    if (!this.#store.isBehind) return true;
    return turn !== undefined && (turn.excessBytes === 0 || this.turns.isOverdue(turn));
  }

  /** A request keeps its turn through all its waits. */
  wait(turn: Turn, goOn: () => void): void {
    const changed = this.#store.roomChanged();
    if (this.#waiting.push({ turn, goOn }) === 1) void changed.then(this.#wake);
  }

  readonly #wake = (): void => {
    const waiting = this.#waiting.sort((a, b) => a.turn.place - b.turn.place);
    this.#waiting = [];
    for (const { goOn } of waiting) goOn();
  };
}
