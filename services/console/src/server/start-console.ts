import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { deferred, formatAddress, isEveryInterface } from '@tailrace/platform';
import { listenOn, nodeClock, nodeRandom } from '@tailrace/platform/node';
import type { App } from './app.js';
import type { ConsoleOptions } from './options.js';

const MAX_CONNECTIONS = 1024;

export interface RunningConsole {
  readonly url: string;
  /** Resolves after `close`. Rejects if the console's code or pages cannot be loaded. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Only opens the port. The rest loads at the first request, so that a console which nobody opens costs nothing. */
export async function startConsole(options: ConsoleOptions): Promise<RunningConsole> {
  const { host, https } = options;
  const stopped = deferred();
  let app: Promise<App> | undefined;
  const serve: RequestListener = (request, response) => {
    app ??= import('./app.js').then(({ createApp }) =>
      createApp(options, { clock: nodeClock, random: nodeRandom }),
    );
    app.then(({ listener }) => listener(request, response), stopped.reject);
  };
  const server: Server = https
    ? (await import('./https-server.js')).createHttpsServer(https, options.logger, serve)
    : createServer(serve);
  server.maxConnections = MAX_CONNECTIONS;
  const port = await listenOn(server, options);
  const closed = once(server, 'close');

  return {
    url: `${https ? 'https' : 'http'}://${formatAddress({ host: isEveryInterface(host) ? 'localhost' : host, port })}`,
    stopped: stopped.promise,
    async close() {
      server.close();
      server.closeAllConnections();
      await closed;
      (await app)?.close();
      stopped.resolve();
    },
  };
}
