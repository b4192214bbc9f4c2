import type { RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { TlsOptions } from '@tailrace/platform';
import { TlsCredentials } from '@tailrace/platform/tls';
import type { Logger } from 'pino';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** New connections follow changes to the certificate's files. */
export function createHttpsServer(tls: TlsOptions, logger: Logger, serve: RequestListener): Server {
  const credentials = new TlsCredentials(tls, (err) => {
    if (err) logger.warn({ err }, "The console's earlier certificate stays in use.");
  });
  let inUse = credentials.current;
  const server = createServer({ ...inUse.options, handshakeTimeout: HANDSHAKE_TIMEOUT_MS }, serve);
  return server.prependListener('connection', () => {
    const { current } = credentials;
    if (current !== inUse) server.setSecureContext(current.options);
    inUse = current;
  });
}
