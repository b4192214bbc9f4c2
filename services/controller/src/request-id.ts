import { TailraceError } from '@tailrace/errors';

const MAX_REQUEST_ID_LENGTH = 64;

export function checkRequestId(requestId: string): void {
  if (requestId.length <= MAX_REQUEST_ID_LENGTH) return;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `A request id has at most ${MAX_REQUEST_ID_LENGTH} characters.`,
  );
}
