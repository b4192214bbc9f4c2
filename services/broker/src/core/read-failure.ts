import { TailraceError } from '@tailrace/errors';

/** A read that the system refused fails its reader only. Anything else unexpected is our own bug, and is thrown. */
export function asReadFailure(error: unknown): TailraceError {
  if (error instanceof TailraceError) return error;
  if (!(error instanceof Error && 'code' in error && /^E[A-Z]+$/.test(String(error.code)))) throw error;
  const code = error.code === 'EMFILE' || error.code === 'ENFILE' ? 'UNAVAILABLE' : 'DISK_FAILED';
  return new TailraceError(code, `The broker could not read its log: ${error.message}`, { cause: error });
}
