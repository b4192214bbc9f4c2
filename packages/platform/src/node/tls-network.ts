import { formatAddress } from '../address.js';
import type { Network } from '../network.js';
import { listenTcp, startOnceOpen } from './network.js';
import { SecureClientSocket, SecureSocket } from './secure-socket.js';
import {
  connectTls,
  remoteOf,
  TlsAcceptor,
  type TlsClientTerms,
  type TlsServerTerms,
} from './tls-handshake.js';
import { readInto } from './tls-server-reads.js';

/** A network on which every connection is TLS. A socket is attached only after its handshake. */
export function tlsNetwork(terms: TlsClientTerms & TlsServerTerms): Network {
  return {
    async listen(address, attach) {
      const acceptor = new TlsAcceptor(terms, (stream) =>
        new SecureSocket(remoteOf(stream), (onread) => readInto(stream, onread)).start(attach),
      );
      const listener = await listenTcp(address, (accepted) => acceptor.accept(accepted));
      const close = () => {
        listener.close();
        acceptor.close();
      };
      return { port: listener.port, close };
    },

    async connect(address, attach, signal) {
      signal?.throwIfAborted();
      const socket = new SecureClientSocket(formatAddress(address), (onread) =>
        connectTls(address, terms, { onread }),
      );
      return startOnceOpen(socket, 'secureConnect', { address, attach, signal });
    },
  };
}
