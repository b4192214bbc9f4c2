import { zValidator } from '@hono/zod-validator';
import { type ErrorCode, TailraceError } from '@tailrace/errors';
import type { MiddlewareHandler, ValidationTargets } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { ZodType } from 'zod';

/** The body of every answer that is not a success. */
export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
}

const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  INTERNAL: 500,
  INVALID_ARGUMENT: 400,
  AUTHENTICATION_FAILED: 401,
  NOT_AUTHORIZED: 403,
  UNKNOWN_TOPIC: 404,
  UNKNOWN_PARTITION: 404,
  UNKNOWN_BROKER: 404,
  UNKNOWN_GROUP: 404,
  RECORD_TOO_LARGE: 413,
  CLOSED: 503,
};

export function failureOf(error: unknown): { status: ContentfulStatusCode; failure: Failure } {
  if (error instanceof TailraceError) {
    const { code, message, retriable } = error;
    return { status: STATUSES[code] ?? (retriable ? 503 : 409), failure: { code, message } };
  }
  if (error instanceof HTTPException)
    return { status: error.status, failure: { code: 'INVALID_ARGUMENT', message: error.message } };
  return { status: 500, failure: { code: 'INTERNAL', message: 'The console failed. Its log says why.' } };
}

/** Checks a part of the request, and fails with an `INVALID_ARGUMENT` that names the field. */
export function valid<Target extends keyof ValidationTargets, Schema extends ZodType>(
  target: Target,
  schema: Schema,
) {
  return zValidator(target, schema, (result) => {
    if (result.success) return;
    const [{ path, message }] = result.error.issues as [(typeof result.error.issues)[number]];
    throw new TailraceError('INVALID_ARGUMENT', `${path.join('.') || 'The request'}: ${message}.`);
  });
}

/** Hono's own limit copies a request that states no length, which Node's `Request` cannot do to the adapter's. */
export function limitBody(maxBytes: number): MiddlewareHandler {
  return (c, next) => {
    if (c.req.header('transfer-encoding'))
      throw new HTTPException(411, { message: 'A request to the console must state its Content-Length.' });
    if (Number(c.req.header('content-length')) > maxBytes)
      throw new HTTPException(413, {
        message: `This request to the console holds at most ${maxBytes} bytes.`,
      });
    return next();
  };
}
