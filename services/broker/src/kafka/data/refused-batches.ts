import type { BatchHeader } from '@tailrace/records';
import { dropOldest } from '../../core/maps.js';
import type { TopicRef } from './leaders.js';

/** Past this many partitions the oldest is forgotten. A refusal matters only to the requests already behind it. */
const MAX_PARTITIONS = 10_000;
/** No topic has a longer one. */
const MAX_NAME_LENGTH = 255;

/** As the client names it: a broker that is starting refuses batches for topics that it has yet to hear of. */
export function keyOfPartition({ id, name }: TopicRef, index: number): string {
  return `${id ?? name.slice(0, MAX_NAME_LENGTH)}/${index}`;
}

/**
 * The partitions in which one connection's latest batch was refused. A log that has forgotten a producer takes any
 * sequence from it, and must not take the batch that was sent behind a refused one.
 */
export class RefusedBatches {
  readonly #firstRefused = new Map<string, BatchHeader>();

  isBehindOne(partition: string, batch: BatchHeader): boolean {
    const refused = this.#firstRefused.get(partition);
    return (
      refused?.producerId === batch.producerId &&
      refused.producerEpoch === batch.producerEpoch &&
      refused.baseSequence !== batch.baseSequence
    );
  }

  noteRefused(partition: string, batch: BatchHeader): void {
    if (this.isBehindOne(partition, batch)) return;
    this.#firstRefused.set(partition, batch);
    dropOldest(this.#firstRefused, MAX_PARTITIONS);
  }

  noteTaken(partition: string): void {
    this.#firstRefused.delete(partition);
  }
}
