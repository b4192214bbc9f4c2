import { TailraceError } from '@tailrace/errors';
import { quote } from './quote.js';

/** In the whole cluster, and so also in one topic. */
export const MAX_PARTITIONS = 200_000;

export const MAX_REPLICAS = 16;

/** Of a request that creates or alters a topic. */
export type TopicField = 'name' | 'partitions' | 'replicas' | 'config' | 'placement';

export function invalidTopicField(field: TopicField, message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message, { field });
}

/** Kafka's rules. */
export function checkTopicName(name: string): void {
  if (isTopicName(name)) return;
  throw invalidTopicField(
    'name',
    `${quote(String(name))} is not a topic name. Use 1 to 249 of the characters a-z, A-Z, 0-9, ".", "_" and "-", ` +
      'other than "." or ".." alone.',
  );
}

export function isTopicName(name: string): boolean {
  return typeof name === 'string' && /^[a-zA-Z0-9._-]{1,249}$/.test(name) && name !== '.' && name !== '..';
}

export function checkPartitionCount(count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARTITIONS) return;
  throw invalidTopicField(
    'partitions',
    `A topic cannot have ${count} partitions. Give a whole number from 1 to ${MAX_PARTITIONS}.`,
  );
}

export function checkReplicaCount(count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_REPLICAS) return;
  throw invalidTopicField(
    'replicas',
    `A topic cannot have ${count} replicas. Give a whole number from 1 to ${MAX_REPLICAS}.`,
  );
}
