import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type AdminApi, AdminServiceDefinition, type CallOptions } from '@tailrace/rpc';
import { type ConnectOptions, connectService, type ServiceClient } from '@tailrace/rpc/grpc';

type MethodName = keyof AdminApi;
type Unary = (request: unknown, options?: CallOptions) => Promise<unknown>;
type Streaming = (request: unknown, options?: CallOptions) => AsyncIterable<unknown>;

export interface ForwardingSource {
  readonly admin: AdminApi;
  activeAddress(): Promise<string | undefined>;
}

/** Answers admin calls here while this controller is active, and otherwise passes them on, one hop at most. */
export class AdminForwarder {
  readonly admin: AdminApi;
  readonly #local: ForwardingSource;
  readonly #ownAddress: string;
  readonly #tls: ConnectOptions['tls'];
  #active:
    | { readonly address: string; readonly client: ServiceClient<typeof AdminServiceDefinition> }
    | undefined;
  #closed = false;

  constructor(local: ForwardingSource, ownAddress: string, tls?: ConnectOptions['tls']) {
    this.#tls = tls;
    this.#local = local;
    this.#ownAddress = ownAddress;
    const methods = Object.entries(AdminServiceDefinition.methods).map(([name, { responseStream }]) => [
      name,
      (request: unknown, options?: CallOptions) =>
        responseStream
          ? this.#stream(name as MethodName, request, options)
          : this.#unary(name as MethodName, request, options),
    ]);
    this.admin = Object.fromEntries(methods);
  }

  close(): void {
    this.#closed = true;
    this.#active?.client.close();
  }

  async #unary(name: MethodName, request: unknown, options?: CallOptions): Promise<unknown> {
    try {
      return await (this.#local.admin[name] as Unary)(request, options);
    } catch (refusal) {
      const active = await this.#activeFor(refusal, options);
      return (active[name] as Unary)(request, passedOn(options)).catch(explain);
    }
  }

  async *#stream(name: MethodName, request: unknown, options?: CallOptions): AsyncGenerator<unknown> {
    let started = false;
    try {
      for await (const message of (this.#local.admin[name] as Streaming)(request, options)) {
        started = true;
        yield message;
      }
    } catch (refusal) {
      if (started) throw refusal;
      const active = await this.#activeFor(refusal, options);
      try {
        yield* (active[name] as Streaming)(request, passedOn(options));
      } catch (error) {
        explain(error);
      }
    }
  }

  /** Throws the refusal again unless the call can be passed on. */
  async #activeFor(refusal: unknown, options: CallOptions | undefined): Promise<AdminApi> {
    if (!hasCode(refusal, 'NOT_ACTIVE_CONTROLLER') || options?.forwarded) throw refusal;
    const address = await this.#local.activeAddress().catch(() => undefined);
    if (!address || address === this.#ownAddress || this.#closed) throw refusal;
    if (this.#active?.address !== address) {
      this.#active?.client.close();
      this.#active = {
        address,
        client: connectService(AdminServiceDefinition, [address], { tls: this.#tls }),
      };
    }
    return this.#active.client;
  }
}

/** A standby knows no users, so it tells the active controller what the caller showed, and that one decides. */
function passedOn({ signal, onBehalfOf, caller }: CallOptions = {}): CallOptions {
  return { signal, onBehalfOf, forwarded: true, origin: caller };
}

/** The caller did reach this controller, and should try another or try again. */
function explain(error: unknown): never {
  if (!hasCode(error, 'UNREACHABLE', 'CLOSED')) throw error;
  throw new TailraceError(
    'NOT_ACTIVE_CONTROLLER',
    `This controller is on standby, and could not pass the call on. ${messageOf(error)} ` +
      "If that lasts, check the active controller's --advertise.",
  );
}
