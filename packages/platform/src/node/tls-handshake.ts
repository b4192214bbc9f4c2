import net from 'node:net';
import tls from 'node:tls';
import { formatAddress } from '../address.js';
import type { Timer } from '../clock.js';
import type { Address } from '../network.js';
import { nodeClock } from './clock.js';
import type { TlsCredentials } from './tls-credentials.js';

/** In all. Node's own limit starts again with every byte. */
const HANDSHAKE_TIMEOUT_MS = 10_000;
/** Past this many, the oldest handshake is dropped: a real one takes milliseconds. */
const MAX_HANDSHAKES = 2048;

export interface TlsClientTerms {
  readonly credentials: TlsCredentials;
  /** The common name that a server's certificate must have, beside being for its host. */
  readonly serverName?: string | undefined;
}

export interface TlsServerTerms {
  readonly credentials: TlsCredentials;
  readonly requiresClientCertificate?: boolean | undefined;
  onRefused?(remote: string, reason: string): void;
}

/** Emits `secureConnect` once the server's certificate has been verified. */
export function connectTls(
  { host, port }: Address,
  { credentials, serverName }: TlsClientTerms,
  more: Pick<tls.ConnectionOptions, 'ALPNProtocols'> & { onread?: net.OnReadOpts },
): tls.TLSSocket {
  return tls.connect({
    host,
    port,
    ...(!net.isIP(host) && { servername: host }),
    secureContext: credentials.current.context,
    // Whatever NODE_TLS_REJECT_UNAUTHORIZED says.
    rejectUnauthorized: true,
    checkServerIdentity: (name, certificate) =>
      tls.checkServerIdentity(name, certificate) ??
      (serverName === undefined || commonNameOf(certificate) === serverName
        ? undefined
        : new Error(`its certificate is not for ${serverName}, so it is no service of this cluster`)),
    ...more,
  });
}

/** A certificate with several has none that counts. */
export function commonNameOf(certificate: tls.PeerCertificate | undefined): string | undefined {
  const name: unknown = certificate?.subject?.CN;
  return typeof name === 'string' ? name : undefined;
}

interface Handshake {
  readonly socket: net.Socket;
  readonly timer: Timer;
}

/** Takes accepted sockets through their handshakes. A client may show no certificate, but not one that is invalid. */
export class TlsAcceptor {
  readonly #terms: TlsServerTerms;
  readonly #server: tls.Server;
  /** By the addresses of both ends, oldest first. */
  readonly #handshakes = new Map<string, Handshake>();
  #loaded: TlsCredentials['current'] | undefined;

  constructor(terms: TlsServerTerms, onSecure: (socket: tls.TLSSocket) => void, protocols?: string[]) {
    this.#terms = terms;
    const options = { requestCert: true, rejectUnauthorized: false, ALPNProtocols: protocols };
    // Both callbacks run inside OpenSSL, where closing the socket under the TLS one would crash the process.
    this.#server = tls
      .createServer(options, (socket) => {
        this.#forget(keyOf(socket));
        const refusal = this.#refusalOf(socket);
        if (refusal) this.#refuse(socket, refusal);
        else onSecure(socket);
      })
      .on('tlsClientError', (error: Error & { code?: string; reason?: string }, socket) => {
        // A health check that connects and hangs up is no news.
        if (error.code === 'ECONNRESET') socket.destroy();
        else this.#refuse(socket, explain(error));
      });
  }

  accept(socket: net.Socket): void {
    const loaded = this.#terms.credentials.current;
    // With no authorities given, Node would trust the public ones to name this cluster's users.
    if (loaded !== this.#loaded) this.#server.setSecureContext({ ca: [], ...loaded.options });
    this.#loaded = loaded;

    const key = keyOf(socket);
    const late = () =>
      this.#refuse(socket, `It did not finish its TLS handshake in ${HANDSHAKE_TIMEOUT_MS / 1000} s.`);
    const handshake = { socket, timer: nodeClock.after(HANDSHAKE_TIMEOUT_MS, late, { background: true }) };
    socket
      .on('error', () => {})
      .once('close', () => this.#handshakes.get(key) === handshake && this.#forget(key));
    this.#forget(key);
    this.#handshakes.set(key, handshake);
    const [oldest] = this.#handshakes;
    if (oldest && this.#handshakes.size > MAX_HANDSHAKES) {
      this.#forget(oldest[0]);
      this.#refuse(oldest[1].socket, `Over ${MAX_HANDSHAKES} TLS handshakes were under way.`);
    }
    this.#server.emit('connection', socket);
  }

  /** Drops the handshakes that are under way. */
  close(): void {
    for (const { socket } of this.#handshakes.values()) socket.destroy();
  }

  #forget(key: string): void {
    this.#handshakes.get(key)?.timer.cancel();
    this.#handshakes.delete(key);
  }

  #refuse(socket: net.Socket, reason: string): void {
    this.#terms.onRefused?.(remoteOf(socket), reason);
    socket.destroy();
  }

  #refusalOf(socket: tls.TLSSocket): string | undefined {
    socket.disableRenegotiation();
    if (socket.getPeerCertificate()?.raw)
      return socket.authorized ? undefined : `Its certificate is not valid (${socket.authorizationError}).`;
    return this.#terms.requiresClientCertificate ? 'It showed no certificate.' : undefined;
  }
}

export function remoteOf({ remoteAddress: host = 'unknown', remotePort: port = 0 }: net.Socket): string {
  return formatAddress({ host, port });
}

function keyOf(socket: net.Socket): string {
  return `${remoteOf(socket)} ${socket.localAddress}`;
}

function explain({ code, reason, message }: Error & { code?: string; reason?: string }): string {
  return code === 'ERR_SSL_WRONG_VERSION_NUMBER'
    ? 'It does not speak TLS, which this port requires.'
    : `Its TLS handshake failed: ${reason ?? message}.`;
}
