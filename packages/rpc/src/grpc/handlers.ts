import { unescape as percentDecode } from 'node:querystring';
import type { handleServerStreamingCall, handleUnaryCall, Server, ServerUnaryCall } from '@grpc/grpc-js';
import { abortable } from '@tailrace/platform';
import { commonNameOf } from '@tailrace/platform/tls';
import type { CallOptions, Service, ServiceDefinition } from '../service.js';
import { decodeLogin, decodeOrigin } from './login.js';
import { statusOfError } from './status.js';
import { FORWARDED_HEADER, ON_BEHALF_HEADER, ORIGIN_HEADER, wireMethod } from './wire-method.js';

type Handler<Result> = (request: unknown, options: CallOptions) => Result;

export function addHandlers<D extends ServiceDefinition>(
  server: Server,
  definition: D,
  service: Service<D>,
): void {
  for (const [name, method] of Object.entries(definition.methods)) {
    const handler = (service[name] as Handler<never>).bind(service);
    const handle = method.responseStream ? streaming(handler) : unary(handler);
    server.addService({ [name]: wireMethod(definition, method) }, { [name]: handle });
  }
}

type IncomingCall = ServerUnaryCall<unknown, unknown>;

function optionsOf(call: IncomingCall): CallOptions & { signal: AbortSignal } {
  const cancellation = new AbortController();
  call.once('cancelled', () => cancellation.abort());
  const header = (name: string) => call.metadata.get(name)[0]?.toString();
  const onBehalfOf = header(ON_BEHALF_HEADER);
  return {
    signal: cancellation.signal,
    forwarded: header(FORWARDED_HEADER) !== undefined,
    origin: decodeOrigin(header(ORIGIN_HEADER)),
    onBehalfOf: onBehalfOf && percentDecode(onBehalfOf),
    caller: {
      remote: call.getPeer(),
      // grpc-js gives a certificate only if it has been verified.
      certifiedName: commonNameOf(call.getAuthContext().sslPeerCertificate),
      login: decodeLogin(header('authorization')),
    },
  };
}

function unary(handler: Handler<Promise<unknown>>): handleUnaryCall<unknown, unknown> {
  return async (call, reply) => {
    try {
      reply(null, await handler(call.request, optionsOf(call)));
    } catch (error) {
      reply(statusOfError(error));
    }
  };
}

function streaming(handler: Handler<AsyncIterable<unknown>>): handleServerStreamingCall<unknown, unknown> {
  return async (call) => {
    const options = optionsOf(call);
    const { signal } = options;
    try {
      for await (const message of handler(call.request, options)) {
        // The next message is asked for only when flow control has let this one go.
        await abortable(new Promise((written) => call.write(message, written)), signal);
      }
      call.end();
    } catch (error) {
      if (!signal.aborted) call.emit('error', statusOfError(error));
    }
  };
}
