import { once } from 'node:events';
import net from 'node:net';
import { hasCode } from '@tailrace/errors';
import { formatAddress } from '../address.js';
import { abortable } from '../deferred.js';
import { cannotListen, portInUse, unreachable } from '../failures.js';
import type { Address, Attach, Listener, Network } from '../network.js';
import type { NodeSocket } from './socket.js';

/** Connections waiting to be accepted. The system may lower it. */
const BACKLOG = 4096;

export function tcpNetwork(SocketClass: typeof NodeSocket): Network {
  return {
    listen: (address, attach) =>
      listenTcp(address, (accepted, remote) =>
        new SocketClass(remote, (onread) => reopen(accepted, onread)).start(attach),
      ),

    async connect(address, attach, signal) {
      signal?.throwIfAborted();
      const { host, port } = address;
      const socket = new SocketClass(formatAddress(address), (onread) => net.connect({ host, port, onread }));
      return startOnceOpen(socket, 'connect', { address, attach, signal });
    },
  };
}

/** Nothing has been read from the sockets that it passes on. */
export async function listenTcp(
  address: Address,
  onAccepted: (socket: net.Socket, remote: string) => void,
): Promise<Listener> {
  const server = net.createServer({ pauseOnConnect: true, noDelay: true }, (accepted) => {
    const { remoteAddress: host, remotePort: port } = accepted;
    // A peer that has already reset the connection has no address.
    if (host === undefined || port === undefined) accepted.destroy();
    else onAccepted(accepted, formatAddress({ host, port }));
  });
  return { port: await listenOn(server, address), close: () => void server.close() };
}

/** Resolves to the port really bound. Fails with `PORT_IN_USE` or `INVALID_ARGUMENT`. */
export async function listenOn(server: net.Server, address: Address): Promise<number> {
  try {
    server.listen({ host: address.host, port: address.port, backlog: BACKLOG, exclusive: true });
    await once(server, 'listening');
  } catch (cause) {
    throw hasCode(cause, 'EADDRINUSE') ? portInUse(address) : cannotListen(address, cause);
  }
  // Failing to accept, as when descriptors run out, costs that one client its connection, and it tries again.
  server.on('error', () => {});
  return (server.address() as net.AddressInfo).port;
}

export async function startOnceOpen(
  socket: NodeSocket,
  event: 'connect' | 'secureConnect',
  { address, attach, signal }: { address: Address; attach: Attach; signal: AbortSignal | undefined },
): Promise<NodeSocket> {
  const opened = once(socket.stream, event).catch((cause) => {
    throw unreachable(address, cause);
  });
  try {
    await abortable(opened, signal);
    socket.start(attach);
  } catch (error) {
    socket.destroy();
    throw error;
  }
  return socket;
}

/**
 * A server has no `onread` option, so the handle of an accepted socket, from which nothing has been read, moves
 * to a socket that has one. Node passes sockets between processes by the same undocumented `handle` option.
 */
function reopen(accepted: net.Socket, onread: net.OnReadOpts): net.Socket {
  const owner = accepted as net.Socket & { _handle: unknown };
  const options = { handle: owner._handle, onread, allowHalfOpen: false };
  owner._handle = null;
  accepted.destroy();
  return new net.Socket(options);
}
