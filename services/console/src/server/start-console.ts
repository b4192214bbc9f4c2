import type { Socket } from 'node:net';
import { deferred, formatAddress, isEveryInterface } from '@tailrace/platform';
import { listenTcp, nodeClock, nodeRandom } from '@tailrace/platform/node';
import type { ConsoleOptions } from './options.js';
import type { WebServer } from './web-server.js';

const MAX_CONNECTIONS = 1024;

export interface RunningConsole {
  readonly url: string;
  /** Resolves after `close`. Rejects if the console's code or pages cannot be loaded. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Only opens the port. The rest loads at the first connection, so that a console which nobody opens costs nothing. */
export async function startConsole(options: ConsoleOptions): Promise<RunningConsole> {
  const { host, https } = options;
  const stopped = deferred();
  const sockets = new Set<Socket>();
  let server: Promise<WebServer> | undefined;

  const listener = await listenTcp(options, (socket) => {
    if (sockets.size >= MAX_CONNECTIONS) return void socket.destroy();
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    server ??= import('./web-server.js').then(({ createWebServer }) =>
      createWebServer(options, { clock: nodeClock, random: nodeRandom }),
    );
    server.then(({ serve }) => socket.destroyed || serve(socket)).catch(stopped.reject);
  });

  const address = { host: isEveryInterface(host) ? 'localhost' : host, port: listener.port };
  return {
    url: `${https ? 'https' : 'http'}://${formatAddress(address)}`,
    stopped: stopped.promise,
    async close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
      (await server)?.close();
      stopped.resolve();
    },
  };
}
