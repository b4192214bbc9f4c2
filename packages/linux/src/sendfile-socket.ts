import { readSync } from 'node:fs';
import { connectionLost, type FileRange } from '@tailrace/platform';
import { NodeFile, NodeSocket, nodeClock } from '@tailrace/platform/node';
import { lastErrorCode, sendfile } from './libc.js';

/** A peer that reads as fast as we send never fills the socket, so other work gets a turn after this much. */
const TURN_BYTES = 4 * 1024 * 1024;

/**
 * Sends file ranges from the page cache without copying them. The outbox starts a range only after the write
 * before it has finished, so libuv holds no bytes that `sendfile` could overtake.
 */
export class SendfileSocket extends NodeSocket {
  #turnBytes = 0;

  override async writeRange(range: FileRange): Promise<void> {
    const { file } = range;
    if (!(file instanceof NodeFile)) return super.writeRange(range);

    const end = range.position + range.lengthBytes;
    let { position } = range;
    while (position < end && !this.destroyed) {
      const count = sendfile(this.#descriptor, file, position, Math.min(end - position, TURN_BYTES));
      if (count > 0) {
        position += count;
        this.#turnBytes += count;
        if (this.#turnBytes >= TURN_BYTES) await this.#endTurn();
        continue;
      }
      const code = count < 0 ? lastErrorCode() : undefined;
      if (code === 'EAGAIN') {
        position += await this.#waitForRoom(file, position);
      } else if (code === 'EPIPE' || code === 'ECONNRESET') {
        this.destroy(connectionLost(this.remote, new Error(`sendfile ${code}`)));
      } else {
        // The file is short or unreadable, or its file system lacks `sendfile`. A plain read tells which.
        return super.writeRange({ file, position, lengthBytes: end - position });
      }
    }
  }

  /** Never kept across a wait: once the socket is destroyed, the number may be another client's. */
  get #descriptor(): number {
    return (this.stream as unknown as { _handle: { fd: number } })._handle.fd;
  }

  /** Node signals room in a socket only by finishing a write, so the next byte goes that way. Returns the bytes sent. */
  async #waitForRoom(file: NodeFile, position: number): Promise<number> {
    const byte = Buffer.allocUnsafe(1);
    const count = readSync(file.descriptor, byte, 0, 1, position);
    if (count > 0) await this.write([byte]);
    return count;
  }

  #endTurn(): Promise<void> {
    this.#turnBytes = 0;
    return new Promise((resolve) => nodeClock.defer(resolve));
  }
}
