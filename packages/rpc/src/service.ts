/** What ts-proto generates for each message. */
export interface MessageCodec<T> {
  encode(message: T): { finish(): Uint8Array };
  decode(bytes: Uint8Array): T;
}

export interface MethodDefinition {
  readonly name: string;
  readonly requestType: MessageCodec<unknown>;
  readonly responseType: MessageCodec<unknown>;
  readonly responseStream: boolean;
}

export interface ServiceDefinition {
  readonly fullName: string;
  readonly methods: Readonly<Record<string, MethodDefinition>>;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
  /** Marks a call that one server passes to another, which must not pass it on again. */
  readonly forwarded?: boolean | undefined;
  /** With `forwarded`: who called the server that passes it on. A server believes it only of a service. */
  readonly origin?: RemoteCaller | undefined;
  /** The user for whom a service makes this call. A server believes it only of a service. */
  readonly onBehalfOf?: string | undefined;
  /** Set by the transport, on the server's side. A call from within the process has none. */
  readonly caller?: RemoteCaller | undefined;
}

export interface Password {
  readonly user: string;
  readonly password: string;
}

/** What a caller showed of itself. Only the certificate has been checked. */
export interface RemoteCaller {
  /** As `host:port`. */
  readonly remote: string;
  /** The common name of its certificate. */
  readonly certifiedName: string | undefined;
  readonly login: Password | undefined;
}

export type MessageOf<Codec> = Codec extends { decode(bytes: Uint8Array): infer T } ? T : never;

type Method<M extends MethodDefinition> = (
  request: MessageOf<M['requestType']>,
  options?: CallOptions,
) => M['responseStream'] extends true
  ? AsyncIterable<MessageOf<M['responseType']>>
  : Promise<MessageOf<M['responseType']>>;

/**
 * A service as plain functions that fail with `TailraceError`. Servers implement it and clients offer it, so a caller
 * cannot tell gRPC from a direct call.
 */
export type Service<D extends ServiceDefinition> = {
  [Name in keyof D['methods']]: Method<D['methods'][Name]>;
};

export function encodeMessage<T>(codec: MessageCodec<T>, message: T): Buffer {
  const bytes = codec.encode(message).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
