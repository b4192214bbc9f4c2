import { Metadata, type StatusObject, status } from '@grpc/grpc-js';
import { ERROR_CODES, type ErrorCode, messageOf, TailraceError } from '@tailrace/errors';

const CODE_TRAILER = 'tailrace-error-code';

const STATUS_OF_CODE: Record<ErrorCode, status> = {
  INTERNAL: status.INTERNAL,
  PROTOCOL_VIOLATION: status.INTERNAL,
  DISK_FAILED: status.INTERNAL,
  INVALID_ARGUMENT: status.INVALID_ARGUMENT,
  RECORD_TOO_LARGE: status.INVALID_ARGUMENT,
  INVALID_BATCH: status.INVALID_ARGUMENT,
  UNDECODABLE_RECORD: status.INVALID_ARGUMENT,
  UNSUPPORTED_VERSION: status.UNIMPLEMENTED,
  TIMEOUT: status.DEADLINE_EXCEEDED,
  UNAVAILABLE: status.UNAVAILABLE,
  UNREACHABLE: status.UNAVAILABLE,
  CONNECTION_LOST: status.UNAVAILABLE,
  CLOSED: status.UNAVAILABLE,
  NOT_ACTIVE_CONTROLLER: status.UNAVAILABLE,
  NOT_LEADER: status.UNAVAILABLE,
  NOT_ENOUGH_REPLICAS: status.UNAVAILABLE,
  NOT_COMMITTED: status.UNAVAILABLE,
  UNKNOWN_TOPIC: status.NOT_FOUND,
  UNKNOWN_PARTITION: status.NOT_FOUND,
  UNKNOWN_BROKER: status.NOT_FOUND,
  TOPIC_EXISTS: status.ALREADY_EXISTS,
  NOT_ENOUGH_BROKERS: status.FAILED_PRECONDITION,
  WOULD_LOSE_DATA: status.FAILED_PRECONDITION,
  NEEDS_RECOVERY: status.FAILED_PRECONDITION,
  STALE_BROKER_EPOCH: status.FAILED_PRECONDITION,
  PRODUCER_FENCED: status.FAILED_PRECONDITION,
  WRONG_DATA_DIRECTORY: status.FAILED_PRECONDITION,
  WRONG_CLUSTER: status.FAILED_PRECONDITION,
  LOG_DIVERGED: status.DATA_LOSS,
  DATA_DIRECTORY_IN_USE: status.FAILED_PRECONDITION,
  PORT_IN_USE: status.FAILED_PRECONDITION,
  OUT_OF_ORDER_SEQUENCE: status.ABORTED,
  HANDLER_FAILED: status.ABORTED,
  HANDLER_STUCK: status.ABORTED,
  DEAD_LETTER_FAILED: status.ABORTED,
  TOO_MANY_DEAD_LETTERS: status.ABORTED,
  OFFSET_OUT_OF_RANGE: status.OUT_OF_RANGE,
  OFFSET_LOST: status.OUT_OF_RANGE,
  DISK_FULL: status.RESOURCE_EXHAUSTED,
  BUFFER_FULL: status.RESOURCE_EXHAUSTED,
  CORRUPT_DATA: status.DATA_LOSS,
  UNKNOWN_GROUP: status.NOT_FOUND,
  UNKNOWN_MEMBER: status.NOT_FOUND,
  GROUP_NOT_EMPTY: status.FAILED_PRECONDITION,
  PARTITION_REVOKED: status.FAILED_PRECONDITION,
  INSTANCE_IN_USE: status.UNAVAILABLE,
};

export function statusOfError(error: unknown): StatusObject {
  const code = error instanceof TailraceError ? error.code : 'INTERNAL';
  const metadata = new Metadata();
  metadata.set(CODE_TRAILER, code);
  return { code: STATUS_OF_CODE[code], details: messageOf(error), metadata };
}

export function errorOfStatus({ code, details, metadata }: StatusObject, address: string): TailraceError {
  const [sent] = metadata.get(CODE_TRAILER);
  if (typeof sent === 'string') {
    return new TailraceError(Object.hasOwn(ERROR_CODES, sent) ? (sent as ErrorCode) : 'INTERNAL', details);
  }

  // With no trailer, the status comes from gRPC itself.
  switch (code) {
    case status.DEADLINE_EXCEEDED:
      return new TailraceError('TIMEOUT', `${address} did not answer in time.`);
    case status.UNIMPLEMENTED:
      return new TailraceError('UNSUPPORTED_VERSION', `${address} does not offer this call: ${details}`);
    case status.RESOURCE_EXHAUSTED:
      return new TailraceError(
        'INVALID_ARGUMENT',
        `A message to or from ${address} is too large: ${details}`,
      );
    default:
      return unreachable(address, details.replace(/\.? *Resolution note: *$/, ''));
  }
}

export function unreachable(address: string, reason: string): TailraceError {
  return new TailraceError('UNREACHABLE', `Cannot reach ${address} (${reason}).`);
}
