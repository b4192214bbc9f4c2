import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { connect as connectTls, type SecureContextOptions } from 'node:tls';
import {
  APIS,
  type ApiName,
  decodeResponse,
  encodeRequest,
  type RequestInput,
  type ResponseOf,
  SIZE_PREFIX_BYTES,
} from '@tailrace/kafka-protocol';

interface Awaited {
  resolve(message: Buffer): void;
  reject(error: Error): void;
}

/** One connection that speaks Kafka's protocol, with no retries and no routing. Calls may overlap. */
export class WireClient {
  readonly socket: Socket;
  /** Resolves when either side has closed the connection. */
  readonly closed: Promise<void>;
  readonly #clientId: string;
  readonly #awaited: Awaited[] = [];
  #chunks: Buffer[] = [];
  #receivedBytes = 0;
  #neededBytes = SIZE_PREFIX_BYTES;
  #correlationId = 0;

  /** Takes `host:port`, or a node from a response. */
  static async connect(
    address: string | { host: string; port: number },
    clientId = 'test',
    tls?: SecureContextOptions,
  ) {
    const { hostname, port } = new URL(
      `tcp://${typeof address === 'string' ? address : `${address.host}:${address.port}`}`,
    );
    const target = { host: hostname, port: Number(port) };
    const socket = (tls ? connectTls({ ...target, ...tls }) : connect(target)).setNoDelay();
    await once(socket, tls ? 'secureConnect' : 'connect');
    return new WireClient(socket, clientId);
  }

  private constructor(socket: Socket, clientId: string) {
    this.socket = socket;
    this.#clientId = clientId;
    socket.on('data', (chunk: Buffer) => this.#receive(chunk));
    socket.on('error', () => socket.destroy());
    this.closed = new Promise((resolve) =>
      socket.on('close', () => {
        for (const { reject } of this.#awaited.splice(0)) reject(new Error('The connection closed.'));
        resolve();
      }),
    );
  }

  /** The version is the newest that the codec has, unless one is given. */
  async call<Name extends ApiName>(
    name: Name,
    request: RequestInput<Name>,
    version: number = APIS[name].maxVersion,
  ): Promise<ResponseOf<Name>> {
    const sentId = this.send(name, request, version);
    const { correlationId, response } = decodeResponse(name, version, await this.nextMessage());
    if (correlationId !== sentId) throw new Error(`Request ${sentId} got the reply to ${correlationId}.`);
    return response;
  }

  /** Sends without expecting a reply, and gives the correlation id. */
  send<Name extends ApiName>(
    name: Name,
    request: RequestInput<Name>,
    apiVersion: number = APIS[name].maxVersion,
  ): number {
    const correlationId = ++this.#correlationId;
    const parts = encodeRequest(name, { apiVersion, correlationId, clientId: this.#clientId }, request);
    this.socket.write(Buffer.concat(parts as Buffer[]));
    return correlationId;
  }

  /** The next reply that nobody awaits yet, without its size. */
  nextMessage(): Promise<Buffer> {
    if (this.socket.destroyed) return Promise.reject(new Error('The connection closed.'));
    return new Promise((resolve, reject) => this.#awaited.push({ resolve, reject }));
  }

  close(): Promise<void> {
    this.socket.destroy();
    return this.closed;
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#receivedBytes += chunk.length;
    if (this.#receivedBytes < this.#neededBytes) return;
    let rest = Buffer.concat(this.#chunks);
    for (;;) {
      this.#neededBytes = SIZE_PREFIX_BYTES + (rest.length < SIZE_PREFIX_BYTES ? 0 : rest.readInt32BE(0));
      if (rest.length < this.#neededBytes) break;
      const awaited = this.#awaited.shift();
      if (!awaited) throw new Error('The broker sent a reply that nobody asked for.');
      awaited.resolve(rest.subarray(SIZE_PREFIX_BYTES, this.#neededBytes));
      rest = rest.subarray(this.#neededBytes);
    }
    this.#chunks = [rest];
    this.#receivedBytes = rest.length;
  }
}
