import type { StoredPendingOffset } from '@tailrace/rpc';
import { setOrDelete } from '../core/maps.js';
import { type PartitionId, PartitionMap } from './partition-map.js';
import type { GroupRecord } from './records.js';

export interface PendingOffset extends StoredPendingOffset, PartitionId {
  readonly producerId: number;
}

/** The offsets of a group that wait for their transactions to end. */
export class PendingOffsets {
  readonly #byProducer = new Map<number, PartitionMap<PendingOffset>>();
  /** And then by producer id. */
  readonly #byPartition = new PartitionMap<Map<number, PendingOffset>>();
  #size = 0;
  #metadataBytes = 0;

  get size(): number {
    return this.#size;
  }

  get metadataBytes(): number {
    return this.#metadataBytes;
  }

  has(at: PartitionId): boolean {
    return this.#byPartition.get(at) !== undefined;
  }

  get(at: PartitionId, producerId: number): PendingOffset | undefined {
    return this.#byPartition.get(at)?.get(producerId);
  }

  at(at: PartitionId): PendingOffset[] {
    return [...(this.#byPartition.get(at)?.values() ?? [])];
  }

  of(producerId: number): PendingOffset[] {
    return [...(this.#byProducer.get(producerId)?.values() ?? [])];
  }

  *values(): Generator<PendingOffset> {
    for (const offsets of this.#byProducer.values()) yield* offsets.values();
  }

  partitions(): Iterable<PartitionId> {
    return this.#byPartition.keys();
  }

  apply({ id: topicId, partition, producerId, value }: GroupRecord<'pendingOffset'>): void {
    const at = { topicId, partition };
    const before = this.get(at, producerId);
    const offset = value && { ...value, ...at, producerId };
    this.#size += (offset ? 1 : 0) - (before ? 1 : 0);
    this.#metadataBytes += metadataBytesOf(offset) - metadataBytesOf(before);

    const ofProducer = this.#byProducer.get(producerId) ?? new PartitionMap<PendingOffset>();
    ofProducer.set(at, offset);
    setOrDelete(this.#byProducer, producerId, ofProducer.size > 0 ? ofProducer : undefined);
    const ofPartition = this.#byPartition.get(at) ?? new Map<number, PendingOffset>();
    setOrDelete(ofPartition, producerId, offset);
    this.#byPartition.set(at, ofPartition.size > 0 ? ofPartition : undefined);
  }
}

export function metadataBytesOf(offset: Pick<StoredPendingOffset, 'kafka'> | undefined): number {
  return Buffer.byteLength(offset?.kafka?.metadata ?? '');
}
