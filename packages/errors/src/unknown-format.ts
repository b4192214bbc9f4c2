import { TailraceError } from './tailrace-error.js';

/** For stored data that is intact. It must never be taken for damage, which gets repaired or replaced. */
export function unknownFormat(subject: string, version: number, supported: number): TailraceError {
  return new TailraceError(
    'UNSUPPORTED_VERSION',
    `${subject} has format version ${version}, and this release reads version ${supported}. Use a newer Tailrace.`,
  );
}
