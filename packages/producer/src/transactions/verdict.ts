import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { TransactionOutcome } from '@tailrace/rpc';
import type { ProducerSettings } from '../options.js';
import { SendError } from '../send-error.js';
import type { Ending } from './coordinator.js';
import type { Doom } from './open-transaction.js';

export interface Thrown {
  readonly thrown: unknown;
}

/** What a transaction that was asked to commit fails with, if it did not. */
export function commitError(ending: Ending, settings: ProducerSettings): unknown {
  if ('outcome' in ending) {
    if (ending.outcome === TransactionOutcome.TRANSACTION_OUTCOME_COMMITTED) return undefined;
    return abortedByCoordinator(ending.outcome, settings);
  }
  const { error: cause, isDoubtful } = ending;
  if (isDoubtful) {
    const why = cause instanceof TailraceError ? cause.message : 'The signal ended the wait for the answer.';
    const message = `The transaction may or may not have committed, as a whole. ${why}`;
    return new TailraceError('COMMIT_UNKNOWN', message, { cause });
  }
  if (hasCode(cause, 'PRODUCER_FENCED', 'NOT_AUTHORIZED')) return cause;
  return new TailraceError('TRANSACTION_ABORTED', `The commit was refused: ${messageOf(cause)}`, { cause });
}

/** What a doomed transaction fails with: the body's own error, or else the reason behind the one that it passed on. */
export function abortError(
  doom: Doom,
  body: Thrown | undefined,
  ending: Ending | undefined,
  settings: ProducerSettings,
): unknown {
  if (body && !isSymptom(body.thrown, doom)) return body.thrown;
  if (ending && 'error' in ending && hasCode(ending.error, 'PRODUCER_FENCED')) return ending.error;
  const { cause } = doom;
  if (hasCode(cause, 'NOT_AUTHORIZED')) return cause;
  if (hasCode(cause, 'UNKNOWN_TRANSACTION')) return doom.error;
  // A partition knows only that the epoch is over. That code is kept for a producer that is known to be replaced.
  if (!hasCode(cause, 'PRODUCER_FENCED')) return cause instanceof SendError ? cause : doom.error;
  return ending && 'outcome' in ending ? abortedByCoordinator(ending.outcome, settings) : doom.error;
}

/** Whether the error only says that the transaction was over already. */
function isSymptom(thrown: unknown, doom: Doom): boolean {
  for (let error = thrown; ; error = error.cause) {
    if (error === doom.error) return true;
    if (error === doom.cause) return isEpochOver(error);
    if (!(error instanceof SendError)) return false;
    if (isEpochOver(error)) return true;
  }
}

function isEpochOver(error: unknown): boolean {
  return hasCode(error, 'PRODUCER_FENCED', 'UNKNOWN_TRANSACTION');
}

function abortedByCoordinator(outcome: TransactionOutcome, settings: ProducerSettings): TailraceError {
  let why = 'by its coordinator';
  if (outcome === TransactionOutcome.TRANSACTION_OUTCOME_ABORTED_BY_OPERATOR) why = 'by an operator';
  if (outcome === TransactionOutcome.TRANSACTION_OUTCOME_TIMED_OUT) {
    why = `because it took longer than ${settings.transactionTimeoutMs} ms (transactionTimeoutMs)`;
  }
  return new TailraceError('TRANSACTION_ABORTED', `The transaction was aborted ${why}.`);
}
