import { partitionOfKey } from '@tailrace/records/key-hash';

/** Holds every group's members and committed offsets. It is created when first needed, and only brokers write to it. */
export const GROUPS_TOPIC = '__groups';

export function isInternalTopic(name: string): boolean {
  return name === GROUPS_TOPIC;
}

/** The partition of `GROUPS_TOPIC` whose leader coordinates the group. */
export function coordinatingPartition(group: string, partitionCount: number): number {
  return partitionOfKey(group, partitionCount);
}
