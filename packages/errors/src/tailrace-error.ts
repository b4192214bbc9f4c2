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

  /** Each client package has its own copy of the error classes, so an error from another matches by its classes' names. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: it is the subclass on the right of `instanceof`.
    return isInstance(value, this);
  }
}

/** The key of each copy's own `TailraceError`, the same in all of them. */
const BASE_CLASS = Symbol.for('tailrace.error');
Object.defineProperty(TailraceError.prototype, BASE_CLASS, { value: TailraceError });

function isInstance(value: unknown, type: typeof TailraceError): boolean {
  const base = (value as { [BASE_CLASS]?: unknown } | null | undefined)?.[BASE_CLASS];
  if (base === undefined) return false;
  if (base === TailraceError) return Object.prototype.isPrototypeOf.call(type.prototype, value as object);
  if (type === TailraceError) return true;
  for (let each = Object.getPrototypeOf(value); each; each = Object.getPrototypeOf(each)) {
    if (each.constructor.name === type.name) return true;
  }
  return false;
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
