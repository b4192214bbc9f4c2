import { messageOf, TailraceError } from '@tailrace/errors';
import { formatAddress } from './address.js';
import type { Address, FileRange } from './network.js';

// The errors that every implementation of the platform reports in the same words.

export function folderInUse(folder: string): TailraceError {
  return new TailraceError(
    'DATA_DIRECTORY_IN_USE',
    `${folder} is in use by another running Tailrace. Stop that one, or choose another directory.`,
  );
}

export function portInUse(address: Address): TailraceError {
  return new TailraceError(
    'PORT_IN_USE',
    `Cannot listen on ${formatAddress(address)}: the port is in use. Stop what is using it, or choose another port.`,
  );
}

export function cannotListen(address: Address, cause: unknown): TailraceError {
  return new TailraceError(
    'INVALID_ARGUMENT',
    `Cannot listen on ${formatAddress(address)}: ${messageOf(cause)}. ` +
      'Give an address of this machine and a port that this user may open.',
    { cause },
  );
}

export function unreachable(address: Address, cause: Error): TailraceError {
  // A name with several addresses fails with one error for each, and no message of its own.
  const reason = cause instanceof AggregateError ? cause.errors.map(messageOf).join(', ') : cause.message;
  return new TailraceError('UNREACHABLE', `Cannot connect to ${formatAddress(address)}: ${reason}`, {
    cause,
  });
}

export function connectionLost(remote: string, cause: Error): TailraceError {
  return new TailraceError('CONNECTION_LOST', `The connection with ${remote} broke: ${cause.message}`, {
    cause,
  });
}

export function unreadableRange({ file, position, lengthBytes }: FileRange, cause: unknown): TailraceError {
  return new TailraceError(
    'DISK_FAILED',
    `Reading bytes ${position} to ${position + lengthBytes} of ${file.path} failed: ${messageOf(cause)}`,
    { cause },
  );
}

/** An error shaped like those of `node:fs`. */
export function systemError(code: string, call: string, subject: string): Error {
  return Object.assign(new Error(`${code}: ${call} '${subject}'`), { code });
}
