import type net from 'node:net';
import type { TLSSocket } from 'node:tls';
import { formatAddress } from '../address.js';
import type { Network } from '../network.js';
import type { TlsPeer } from '../tls.js';
import { listenTcp, startOnceOpen } from './network.js';
import { NodeSocket } from './socket.js';
import {
  commonNameOf,
  connectTls,
  remoteOf,
  TlsAcceptor,
  type TlsClientTerms,
  type TlsServerTerms,
} from './tls-handshake.js';

/** Node copies a whole write, and keeps all of it encrypted until it has left. A piece of this size stays in the CPU's cache. */
const WRITE_BYTES = 256 * 1024;

/** File ranges are read and copied, since the kernel does not have the keys. */
class SecureSocket extends NodeSocket {
  get tls(): TlsPeer {
    return { name: commonNameOf((this.stream as TLSSocket).getPeerCertificate()) };
  }

  override async write(buffers: Buffer[]): Promise<void> {
    let piece: Buffer[] = [];
    let roomBytes = WRITE_BYTES;
    for (const buffer of buffers) {
      for (let at = 0; at < buffer.length; ) {
        const part = buffer.subarray(at, at + roomBytes);
        piece.push(part);
        at += part.length;
        roomBytes -= part.length;
        if (roomBytes > 0) continue;
        await super.write(piece);
        if (this.destroyed) return;
        piece = [];
        roomBytes = WRITE_BYTES;
      }
    }
    if (piece.length > 0) await super.write(piece);
  }
}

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
      const socket = new SecureSocket(formatAddress(address), (onread) =>
        connectTls(address, terms, { onread }),
      );
      return startOnceOpen(socket, 'secureConnect', { address, attach, signal });
    },
  };
}

/** A TLS server has no `onread` option, so what it has decrypted is copied to where that would have put it. */
function readInto(stream: TLSSocket, { buffer, callback }: net.OnReadOpts): TLSSocket {
  return stream.on('data', (chunk: Buffer) => {
    for (let at = 0; at < chunk.length; ) {
      const space = (buffer as () => Buffer)();
      const count = chunk.copy(space, 0, at);
      at += count;
      if (callback(count, space) || at === chunk.length) continue;
      // The reader has paused.
      stream.unshift(chunk.subarray(at));
      return;
    }
  });
}
