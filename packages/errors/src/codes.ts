interface CodeInfo {
  /** The number that stands for the code on the wire. Never reused. 0 means success. */
  readonly wire: number;
  /** Whether the same request can succeed later with no change by the application. */
  readonly retriable: boolean;
}

export const ERROR_CODES = {
  INTERNAL: { wire: 1, retriable: false },
  INVALID_ARGUMENT: { wire: 2, retriable: false },
  PROTOCOL_VIOLATION: { wire: 3, retriable: false },
  UNSUPPORTED_VERSION: { wire: 4, retriable: false },
  TIMEOUT: { wire: 5, retriable: true },
  UNAVAILABLE: { wire: 6, retriable: true },
  UNREACHABLE: { wire: 7, retriable: true },
  CONNECTION_LOST: { wire: 8, retriable: true },
  CLOSED: { wire: 9, retriable: false },
  WRONG_CLUSTER: { wire: 15, retriable: false },

  UNKNOWN_TOPIC: { wire: 20, retriable: false },
  UNKNOWN_PARTITION: { wire: 21, retriable: false },
  TOPIC_EXISTS: { wire: 22, retriable: false },
  NOT_LEADER: { wire: 23, retriable: true },
  NOT_ENOUGH_BROKERS: { wire: 24, retriable: false },
  NOT_ENOUGH_REPLICAS: { wire: 25, retriable: true },
  NOT_COMMITTED: { wire: 26, retriable: true },
  UNKNOWN_BROKER: { wire: 27, retriable: false },
  WOULD_LOSE_DATA: { wire: 28, retriable: false },

  RECORD_TOO_LARGE: { wire: 40, retriable: false },
  INVALID_BATCH: { wire: 41, retriable: false },
  OUT_OF_ORDER_SEQUENCE: { wire: 42, retriable: true },
  PRODUCER_FENCED: { wire: 43, retriable: false },
  BUFFER_FULL: { wire: 44, retriable: true },
  OFFSET_CONFLICT: { wire: 45, retriable: false },

  OFFSET_OUT_OF_RANGE: { wire: 60, retriable: false },
  OFFSET_LOST: { wire: 61, retriable: false },
  LOG_DIVERGED: { wire: 62, retriable: false },
  UNDECODABLE_RECORD: { wire: 63, retriable: false },

  DISK_FULL: { wire: 80, retriable: false },
  DISK_FAILED: { wire: 81, retriable: false },
  CORRUPT_DATA: { wire: 82, retriable: false },
  DATA_DIRECTORY_IN_USE: { wire: 83, retriable: false },
  WRONG_DATA_DIRECTORY: { wire: 84, retriable: false },
  PORT_IN_USE: { wire: 85, retriable: false },

  STALE_BROKER_EPOCH: { wire: 100, retriable: false },
  NOT_ACTIVE_CONTROLLER: { wire: 101, retriable: true },
  NEEDS_RECOVERY: { wire: 102, retriable: false },

  UNKNOWN_GROUP: { wire: 120, retriable: false },
  GROUP_NOT_EMPTY: { wire: 121, retriable: false },
  UNKNOWN_MEMBER: { wire: 122, retriable: false },
  INSTANCE_IN_USE: { wire: 123, retriable: true },
  PARTITION_REVOKED: { wire: 124, retriable: false },

  HANDLER_FAILED: { wire: 140, retriable: false },
  HANDLER_STUCK: { wire: 141, retriable: false },
  DEAD_LETTER_FAILED: { wire: 142, retriable: false },
  TOO_MANY_DEAD_LETTERS: { wire: 143, retriable: false },

  UNKNOWN_TRANSACTION: { wire: 160, retriable: false },
  INVALID_TRANSACTION_STATE: { wire: 161, retriable: false },
  TRANSACTION_ENDING: { wire: 162, retriable: true },
  TRANSACTION_ABORTED: { wire: 163, retriable: false },
  COMMIT_UNKNOWN: { wire: 164, retriable: false },

  AUTHENTICATION_FAILED: { wire: 180, retriable: false },
  NOT_AUTHORIZED: { wire: 181, retriable: false },
  UNKNOWN_USER: { wire: 182, retriable: false },
  USER_EXISTS: { wire: 183, retriable: false },
  OVERLOADED: { wire: 184, retriable: true },
} as const satisfies Record<string, CodeInfo>;

export type ErrorCode = keyof typeof ERROR_CODES;

const byWireNumber = new Map<number, ErrorCode>(
  Object.entries(ERROR_CODES).map(([code, { wire }]) => [wire, code as ErrorCode]),
);

/** A number from a newer peer reads as `INTERNAL`; the message that comes with it still names the cause. */
export function codeOfWireNumber(wire: number): ErrorCode {
  return byWireNumber.get(wire) ?? 'INTERNAL';
}
