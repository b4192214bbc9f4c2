import { hasCode } from '@tailrace/errors';
import { abortable } from '@tailrace/platform';
import type { CallOptions, MessageOf, ServiceDefinition } from '@tailrace/rpc';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import { checkNotBehind } from '../metadata/history.js';
import { Asker } from './asker.js';
import { AuditLog, type Source } from './audit-log.js';
import { Authenticator } from './authenticator.js';
import { UnknownNameError } from './unknown-name.js';

export interface Rule<Request, Response> {
  /** Throws unless the user may make the call. Nobody else is checked. */
  readonly check: (user: Asker, request: Request) => void;
  /** What the user may see of the answer, if not all. */
  readonly show?: (user: Asker, response: Response) => Response;
  /** What the log says of a change, with no secret in it. Nothing, for a call that only reads. */
  readonly change: (request: Request, response?: Response) => object | false;
  /** A store that is behind may hold users and rights that have been taken away, so users can do nothing else then. */
  readonly servesRecovery?: true;
}

export type Rules<D extends ServiceDefinition> = {
  readonly [Name in keyof D['methods']]: Rule<
    MessageOf<D['methods'][Name]['requestType']>,
    MessageOf<D['methods'][Name]['responseType']>
  >;
};

export interface Call<Request, Response> {
  readonly name: string;
  readonly rule: Rule<Request, Response>;
  readonly request: Request;
  readonly options: CallOptions;
  readonly signal: AbortSignal;
}

/** Every call of either service passes through here, from the network or from within the process. */
export class Guard {
  readonly #state: ClusterState;
  readonly #authenticator: Authenticator;
  readonly #log: AuditLog;

  constructor({ security, platform, logger }: ControllerOptions, state: ClusterState) {
    this.#state = state;
    this.#authenticator = new Authenticator(security, state.access, platform.clock);
    this.#log = new AuditLog(logger, platform.clock);
  }

  async answer<Request, Response>(
    call: Call<Request, Response>,
    handle: (asker: Asker) => Promise<Response>,
  ): Promise<Response> {
    const { rule, request, signal } = call;
    const asker = await this.#identify(call);
    try {
      this.#check(call, asker);
      signal.throwIfAborted();
      const response = await abortable(handle(asker), signal);
      const change = rule.change(request, response);
      if (change) this.#log.made(this.#sourceOf(call), asker.principal, change);
      return asker.isUser && rule.show ? rule.show(asker, response) : response;
    } catch (error) {
      const change = rule.change(request);
      if (change) this.#log.failed(this.#sourceOf(call), asker.principal, change, error, signal.aborted);
      throw asker.isUser && error instanceof UnknownNameError ? error.shownTo(asker) : error;
    }
  }

  /** The caller is checked again before each message, so the stream ends when its user, password or right goes. */
  async *stream<Request, Response, Message>(
    call: Call<Request, Response>,
    open: (asker: Asker) => AsyncIterable<Message>,
  ): AsyncGenerator<Message> {
    const asker = await this.#identify(call);
    this.#check(call, asker);
    let { version } = this.#state.access;
    for await (const message of open(asker)) {
      while (asker.isUser && version !== this.#state.access.version) {
        ({ version } = this.#state.access);
        await this.#identify(call);
      }
      this.#check(call, asker);
      yield message;
    }
  }

  async #identify<Request, Response>(call: Call<Request, Response>): Promise<Asker> {
    try {
      return new Asker(await this.#authenticator.principalOf(call.options, call.signal), this.#state.access);
    } catch (error) {
      if (hasCode(error, 'AUTHENTICATION_FAILED', 'NOT_AUTHORIZED'))
        this.#log.stranger(this.#sourceOf(call), error);
      throw error;
    }
  }

  #check<Request, Response>({ rule, request }: Call<Request, Response>, asker: Asker): void {
    if (!asker.isUser) return;
    rule.check(asker, request);
    if (!rule.servesRecovery) checkNotBehind(this.#state.cluster);
  }

  #sourceOf({ name, options }: { name: string; options: CallOptions }): Source {
    const origin = this.#authenticator.originOf(options);
    const via = origin === options.caller ? undefined : options.caller?.remote;
    return { call: name, from: origin?.remote ?? 'this process', via };
  }
}
