import { type ErrorCode, TailraceError } from '@tailrace/errors';
import { KafkaError, type KafkaErrorCode, type KafkaErrorName } from '@tailrace/kafka-protocol';
import { KafkaRefusal } from './refusal.js';

export { KafkaRefusal };

/** What our codes mean in one API, where that differs from the usual. */
export type ErrorNames = { readonly [Code in ErrorCode]?: KafkaErrorName };

const USUAL_NAMES: ErrorNames = {
  INVALID_ARGUMENT: 'INVALID_REQUEST',
  UNSUPPORTED_VERSION: 'UNSUPPORTED_VERSION',
  TIMEOUT: 'REQUEST_TIMED_OUT',
  UNAVAILABLE: 'REQUEST_TIMED_OUT',
  UNREACHABLE: 'REQUEST_TIMED_OUT',
  CONNECTION_LOST: 'REQUEST_TIMED_OUT',
  CLOSED: 'REQUEST_TIMED_OUT',
  NOT_ACTIVE_CONTROLLER: 'NOT_CONTROLLER',

  UNKNOWN_TOPIC: 'UNKNOWN_TOPIC_OR_PARTITION',
  UNKNOWN_PARTITION: 'UNKNOWN_TOPIC_OR_PARTITION',
  TOPIC_EXISTS: 'TOPIC_ALREADY_EXISTS',
  NOT_LEADER: 'NOT_LEADER_OR_FOLLOWER',
  NOT_ENOUGH_BROKERS: 'INVALID_REPLICATION_FACTOR',
  NOT_ENOUGH_REPLICAS: 'NOT_ENOUGH_REPLICAS',
  NOT_COMMITTED: 'NOT_ENOUGH_REPLICAS_AFTER_APPEND',
  UNKNOWN_BROKER: 'BROKER_ID_NOT_REGISTERED',

  RECORD_TOO_LARGE: 'MESSAGE_TOO_LARGE',
  INVALID_BATCH: 'INVALID_RECORD',
  OUT_OF_ORDER_SEQUENCE: 'OUT_OF_ORDER_SEQUENCE_NUMBER',
  PRODUCER_FENCED: 'INVALID_PRODUCER_EPOCH',

  OFFSET_OUT_OF_RANGE: 'OFFSET_OUT_OF_RANGE',
  OFFSET_LOST: 'OFFSET_OUT_OF_RANGE',

  DISK_FULL: 'KAFKA_STORAGE_ERROR',
  DISK_FAILED: 'KAFKA_STORAGE_ERROR',
  CORRUPT_DATA: 'CORRUPT_MESSAGE',
  NEEDS_RECOVERY: 'KAFKA_STORAGE_ERROR',

  UNKNOWN_GROUP: 'GROUP_ID_NOT_FOUND',
  GROUP_NOT_EMPTY: 'NON_EMPTY_GROUP',
  UNKNOWN_MEMBER: 'UNKNOWN_MEMBER_ID',
  INSTANCE_IN_USE: 'UNRELEASED_INSTANCE_ID',

  UNKNOWN_TRANSACTION: 'INVALID_PRODUCER_ID_MAPPING',
  INVALID_TRANSACTION_STATE: 'INVALID_TXN_STATE',
  TRANSACTION_ENDING: 'CONCURRENT_TRANSACTIONS',
};

/** Clients retry these three, and look for the coordinator again after the last two. */
export const COORDINATOR_NAMES: ErrorNames = {
  UNAVAILABLE: 'COORDINATOR_LOAD_IN_PROGRESS',
  NOT_LEADER: 'NOT_COORDINATOR',
  NOT_COMMITTED: 'NOT_COORDINATOR',
  CLOSED: 'NOT_COORDINATOR',
  DISK_FAILED: 'NOT_COORDINATOR',
  NOT_ENOUGH_REPLICAS: 'COORDINATOR_NOT_AVAILABLE',
  TIMEOUT: 'COORDINATOR_NOT_AVAILABLE',
  DISK_FULL: 'COORDINATOR_NOT_AVAILABLE',
  CORRUPT_DATA: 'COORDINATOR_NOT_AVAILABLE',
  NEEDS_RECOVERY: 'COORDINATOR_NOT_AVAILABLE',
};

/** By the `field` of a `NOT_AUTHORIZED`. */
const AUTHORIZATION_NAMES = new Map<string | undefined, KafkaErrorName>([
  ['topic', 'TOPIC_AUTHORIZATION_FAILED'],
  ['group', 'GROUP_AUTHORIZATION_FAILED'],
  ['transactional-id', 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED'],
]);

/** The fields under which most responses report a failure. */
export interface KafkaFailure {
  readonly errorCode: KafkaErrorCode;
  readonly errorMessage: string;
}

export function failure(name: KafkaErrorName, errorMessage: string): KafkaFailure {
  return { errorCode: KafkaError[name], errorMessage };
}

export function isFailure<T extends object>(found: T | KafkaFailure): found is KafkaFailure {
  return 'errorCode' in found;
}

/** Anything but a `TailraceError` is our own bug, and is thrown again. */
export function kafkaFailure(error: unknown, names?: ErrorNames): KafkaFailure {
  if (!(error instanceof TailraceError)) throw error;
  return { errorCode: KafkaError[kafkaNameOf(error, names)], errorMessage: error.message };
}

function kafkaNameOf(error: TailraceError, names: ErrorNames | undefined): KafkaErrorName {
  if (error instanceof KafkaRefusal) return error.kafkaName;
  if (error.code === 'NOT_AUTHORIZED')
    return AUTHORIZATION_NAMES.get(error.field) ?? 'CLUSTER_AUTHORIZATION_FAILED';
  return names?.[error.code] ?? USUAL_NAMES[error.code] ?? 'UNKNOWN_SERVER_ERROR';
}
