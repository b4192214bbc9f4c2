import type { Socket } from 'node:net';
import { repeat } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';

const MAX_CONNECTIONS = 256;
const MAX_READ_BYTES = 64 * 2 ** 20;
const CHECK_INTERVAL_MS = 100;

/** HTTP/2 clients assume 100 streams until they are told otherwise, and queue the calls beyond that. */
export const PUBLIC_OPTIONS = {
  'grpc.max_receive_message_length': 256 * 2 ** 10,
  'grpc.max_concurrent_streams': 100,
};

/**
 * The connections of callers that are no service. gRPC reads a whole request before anyone asks who sent it, and what
 * it holds of a connection's is at most what it has read there. Dropping one costs its client a retry, while refusing
 * new ones would let strangers lock everyone out.
 */
export class PublicConnections {
  /** Oldest first. */
  readonly #sockets = new Set<Socket>();
  #timer: { cancel(): void } | undefined;

  add(socket: Socket): void {
    this.#sockets.add(socket);
    socket.once('close', () => this.#drop(socket));
    this.#timer ??= repeat(nodeClock, CHECK_INTERVAL_MS, () => this.#dropLargest());
    const [oldest] = this.#sockets;
    if (oldest && this.#sockets.size > MAX_CONNECTIONS) this.#drop(oldest);
  }

  #dropLargest(): void {
    let readBytes = 0;
    for (const socket of [...this.#sockets].sort((a, b) => a.bytesRead - b.bytesRead)) {
      readBytes += socket.bytesRead;
      if (readBytes > MAX_READ_BYTES) this.#drop(socket);
    }
  }

  #drop(socket: Socket): void {
    this.#sockets.delete(socket);
    socket.destroy();
    if (this.#sockets.size > 0) return;
    this.#timer?.cancel();
    this.#timer = undefined;
  }
}
