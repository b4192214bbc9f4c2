import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  type OutgoingHttpHeaders,
} from 'node:http2';
import { createConnection, type Socket } from 'node:net';
import { parseAddress, type Timer } from '@tailrace/platform';
import { nodeClock } from '@tailrace/platform/node';
import { connectTls, type TlsClientTerms } from '@tailrace/platform/tls';

// Pings find a server that is frozen or cut off long before a call's deadline would, and break its streams.
// They take as long as a silent controller's lease does to expire.
const PING_INTERVAL_MS = 500;
const PING_TIMEOUT_MS = 2500;

/** One HTTP/2 connection. It is pinged, and keeps the process alive, only while it has calls. */
export class Session {
  /** Why the connection ended. */
  failure: Error | undefined;
  readonly #socket: Socket;
  readonly #http2: ClientHttp2Session;
  #callCount = 0;
  /** The deadline of the greeting or of a ping, or the pause before the next ping. */
  #timer: Timer | undefined;

  constructor(address: string, connectTimeoutMs: number, tls: TlsClientTerms | undefined) {
    const to = parseAddress(address);
    this.#socket = tls ? connectTls(to, tls, { ALPNProtocols: ['h2'] }) : createConnection(to);
    this.#socket.setNoDelay(true);
    this.#http2 = connect(`${tls ? 'https' : 'http'}://${address}`, { createConnection: () => this.#socket })
      .on('error', (error) => this.destroy(error))
      .on('close', () => this.destroy(new Error('the connection was closed')))
      .once('remoteSettings', () => this.#pingLater());
    this.#expectAnswer(connectTimeoutMs, 'no connection');
  }

  get isUsable(): boolean {
    return !this.#http2.closed && !this.#http2.destroyed;
  }

  request(headers: OutgoingHttpHeaders, signal: AbortSignal): ClientHttp2Stream {
    const stream = this.#http2.request(headers, { signal });
    this.#callCount++;
    this.#socket.ref();
    if (!this.#timer) this.#pingLater();
    return stream.once('close', () => {
      if (--this.#callCount === 0) this.#socket.unref();
    });
  }

  destroy(reason: Error): void {
    this.failure ??= reason;
    this.#timer?.cancel();
    this.#http2.destroy();
    // The session would wait to say goodbye to a peer that may never answer.
    this.#socket.destroy();
  }

  #pingLater(): void {
    this.#after(PING_INTERVAL_MS, () => {
      this.#timer = undefined;
      if (this.#callCount === 0 || this.#http2.destroyed) return;
      this.#expectAnswer(PING_TIMEOUT_MS, 'no answer to a ping');
      this.#http2.ping((error) => error ?? this.#pingLater());
    });
  }

  #expectAnswer(timeoutMs: number, otherwise: string): void {
    this.#after(timeoutMs, () => this.destroy(new Error(`${otherwise} within ${timeoutMs} ms`)));
  }

  #after(delayMs: number, step: () => void): void {
    this.#timer?.cancel();
    this.#timer = nodeClock.after(delayMs, step, { background: true });
  }
}
