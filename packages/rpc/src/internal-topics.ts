import { partitionOfKey } from '@tailrace/records/key-hash';

/** Holds every group's members and committed offsets. */
export const GROUPS_TOPIC = '__groups';
/** Holds each transactional id's producer and latest transaction. */
export const TRANSACTIONS_TOPIC = '__transactions';

/** These are created when first needed, and only brokers write to them. */
export function isInternalTopic(name: string): boolean {
  return name === GROUPS_TOPIC || name === TRANSACTIONS_TOPIC;
}

/** The partition of an internal topic whose leader coordinates this group or transactional id. */
export function coordinatingPartition(name: string, partitionCount: number): number {
  return partitionOfKey(name, partitionCount);
}
