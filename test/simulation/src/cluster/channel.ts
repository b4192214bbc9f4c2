import { deferred, Queue, type Receiver, type Socket } from '@tailrace/platform';

export const Kind = { request: 0, message: 1, end: 2, error: 3, ping: 4 } as const;

export interface Packet {
  readonly kind: number;
  readonly body: Buffer;
}

/** A packet is its kind in a byte, the length of its body in a uint32, and the body. */
const HEAD_BYTES = 5;
/** Shared, since each read is copied out at once. */
const READ_SPACE = Buffer.allocUnsafe(16 * 1024);

/** One call's connection, as a sequence of packets. */
export class Channel implements Receiver {
  readonly #socket: Socket;
  readonly #onClosed: (() => void) | undefined;
  readonly #packets = new Queue<Packet>();
  #partial = Buffer.alloc(0);
  #arrival = deferred();
  #isClosed = false;

  constructor(socket: Socket, onClosed?: () => void) {
    this.#socket = socket;
    this.#onClosed = onClosed;
  }

  send(kind: number, body: Buffer = Buffer.alloc(0)): void {
    const head = Buffer.of(kind, 0, 0, 0, 0);
    head.writeUInt32BE(body.length, 1);
    this.#socket.send([Buffer.concat([head, body])]);
  }

  /** Undefined once the connection has closed. */
  async next(): Promise<Packet | undefined> {
    while (this.#packets.length === 0 && !this.#isClosed) {
      this.#arrival = deferred();
      await this.#arrival.promise;
    }
    return this.#packets.shift();
  }

  close(): void {
    this.#socket.destroy();
  }

  space(): Buffer {
    return READ_SPACE;
  }

  received(count: number): void {
    let bytes = Buffer.concat([this.#partial, READ_SPACE.subarray(0, count)]);
    while (bytes.length >= HEAD_BYTES) {
      const end = HEAD_BYTES + bytes.readUInt32BE(1);
      if (end > bytes.length) break;
      this.#packets.push({ kind: bytes.readUInt8(0), body: bytes.subarray(HEAD_BYTES, end) });
      bytes = bytes.subarray(end);
    }
    this.#partial = bytes;
    this.#arrival.resolve();
  }

  closed(): void {
    this.#isClosed = true;
    this.#arrival.resolve();
    this.#onClosed?.();
  }
}
