import { codeOfWireNumber, ERROR_CODES, type ErrorCode } from './codes.js';

export interface TailraceErrorOptions extends ErrorOptions {
  readonly field?: string | undefined;
}

/** Every failure that Tailrace reports. `code` is for programs and `message` is for people. */
export class TailraceError extends Error {
  readonly code: ErrorCode;
  readonly retriable: boolean;
  /** With some `INVALID_ARGUMENT`s: the field of the request that is at fault. */
  declare readonly field?: string;

  constructor(code: ErrorCode, message: string, options?: TailraceErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
    this.retriable = ERROR_CODES[code].retriable;
    if (options?.field) this.field = options.field;
  }
}

/** An error as it crosses a socket or a thread. */
export interface WireError {
  code: number;
  message: string;
}

export function toWireError(error: unknown): WireError {
  const code = error instanceof TailraceError ? error.code : 'INTERNAL';
  return { code: ERROR_CODES[code].wire, message: messageOf(error) };
}

export function fromWireError({
  code,
  message,
  field,
}: WireError & Pick<TailraceErrorOptions, 'field'>): TailraceError {
  return new TailraceError(codeOfWireNumber(code), message, { field });
}

/** Matches Tailrace's codes and the system's, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: (ErrorCode | `E${string}`)[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(error.code as ErrorCode);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
