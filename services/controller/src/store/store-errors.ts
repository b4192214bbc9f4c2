import { TailraceError } from '@tailrace/errors';

export function termEnded(reason: string): TailraceError {
  return new TailraceError(
    'NOT_ACTIVE_CONTROLLER',
    `This controller is no longer the active one: ${reason}.`,
  );
}

export function storeClosed(): TailraceError {
  return new TailraceError('CLOSED', 'The metadata store has been closed.');
}

export function damaged(what: string, how: string): TailraceError {
  return new TailraceError(
    'CORRUPT_DATA',
    `The cluster's metadata is damaged: ${what} ${how}. Nothing has been changed. Restore it from a backup.`,
  );
}
