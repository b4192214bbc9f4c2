import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import {
  type handleServerStreamingCall,
  type handleUnaryCall,
  type Metadata,
  Server,
  ServerCredentials,
} from '@grpc/grpc-js';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Address, abortable, formatAddress } from '@tailrace/platform';
import type { CallOptions, Service, ServiceDefinition } from '../service.js';
import { statusOfError } from './status.js';
import { FORWARDED_HEADER, wireMethod } from './wire-method.js';

type Handler<Result> = (request: unknown, options: CallOptions) => Result;

/** A service and its implementation, ready to be served. */
export type ServiceBinding = (server: Server) => void;

export interface GrpcServer {
  /** The port really bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  /** Adds a service that had to know the port. */
  add(binding: ServiceBinding): void;
  /** Drops every connection, which aborts the signals of the calls under way. */
  close(): Promise<void>;
}

export function bindService<D extends ServiceDefinition>(definition: D, service: Service<D>): ServiceBinding {
  return (server) => {
    for (const [name, method] of Object.entries(definition.methods)) {
      const handler = (service[name] as Handler<never>).bind(service);
      const handle = method.responseStream ? streaming(handler) : unary(handler);
      server.addService({ [name]: wireMethod(definition, method) }, { [name]: handle });
    }
  };
}

/** Fails with `PORT_IN_USE`. */
export async function serveServices(
  address: Address,
  bindings: readonly ServiceBinding[],
): Promise<GrpcServer> {
  const server = new Server({
    'grpc.enable_channelz': 0,
    // Pings end the streams of a client that vanished without closing.
    'grpc.keepalive_time_ms': 10_000,
    'grpc.keepalive_timeout_ms': 20_000,
  });
  for (const bind of bindings) bind(server);

  // grpc-js's own listener loses the system's error code and prints to standard error.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    injector.injectConnection(socket);
  });
  try {
    await once(listener.listen(address), 'listening');
  } catch (cause) {
    server.forceShutdown();
    throw listenFailure(address, cause);
  }

  return {
    port: (listener.address() as AddressInfo).port,
    add: (bind) => bind(server),
    close: () =>
      new Promise((resolve) => {
        listener.close(() => resolve());
        server.forceShutdown();
        for (const socket of sockets) socket.destroy();
      }),
  };
}

function listenFailure(address: Address, cause: unknown): TailraceError {
  const where = formatAddress(address);
  return hasCode(cause, 'EADDRINUSE')
    ? new TailraceError(
        'PORT_IN_USE',
        `${where} is in use. Stop what listens there, or choose another port.`,
        {
          cause,
        },
      )
    : new TailraceError('INVALID_ARGUMENT', `Cannot listen on ${where}: ${messageOf(cause)}`, { cause });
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
