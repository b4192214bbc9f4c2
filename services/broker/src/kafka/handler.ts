import type { ApiName, RequestOf, ResponseInput } from '@tailrace/kafka-protocol';
import type { Principal } from '@tailrace/security';
import type { Core } from '../core/core.js';
import type { Guard } from '../core/guard.js';
import type { ListenerName } from '../core/routes.js';

export interface RequestContext {
  readonly core: Core;
  readonly version: number;
  readonly principal: Principal;
  /** What the principal may do. */
  readonly guard: Guard;
  /** Empty when the client gave none. */
  readonly clientId: string;
  /** The client, as `host:port`. */
  readonly remote: string;
  readonly listener: ListenerName;
  /**
   * Aborts when the connection closes or the shard begins to stop. A handler that holds its request answers then.
   * It lasts as long as the connection, so listeners must be removed.
   */
  readonly signal: AbortSignal;
}

/**
 * Serves one API. A connection's next request starts once this one has its response. Failures belong in the response's
 * error codes: a `TailraceError` that is thrown closes the connection.
 */
export interface Handler<Name extends ApiName, Context = RequestContext> {
  /** The lowest and the highest that are served. */
  readonly versions: readonly [min: number, max: number];
  handle(request: RequestOf<Name>, context: Context): ResponseInput<Name> | Promise<ResponseInput<Name>>;
}

export type Handlers<Context = RequestContext> = { readonly [Name in ApiName]?: Handler<Name, Context> };
