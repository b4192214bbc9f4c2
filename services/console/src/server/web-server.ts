import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import type { Platform, TlsOptions } from '@tailrace/platform';
import { TlsCredentials } from '@tailrace/platform/tls';
import type { Logger } from 'pino';
import { createApp } from './app.js';
import type { ConsoleOptions } from './options.js';

const HANDSHAKE_TIMEOUT_MS = 10_000;

export interface WebServer {
  /** Takes a connection from which nothing has been read. */
  serve(socket: Socket): void;
  close(): void;
}

export async function createWebServer(
  options: ConsoleOptions,
  platform: Pick<Platform, 'clock' | 'random'>,
): Promise<WebServer> {
  const app = await createApp(options, platform);
  const server = options.https ? secureServer(options.https, options.logger) : http.createServer();
  // It has no port of its own, and without this event would not time slow requests out.
  server.on('request', app.listener).emit('listening');
  return {
    serve(socket) {
      server.emit('connection', socket);
      socket.resume();
    },
    close() {
      server.close();
      app.close();
    },
  };
}

/** New connections follow changes to the certificate's files. */
function secureServer(tls: TlsOptions, logger: Logger): http.Server {
  const credentials = new TlsCredentials(tls, (err) => {
    if (err) logger.warn({ err }, "The console's earlier certificate stays in use.");
  });
  let inUse = credentials.current;
  const server = https.createServer({ ...inUse.options, handshakeTimeout: HANDSHAKE_TIMEOUT_MS });
  return server.prependListener('connection', () => {
    const { current } = credentials;
    if (current !== inUse) server.setSecureContext(current.options);
    inUse = current;
  });
}
