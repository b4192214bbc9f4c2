import { invariant } from '@tailrace/errors';
import { advanceSequence, sealBatch } from '@tailrace/records';

const MAX_EPOCH = 2 ** 15 - 1;

/** The producer id that partitions take up when they need one. While there is none, connections ask for one. */
export interface ProducerIdSlot {
  current: number | undefined;
}

/** Numbers one partition's batches, so that the broker can tell a retry from a new batch and notice a gap. */
export class Sequencer {
  readonly #slot: ProducerIdSlot;
  #producerId: number | undefined;
  #epoch = 0;
  #nextSequence = 0;

  constructor(slot: ProducerIdSlot) {
    this.#slot = slot;
  }

  seal(batch: Buffer, recordCount: number): void {
    this.#producerId ??= this.#slot.current;
    invariant(this.#producerId !== undefined, 'batches are taken only while there is a producer id');
    sealBatch(batch, this.#producerId, this.#epoch, this.#nextSequence);
    this.#nextSequence = advanceSequence(this.#nextSequence, recordCount);
  }

  /** Starts again at sequence 0, under an epoch or id that the partition has not seen. */
  restart(): void {
    if (this.#producerId === undefined) return;
    this.#nextSequence = 0;
    if (++this.#epoch <= MAX_EPOCH) return;
    if (this.#slot.current === this.#producerId) this.#slot.current = undefined;
    this.#producerId = undefined;
    this.#epoch = 0;
  }
}
