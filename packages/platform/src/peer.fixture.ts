import { deferred } from './deferred.js';
import type { Network, Receiver, SendPart, Socket } from './network.js';

/** One end of a connection, which keeps what it receives. Like a real receiver, it offers only 8 bytes at first. */
export class Peer implements Receiver {
  socket!: Socket;
  receivedBytes = 0;
  closeCount = 0;
  onReceived = () => {};
  readonly #chunks: Buffer[] = [];
  readonly #closed = deferred<Error | undefined>();
  #space = Buffer.alloc(8);

  readonly attach = (socket: Socket) => {
    this.socket = socket;
    return this;
  };

  get bytes() {
    return Buffer.concat(this.#chunks);
  }

  get whenClosed() {
    return this.#closed.promise;
  }

  space() {
    return this.#space;
  }

  received(count: number) {
    this.#chunks.push(this.#space.subarray(0, count));
    this.#space = count < this.#space.length ? this.#space.subarray(count) : Buffer.alloc(100_000);
    this.receivedBytes += count;
    this.onReceived();
  }

  closed(error: Error | undefined) {
    this.closeCount++;
    this.#closed.resolve(error);
  }

  /** Resolves at the send's `done`. */
  send(...parts: (SendPart | string)[]) {
    const encoded = parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part));
    return new Promise<void>((resolve) => this.socket.send(encoded, resolve));
  }

  /** Resolves once this many bytes have arrived in all. */
  receive(totalBytes: number) {
    return new Promise<void>((resolve) => {
      this.onReceived = () => this.receivedBytes >= totalBytes && resolve();
      this.onReceived();
    });
  }
}

/** The listener is closed by the time this resolves. */
export async function connectPeers(
  serverNetwork: Network,
  clientNetwork = serverNetwork,
  host = '127.0.0.1',
) {
  const [client, server] = [new Peer(), new Peer()];
  const accepted = deferred();
  const listener = await serverNetwork.listen({ host, port: 0 }, (socket) => {
    accepted.resolve();
    return server.attach(socket);
  });
  await clientNetwork.connect({ host, port: listener.port }, client.attach);
  await accepted.promise;
  listener.close();
  return { client, server, port: listener.port };
}
