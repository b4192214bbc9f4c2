import { readSync } from 'node:fs';
import type { TLSSocket } from 'node:tls';
import type { FileRange } from '../network.js';
import { copyRange } from '../outbox.js';
import type { TlsPeer } from '../tls.js';
import { NodeFile } from './file.js';
import { NodeSocket } from './socket.js';
import { commonNameOf } from './tls-handshake.js';

/** Node keeps all of a write encrypted until it has left. A piece of this size stays in the CPU's cache. */
const PIECE_BYTES = 256 * 1024;
/** Node copies the buffers of a write into one, unless there is only one. From this size, that costs more than a write. */
const ALONE_BYTES = 32 * 1024;

/**
 * Node ends a TLS write late in the turn of the event loop, even if the kernel took it at once. Another that starts
 * in its callback ends in the same turn, but one that starts after a promise ends in the next. So the pieces of
 * a write follow each other by callbacks.
 */
export class SecureSocket extends NodeSocket {
  get tls(): TlsPeer {
    return { name: commonNameOf((this.stream as TLSSocket).getPeerCertificate()) };
  }

  override write(buffers: Buffer[]): Promise<void> {
    const pieces = piecesOf(buffers);
    return new Promise((resolve) => {
      const writeNext = (error?: Error | null) => {
        const piece = pieces.next().value;
        if (piece && !error && !this.destroyed) this.writeTogether(piece, writeNext);
        else resolve();
      };
      writeNext();
    });
  }

  /** The kernel does not have the keys, so ranges are copied. As with `sendfile`, the sender has had them cached. */
  override writeRange(range: FileRange): Promise<void> {
    const { file } = range;
    if (!(file instanceof NodeFile)) return super.writeRange(range);
    return copyRange(range, this, (target, position) => {
      const count = readSync(file.descriptor, target, 0, target.length, position);
      return count === target.length ? count : file.read(target, position);
    });
  }
}

/**
 * A busy producer makes megabytes in a turn, and they must all leave in one. A server keeps to smaller writes, since it
 * judges a reader by how soon each send is done.
 */
export class SecureClientSocket extends SecureSocket {
  readonly maxWriteBytes = 8 * 1024 * 1024;
}

/** Gathers small buffers and cuts up large ones. */
function* piecesOf(buffers: readonly Buffer[]): Generator<Buffer[], undefined> {
  let gathered: Buffer[] = [];
  let gatheredBytes = 0;
  for (const buffer of buffers) {
    const isAlone = buffer.length >= ALONE_BYTES;
    if (gathered.length > 0 && (isAlone || gatheredBytes + buffer.length > PIECE_BYTES)) {
      yield gathered;
      gathered = [];
      gatheredBytes = 0;
    }
    if (isAlone) {
      for (let at = 0; at < buffer.length; at += PIECE_BYTES) yield [buffer.subarray(at, at + PIECE_BYTES)];
    } else {
      gathered.push(buffer);
      gatheredBytes += buffer.length;
    }
  }
  if (gathered.length > 0) yield gathered;
}
