import {
  type ChannelOptions,
  Client,
  connectivityState,
  credentials,
  Metadata,
  type ServiceError,
} from '@grpc/grpc-js';
import { hasCode } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import { errorOfStatus, unreachable } from './status.js';
import { FORWARDED_HEADER, type WireMethod } from './wire-method.js';

export interface OutgoingCall {
  readonly method: WireMethod;
  readonly request: unknown;
  readonly signal: AbortSignal;
  readonly forwarded: boolean | undefined;
}

const CHANNEL_OPTIONS: ChannelOptions = {
  // A snapshot of a cluster at its partition limit is one message.
  'grpc.max_receive_message_length': 256 * 2 ** 20,
  // Pings find a server that is frozen or cut off long before a call's deadline would, and break its streams.
  // They take as long as a silent controller's lease does to expire.
  'grpc.keepalive_time_ms': 500,
  'grpc.keepalive_timeout_ms': 2_500,
  // Otherwise a new channel inherits the old one's connection, and its reconnect backoff.
  'grpc.use_local_subchannel_pool': 1,
  'grpc.enable_retries': 0,
  'grpc.enable_http_proxy': 0,
  'grpc.enable_channelz': 0,
  'grpc.service_config_disable_resolution': 1,
};

/** Calls to one address. A channel that fails is dropped, so that the next call connects at once. */
export class Peer {
  readonly #address: string;
  readonly #connectTimeoutMs: number;
  #client: Client | undefined;

  constructor(address: string, connectTimeoutMs: number) {
    this.#address = address;
    this.#connectTimeoutMs = connectTimeoutMs;
  }

  async unary({ method, request, signal, forwarded }: OutgoingCall, timeoutMs: number): Promise<unknown> {
    const client = this.#connect();
    const reply = deferred<unknown>();
    const call = client.makeUnaryRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
      request,
      headersOf(forwarded),
      { deadline: Date.now() + timeoutMs },
      (error, response) => (error ? reply.reject(error) : reply.resolve(response)),
    );
    const watch = this.#watch(client, call, signal);
    try {
      return await reply.promise;
    } catch (error) {
      throw watch.explain(error);
    } finally {
      watch.end();
    }
  }

  async *stream({ method, request, signal, forwarded }: OutgoingCall): AsyncGenerator<unknown> {
    const client = this.#connect();
    const call = client.makeServerStreamRequest(
      method.path,
      method.requestSerialize,
      method.responseDeserialize,
      request,
      headersOf(forwarded),
    );
    // Cancelling raises an error after the loop below has stopped listening.
    call.on('error', () => {});
    const watch = this.#watch(client, call, signal);
    try {
      for await (const message of call) {
        signal.throwIfAborted();
        yield message;
      }
    } catch (error) {
      throw watch.explain(error);
    } finally {
      watch.end();
      call.cancel();
    }
  }

  disconnect(): void {
    this.#client?.close();
    this.#client = undefined;
  }

  #connect(): Client {
    this.#client ??= new Client(`dns:${this.#address}`, credentials.createInsecure(), CHANNEL_OPTIONS);
    return this.#client;
  }

  /** Cancels the call when the signal aborts or connecting takes too long, which grpc-js does not bound. */
  #watch(client: Client, call: { cancel(): void }, signal: AbortSignal) {
    let neverConnected = false;
    const cancel = () => call.cancel();
    const timer = setTimeout(() => {
      neverConnected = client.getChannel().getConnectivityState(false) === connectivityState.CONNECTING;
      if (neverConnected) cancel();
    }, this.#connectTimeoutMs);
    signal.addEventListener('abort', cancel);

    return {
      explain: (status: unknown): unknown => {
        if (signal.aborted) return signal.reason;
        const error = neverConnected
          ? unreachable(this.#address, `no connection within ${this.#connectTimeoutMs} ms`)
          : errorOfStatus(status as ServiceError, this.#address);
        if (hasCode(error, 'UNREACHABLE') && client === this.#client) this.disconnect();
        return error;
      },
      end: () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', cancel);
      },
    };
  }
}

function headersOf(forwarded: boolean | undefined): Metadata {
  const headers = new Metadata();
  if (forwarded) headers.set(FORWARDED_HEADER, 'true');
  return headers;
}
