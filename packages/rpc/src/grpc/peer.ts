import type { IncomingHttpHeaders } from 'node:http2';
import { unescape as percentDecode, escape as percentEncode } from 'node:querystring';
import { ERROR_CODES, type ErrorCode, messageOf, TailraceError } from '@tailrace/errors';
import { withSignals } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';
import type { TlsClientTerms } from '@tailrace/platform/tls';
import type { Password, RemoteCaller } from '../service.js';
import { encodeLogin, encodeOrigin } from './login.js';
import { Session } from './session.js';
import {
  CODE_TRAILER,
  FIELD_TRAILER,
  FORWARDED_HEADER,
  MAX_MESSAGE_BYTES,
  ON_BEHALF_HEADER,
  ORIGIN_HEADER,
  type WireMethod,
} from './wire-method.js';

export interface OutgoingCall {
  readonly method: WireMethod;
  readonly request: unknown;
  readonly signal: AbortSignal;
  readonly forwarded?: boolean | undefined;
  readonly origin?: RemoteCaller | undefined;
  readonly onBehalfOf?: string | undefined;
}

export interface PeerTerms {
  readonly connectTimeoutMs: number;
  readonly tls?: TlsClientTerms | undefined;
  /** Asked at each call, so that a password's file can change. It is sent only over TLS. */
  readonly login?: (() => Password) | undefined;
}

/** Before each message: a byte that says it is not compressed, then its length, big-endian. */
const PREFIX_BYTES = 5;
const Status = { ok: '0', resourceExhausted: '8', unimplemented: '12' } as const;

/**
 * gRPC calls to one address. A connection that fails is dropped, so that the next call connects at once.
 * It does without grpc-js's client, which runs on the global timers and so hangs when an application's tests fake them.
 */
export class Peer {
  readonly #address: string;
  readonly #terms: PeerTerms;
  #session: Session | undefined;

  constructor(address: string, terms: PeerTerms) {
    this.#address = address;
    this.#terms = terms;
  }

  async unary(call: OutgoingCall, timeoutMs: number): Promise<unknown> {
    const deadline = new AbortController();
    const timer = nodeClock.after(timeoutMs, () =>
      deadline.abort(new TailraceError('TIMEOUT', `${this.#address} did not answer in time.`)),
    );
    return withSignals([call.signal, deadline.signal], async (signal) => {
      let reply: unknown;
      for await (reply of this.stream({ ...call, signal }));
      if (reply === undefined) throw this.#unreachable('its reply was empty');
      return reply;
    }).finally(timer.cancel);
  }

  async *stream({
    method,
    request,
    signal,
    forwarded,
    origin,
    onBehalfOf,
  }: OutgoingCall): AsyncGenerator<unknown> {
    const { connectTimeoutMs, tls, login } = this.#terms;
    const body = method.requestSerialize(request);
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(body.length, 1);
    if (!this.#session?.isUsable) this.#session = new Session(this.#address, connectTimeoutMs, tls);
    const session = this.#session;
    const headers = {
      ':method': 'POST',
      ':path': method.path,
      'content-type': 'application/grpc',
      te: 'trailers',
      ...(forwarded && { [FORWARDED_HEADER]: 'true' }),
      ...(origin && { [ORIGIN_HEADER]: encodeOrigin(origin, tls !== undefined) }),
      ...(onBehalfOf !== undefined && { [ON_BEHALF_HEADER]: percentEncode(onBehalfOf) }),
      ...(tls && login && { authorization: encodeLogin(login()) }),
    };

    // A call that fails before its first message has its status among the headers.
    let ending: IncomingHttpHeaders = {};
    const note = (received: IncomingHttpHeaders) => {
      ending = received;
    };
    try {
      const stream = session.request(headers, signal).on('response', note).on('trailers', note);
      stream.end(Buffer.concat([prefix, body]));
      for await (const bytes of this.#messagesOf(stream)) {
        signal.throwIfAborted();
        yield method.responseDeserialize(bytes);
      }
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof TailraceError ? error : this.#unreachable(messageOf(session.failure ?? error));
    }
    if (ending['grpc-status'] === Status.ok) return;
    signal.throwIfAborted();
    throw this.#errorOf(ending, session);
  }

  disconnect(): void {
    this.#session?.destroy(new Error('this side hung up'));
  }

  async *#messagesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held: Buffer[] = [];
    let heldBytes = 0;
    let messageBytes: number | undefined;
    for await (const chunk of chunks) {
      held.push(chunk);
      heldBytes += chunk.length;
      while (heldBytes >= (messageBytes ?? PREFIX_BYTES)) {
        const bytes = held.length === 1 ? (held[0] as Buffer) : Buffer.concat(held);
        const part = bytes.subarray(0, messageBytes ?? PREFIX_BYTES);
        held = [bytes.subarray(part.length)];
        heldBytes -= part.length;
        if (messageBytes === undefined) {
          if (part[0] !== 0) throw this.#unreachable('it does not answer in gRPC');
          messageBytes = part.readUInt32BE(1);
          if (messageBytes > MAX_MESSAGE_BYTES) throw this.#tooLarge(`${messageBytes} bytes.`);
        } else {
          messageBytes = undefined;
          yield part;
        }
      }
    }
  }

  #errorOf(ending: IncomingHttpHeaders, session: Session): TailraceError {
    const details = percentDecode(String(ending['grpc-message'] ?? ''));
    const sent = ending[CODE_TRAILER];
    if (typeof sent === 'string') {
      const code = Object.hasOwn(ERROR_CODES, sent) ? (sent as ErrorCode) : 'INTERNAL';
      return new TailraceError(code, details, { field: ending[FIELD_TRAILER]?.toString() });
    }

    // With no trailer, the status comes from gRPC itself, or there is none.
    switch (ending['grpc-status']) {
      case Status.unimplemented:
        return new TailraceError(
          'UNSUPPORTED_VERSION',
          `${this.#address} does not offer this call: ${details}`,
        );
      case Status.resourceExhausted:
        return this.#tooLarge(details);
      default:
        return this.#unreachable(details || messageOf(session.failure ?? 'the call was cut off'));
    }
  }

  #tooLarge(details: string): TailraceError {
    return new TailraceError(
      'INVALID_ARGUMENT',
      `A message to or from ${this.#address} is too large: ${details}`,
    );
  }

  #unreachable(reason: string): TailraceError {
    return new TailraceError('UNREACHABLE', `Cannot reach ${this.#address} (${reason}).`);
  }
}
