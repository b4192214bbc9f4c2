import { createServer, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { ChannelOptions, Server } from '@grpc/grpc-js';
import { type Address, deferred } from '@tailrace/platform';
import { listenOn } from '@tailrace/platform/node';
import { commonNameOf, TlsAcceptor, type TlsServerTerms } from '@tailrace/platform/tls';
import type { Service, ServiceDefinition } from '../service.js';
import { PUBLIC_OPTIONS, PublicConnections } from './public-connections.js';
import { MAX_MESSAGE_BYTES } from './wire-method.js';

/** A service and its implementation. It loads the libraries that it needs only once it is served. */
export type ServiceBinding = (server: Server, isPublic: boolean) => Promise<void>;

export interface ServeOptions {
  /**
   * For a server inside an application's process: gRPC is loaded at the first connection, which spares the start, and
   * clients are not pinged, since grpc-js would do that on timers that the application's tests may fake.
   */
  readonly isEmbedded?: boolean | undefined;
  readonly tls?: TlsServerTerms | undefined;
  /** The common name of the callers that are trusted with large requests. All others are then the public, which is held to limits. */
  readonly trustedName?: string | undefined;
}

export interface GrpcServer {
  /** The port really bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  /** Adds a service that had to know the port. */
  add(binding: ServiceBinding): void;
  /** Drops every connection, which aborts the signals of the calls under way. */
  close(): Promise<void>;
}

/** Pings end the streams of a client that vanished without closing. */
const PING_OPTIONS = { 'grpc.keepalive_time_ms': 10_000, 'grpc.keepalive_timeout_ms': 20_000 };

export function bindService<D extends ServiceDefinition>(definition: D, service: Service<D>): ServiceBinding {
  return async (server) => (await import('./handlers.js')).addHandlers(server, definition, service);
}

/** Fails with `PORT_IN_USE`. */
export async function serveServices(
  address: Address,
  bindings: readonly ServiceBinding[],
  { isEmbedded = false, tls, trustedName }: ServeOptions = {},
): Promise<GrpcServer> {
  const wanted = deferred();
  let serving = wanted.promise.then(() => loadServers(isEmbedded, trustedName !== undefined));
  const add = (bind: ServiceBinding) => {
    serving = serving.then(async (loaded) => {
      for (const { server, isPublic } of loaded) await bind(server, isPublic);
      return loaded;
    });
  };
  for (const bind of bindings) add(bind);
  if (!isEmbedded) {
    wanted.resolve();
    await serving;
  }

  // grpc-js's own listener loses the system's error code and prints to standard error.
  const sockets = new Set<Socket>();
  const publicConnections = new PublicConnections();
  const serve = async (socket: Socket, isPublic = false) => {
    socket.on('error', () => {});
    wanted.resolve();
    if (isPublic) publicConnections.add(socket);
    const loaded = (await serving).find((each) => each.isPublic === isPublic);
    if (!socket.destroyed) loaded?.injector.injectConnection(socket);
  };
  const serveSecure = (socket: TLSSocket) =>
    serve(socket, trustedName !== undefined && commonNameOf(socket.getPeerCertificate()) !== trustedName);
  const acceptor = tls && new TlsAcceptor(tls, serveSecure, ['h2']);
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    if (acceptor) acceptor.accept(socket);
    else void serve(socket);
  });

  return {
    port: await listenOn(listener, address),
    add,
    close: () =>
      new Promise((resolve) => {
        listener.close(() => resolve());
        for (const socket of sockets) socket.destroy();
        void serving.then((loaded) => {
          for (const { server } of loaded) server.forceShutdown();
        });
      }),
  };
}

/** gRPC's limits hold for a whole server, so the public has one of its own. */
async function loadServers(isEmbedded: boolean, hasPublic: boolean) {
  const grpc = await import('@grpc/grpc-js');
  const load = (isPublic: boolean, limits: ChannelOptions) => {
    const server = new grpc.Server({
      'grpc.enable_channelz': 0,
      ...(!isEmbedded && PING_OPTIONS),
      ...limits,
    });
    return {
      server,
      isPublic,
      injector: server.createConnectionInjector(grpc.ServerCredentials.createInsecure()),
    };
  };
  if (!hasPublic) return [load(false, {})];
  return [load(false, { 'grpc.max_receive_message_length': MAX_MESSAGE_BYTES }), load(true, PUBLIC_OPTIONS)];
}
