import { TailraceError } from '@tailrace/errors';
import { consumerAssignment, consumerSubscription } from '@tailrace/kafka-protocol';
import type { SharedTopic } from '@tailrace/rpc';

/** Kafka shows a client's address as `/127.0.0.1`. */
export function clientHostOf(address: string | undefined): string {
  return address ? `/${address.slice(0, address.lastIndexOf(':')).replace(/^\[|\]$/g, '')}` : '';
}

export function assignedTopics(assignment: Buffer): SharedTopic[] {
  const topics = unlessMalformed(() => consumerAssignment.decode(assignment).assignedPartitions) ?? [];
  return topics.map(({ topic, partitions }) => ({ topic, partitions: [...partitions] }));
}

export function subscribedTopics(metadata: Buffer): readonly string[] | undefined {
  return unlessMalformed(() => consumerSubscription.decode(metadata).topics);
}

/** The bytes are between the members, so a group works even when we cannot read them. */
function unlessMalformed<Value>(decode: () => Value): Value | undefined {
  try {
    return decode();
  } catch (error) {
    if (error instanceof TailraceError) return undefined;
    throw error;
  }
}
