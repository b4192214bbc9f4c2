import type net from 'node:net';
import type { TLSSocket } from 'node:tls';
import { invariant } from '@tailrace/errors';

/** Holds one TLS record, only until the callback that reports it has returned. */
const SPILL = Buffer.allocUnsafeSlow(16 * 1024);

/**
 * Has an accepted socket decrypt into its reader's memory. Node goes on decrypting what it has already read after a
 * pause, so that waits in the stream's own buffer, which also keeps it ahead of the stream's end.
 */
export function readInto(stream: TLSSocket, { buffer, callback }: net.OnReadOpts): TLSSocket {
  const nextSpace = buffer as () => Buffer;
  setOnread(
    stream,
    () => (stream.isPaused() || stream.readableLength > 0 ? SPILL : nextSpace()),
    (count, space) =>
      space === SPILL ? stream.push(Buffer.copyBytesFrom(SPILL, 0, count)) : callback(count, space),
  );
  return stream.on('data', (spilled: Buffer) => {
    // A stream goes on emitting what it holds after it has been destroyed, when the reader has no space any more.
    for (let at = 0; at < spilled.length && !stream.destroyed; ) {
      const space = nextSpace();
      const count = spilled.copy(space, 0, at);
      at += count;
      if (callback(count, space) || at === spilled.length) continue;
      // The reader has paused.
      stream.unshift(spilled.subarray(at));
      return;
    }
  });
}

/**
 * Does what the `onread` option does in `net.Socket`'s constructor, to which a TLS server never passes it. Without it
 * Node allocates for every record, which keeps the garbage collector busy.
 */
function setOnread(stream: TLSSocket, nextSpace: () => Buffer, callback: net.OnReadOpts['callback']): void {
  const space = nextSpace();
  const keys = Object.getOwnPropertySymbols(stream);
  for (const [name, value] of Object.entries({
    kBuffer: space,
    kBufferGen: nextSpace,
    kBufferCb: callback,
  })) {
    const key = keys.find(({ description }) => description === name);
    invariant(key, `a socket of Node's has the field ${name}`);
    Reflect.set(stream, key, value);
  }
  (stream as unknown as { _handle: { useUserBuffer(space: Buffer): void } })._handle.useUserBuffer(space);
}
