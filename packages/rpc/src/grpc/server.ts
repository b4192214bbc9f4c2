import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Server } from '@grpc/grpc-js';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Address, deferred, formatAddress } from '@tailrace/platform';
import { TlsAcceptor, type TlsServerTerms } from '@tailrace/platform/tls';
import type { Service, ServiceDefinition } from '../service.js';

/** A service and its implementation. It loads the libraries that it needs only once it is served. */
export type ServiceBinding = (server: Server) => Promise<void>;

export interface ServeOptions {
  /**
   * For a server inside an application's process: gRPC is loaded at the first connection, which spares the start, and
   * clients are not pinged, since grpc-js would do that on timers that the application's tests may fake.
   */
  readonly isEmbedded?: boolean | undefined;
  readonly tls?: TlsServerTerms | undefined;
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
  { isEmbedded = false, tls }: ServeOptions = {},
): Promise<GrpcServer> {
  const wanted = deferred();
  let serving = wanted.promise.then(() => loadServer(isEmbedded));
  const add = (bind: ServiceBinding) => {
    serving = serving.then((loaded) => bind(loaded.server).then(() => loaded));
  };
  for (const bind of bindings) add(bind);
  if (!isEmbedded) {
    wanted.resolve();
    await serving;
  }

  // grpc-js's own listener loses the system's error code and prints to standard error.
  const sockets = new Set<Socket>();
  const serve = async (socket: Socket) => {
    socket.on('error', () => {});
    wanted.resolve();
    const { injector } = await serving;
    if (!socket.destroyed) injector.injectConnection(socket);
  };
  const acceptor = tls && new TlsAcceptor(tls, serve, ['h2']);
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    if (acceptor) acceptor.accept(socket);
    else void serve(socket);
  });
  try {
    await once(listener.listen(address), 'listening');
  } catch (cause) {
    throw listenFailure(address, cause);
  }

  return {
    port: (listener.address() as AddressInfo).port,
    add,
    close: () =>
      new Promise((resolve) => {
        listener.close(() => resolve());
        for (const socket of sockets) socket.destroy();
        void serving.then(({ server }) => server.forceShutdown());
      }),
  };
}

async function loadServer(isEmbedded: boolean) {
  const grpc = await import('@grpc/grpc-js');
  const server = new grpc.Server({ 'grpc.enable_channelz': 0, ...(!isEmbedded && PING_OPTIONS) });
  return { server, injector: server.createConnectionInjector(grpc.ServerCredentials.createInsecure()) };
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
