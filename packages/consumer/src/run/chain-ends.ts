export interface Link<T> {
  readonly chain: number;
  /** For `ChainEnds` alone. */
  nextInBucket: T | undefined;
}

const FIRST_BUCKET_COUNT = 16;

/**
 * The last task of each chain. A `Map` takes three times as long at this rate of change: it is rebuilt every few hundred
 * deletions, and its discarded tables keep finished records alive until a full garbage collection.
 */
export class ChainEnds<T extends Link<T>> {
  #buckets = new Array<T | undefined>(FIRST_BUCKET_COUNT).fill(undefined);
  #count = 0;

  /** Makes the task the last of its chain, and returns the one that was. */
  replace(task: T): T | undefined {
    const former = this.remove(task.chain);
    if (++this.#count > this.#buckets.length / 2) this.#grow();
    this.#insert(task);
    return former;
  }

  remove(chain: number): T | undefined {
    const index = this.#indexOf(chain);
    let previous: T | undefined;
    for (let task = this.#buckets[index]; task; previous = task, task = task.nextInBucket) {
      if (task.chain !== chain) continue;
      if (previous) previous.nextInBucket = task.nextInBucket;
      else this.#buckets[index] = task.nextInBucket;
      task.nextInBucket = undefined;
      this.#count--;
      return task;
    }
    return undefined;
  }

  /** The keys of one partition agree in the low bits of their hash, which chose that partition. */
  #indexOf(chain: number): number {
    return (chain ^ (chain >>> 13)) & (this.#buckets.length - 1);
  }

  #insert(task: T): void {
    const index = this.#indexOf(task.chain);
    task.nextInBucket = this.#buckets[index];
    this.#buckets[index] = task;
  }

  #grow(): void {
    const buckets = this.#buckets;
    this.#buckets = new Array<T | undefined>(buckets.length * 2).fill(undefined);
    for (let task of buckets) {
      while (task) {
        const next: T | undefined = task.nextInBucket;
        this.#insert(task);
        task = next;
      }
    }
  }
}
