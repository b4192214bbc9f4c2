import { TailraceError } from '@tailrace/errors';
import { KafkaError } from '@tailrace/kafka-protocol';
import { COORDINATOR_NAMES, type ErrorNames, kafkaFailure } from '../errors.js';

/** The replies of a transaction's coordinator have no room for a message. */
export function transactionErrorCode(error: unknown, names?: ErrorNames): number {
  if (error instanceof TailraceError && error.field === 'timeoutMs')
    return KafkaError.INVALID_TRANSACTION_TIMEOUT;
  return kafkaFailure(error, { ...COORDINATOR_NAMES, ...names }).errorCode;
}

/** Versions from before `PRODUCER_FENCED` existed get the code that it took over from. */
export function fencingNames(version: number, firstVersionWithFenced = 2): ErrorNames {
  return { PRODUCER_FENCED: version < firstVersionWithFenced ? 'INVALID_PRODUCER_EPOCH' : 'PRODUCER_FENCED' };
}
