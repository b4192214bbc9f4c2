import type { handleServerStreamingCall, handleUnaryCall, Metadata, Server } from '@grpc/grpc-js';
import { abortable } from '@tailrace/platform';
import type { CallOptions, Service, ServiceDefinition } from '../service.js';
import { statusOfError } from './status.js';
import { FORWARDED_HEADER, wireMethod } from './wire-method.js';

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

interface IncomingCall {
  readonly metadata: Metadata;
  once(event: 'cancelled', listener: () => void): unknown;
}

function optionsOf(call: IncomingCall): { signal: AbortSignal; forwarded: boolean } {
  const cancellation = new AbortController();
  call.once('cancelled', () => cancellation.abort());
  return { signal: cancellation.signal, forwarded: call.metadata.get(FORWARDED_HEADER).length > 0 };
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
    const { signal, forwarded } = optionsOf(call);
    try {
      for await (const message of handler(call.request, { signal, forwarded })) {
        // The next message is asked for only when flow control has let this one go.
        await abortable(new Promise((written) => call.write(message, written)), signal);
      }
      call.end();
    } catch (error) {
      if (!signal.aborted) call.emit('error', statusOfError(error));
    }
  };
}
