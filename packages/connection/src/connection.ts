import { messageOf, TailraceError } from '@tailrace/errors';
import {
  type Address,
  abortable,
  type Deferred,
  deferred,
  formatAddress,
  type Platform,
  type Receiver,
  randomId,
  repeat,
  type SendPart,
  type Socket,
  type Timer,
} from '@tailrace/platform';
import {
  agreeOnVersion,
  type ByteSink,
  decodeErrorBody,
  encodeFrame,
  encodePreface,
  type Frame,
  FrameDecoder,
  FrameFlag,
  FrameType,
  isPreface,
  PrefaceGate,
  violation,
} from '@tailrace/protocol';
import { type DataCall, decodeBody, encodeMessage } from '@tailrace/rpc';

export type ClientPlatform = Pick<Platform, 'clock' | 'random' | 'network'>;

/** What a client tells a broker before a connection counts as open. */
export interface Introduction {
  readonly isNeeded: boolean;
  /** What may be wrong when a port hangs up without a word. */
  readonly hangUpAdvice: string;
  introduce(connection: Connection, ownNonce: () => string): Promise<void>;
}

export interface ConnectionSettings {
  readonly platform: ClientPlatform;
  /** For the socket to connect and the broker's preface to arrive. */
  readonly connectTimeoutMs: number;
  /** A request that has no reply by then closes the connection, and so fails every other request on it. */
  readonly requestTimeoutMs: number;
  /** How long an idle connection goes without a ping. By default a quarter of `requestTimeoutMs`. */
  readonly pingAfterMs?: number;
  readonly security?: Introduction;
}

export interface OpenOptions {
  /** Abandons the opening. It has no effect afterwards. */
  readonly signal?: AbortSignal;
  /** A frame that is not a reply. A `TailraceError` thrown here closes the connection. */
  onPush?(frame: Frame): void;
  /** Memory of exactly this size for a frame's body. By default it is new. */
  readonly allocate?: (sizeBytes: number) => Buffer;
  /** Called once, with the error that waiting requests got, and only for a connection that had opened. */
  onClose?(error: TailraceError): void;
}

interface PendingRequest {
  readonly reply: Deferred<Buffer>;
  /** When it was sent, or when the broker last said that it is holding requests back. */
  sentAtMs: number;
}

const TICKS_PER_TIMEOUT = 8;
const MAX_REQUEST_ID = 2 ** 32 - 1;

/** One framed connection to a broker shard. It keeps the process alive only while a request waits. */
export class Connection {
  /** As `host:port`. */
  readonly address: string;
  readonly #settings: ConnectionSettings;
  readonly #events: OpenOptions;
  readonly #opened = deferred();
  readonly #dialling = new AbortController();
  readonly #ticker: Timer;
  /** Oldest first, so only the first can be the next to time out. */
  readonly #pending = new Map<number, PendingRequest>();
  #socket: Socket | undefined;
  #isGreeted = false;
  #isOpen = false;
  #failure: TailraceError | undefined;
  #lastRequestId = 0;
  /**
   * Counted in ticks and not read from the clock: when the application blocks the event loop, replies wait unread in
   * the socket, and that is no fault of the broker's.
   */
  #ageMs = 0;
  #heardAtMs = 0;

  /**
   * Fails with `UNREACHABLE`, with `PROTOCOL_VIOLATION` or `UNSUPPORTED_VERSION` for the wrong kind of peer, or as its
   * introduction does.
   */
  static async open(
    address: Address,
    settings: ConnectionSettings,
    { signal, ...events }: OpenOptions = {},
  ): Promise<Connection> {
    signal?.throwIfAborted();
    const connection = new Connection(address, settings, events);
    try {
      await abortable(connection.#opened.promise, signal);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  private constructor(address: Address, settings: ConnectionSettings, events: OpenOptions) {
    this.address = formatAddress(address);
    this.#settings = settings;
    this.#events = events;
    const { clock, network } = settings.platform;
    const tickMs = Math.min(settings.connectTimeoutMs, settings.requestTimeoutMs) / TICKS_PER_TIMEOUT;
    this.#ticker = repeat(clock, tickMs, () => this.#tick(tickMs));
    network
      .connect(address, (socket) => this.#attach(socket), this.#dialling.signal)
      .then(
        (socket) => (this.#failure ? socket.destroy() : socket.send([encodePreface()])),
        (cause) =>
          this.#fail(
            cause instanceof TailraceError && !cause.retriable
              ? cause
              : new TailraceError('UNREACHABLE', messageOf(cause), { cause }),
          ),
      );
  }

  /** While this is true, a request is handed to the socket at once. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  async call<Request, Response>(call: DataCall<Request, Response>, request: Request): Promise<Response> {
    return decodeBody(call.response, await this.request(call.type, [encodeMessage(call.request, request)]));
  }

  /**
   * Sends a frame and gives the body of its reply. `released` is called exactly once, never before this returns, when
   * the socket has finished with the memory of `body`. That can be before or after the promise settles.
   */
  request(type: number, body: readonly SendPart[], released?: () => void): Promise<Buffer> {
    if (this.#failure) {
      if (released) queueMicrotask(released);
      return Promise.reject(this.#failure);
    }
    const requestId = (this.#lastRequestId % MAX_REQUEST_ID) + 1;
    this.#lastRequestId = requestId;
    const reply = deferred<Buffer>();
    this.#pending.set(requestId, { reply, sentAtMs: this.#ageMs });
    if (type !== FrameType.ping) this.#socket?.holdProcess(true);
    this.#socket?.send(encodeFrame({ type, flags: 0, requestId }, body), released);
    return reply.promise;
  }

  /** Sends a frame that has no reply. It is dropped when the connection has closed. */
  notify(type: number, body: readonly SendPart[]): void {
    if (this.#isOpen) this.#socket?.send(encodeFrame({ type, flags: 0, requestId: 0 }, body));
  }

  /** Closes now. Waiting requests fail with `reason`. */
  close(reason = new TailraceError('CLOSED', `The connection to ${this.address} was closed.`)): void {
    this.#fail(reason);
  }

  #attach(socket: Socket): Receiver {
    this.#socket = socket;
    const sink = new PrefaceGate((firstBytes) => this.#greet(firstBytes));
    return {
      space: () => sink.space(),
      received: (count) => {
        if (this.#failure) return;
        this.#heardAtMs = this.#ageMs;
        try {
          sink.received(count);
        } catch (error) {
          if (!(error instanceof TailraceError)) throw error;
          this.#fail(new TailraceError(error.code, `${this.address}: ${error.message}`, { cause: error }));
        }
      },
      closed: (cause) => this.#fail(this.#lost(cause)),
    };
  }

  #greet(firstBytes: Buffer): ByteSink {
    if (!isPreface(firstBytes)) {
      throw new TailraceError(
        'PROTOCOL_VIOLATION',
        "This port does not speak Tailrace's data protocol. Give a broker's --port, which is not the admin port.",
      );
    }
    agreeOnVersion(firstBytes);
    this.#isGreeted = true;
    const { security, platform } = this.#settings;
    if (security?.isNeeded) {
      security
        .introduce(this, () => randomId(platform.random))
        .then(
          () => this.#open(),
          (error) => this.#fail(error),
        );
    } else this.#open();
    return new FrameDecoder((frame) => this.#handle(frame), this.#events.allocate);
  }

  #open(): void {
    if (this.#failure) return;
    this.#isOpen = true;
    this.#socket?.holdProcess(false);
    this.#opened.resolve();
  }

  #handle(frame: Frame): void {
    if (this.#failure) return;
    if (!(frame.flags & FrameFlag.reply)) {
      this.#handlePush(frame);
      return;
    }
    const request = this.#pending.get(frame.requestId);
    if (!request) throw violation(`it replied to request ${frame.requestId}, which is not waiting`);
    if (frame.flags & FrameFlag.error) request.reply.reject(decodeErrorBody(frame.body));
    else request.reply.resolve(frame.body);
    this.#pending.delete(frame.requestId);
    if (this.#pending.size === 0) this.#socket?.holdProcess(false);
  }

  #handlePush(frame: Frame): void {
    if (frame.type === FrameType.refusal) throw decodeErrorBody(frame.body);
    if (frame.type === FrameType.throttled) {
      for (const request of this.#pending.values()) request.sentAtMs = this.#ageMs;
      return;
    }
    if (!this.#events.onPush) throw violation(`it sent a frame of type ${frame.type} unasked`);
    this.#events.onPush(frame);
  }

  #tick(tickMs: number): void {
    this.#ageMs += tickMs;
    const { connectTimeoutMs, requestTimeoutMs, pingAfterMs = requestTimeoutMs / 4 } = this.#settings;
    if (!this.#isGreeted) {
      if (this.#ageMs >= connectTimeoutMs) this.#fail(this.#neverGreeted(`within ${connectTimeoutMs} ms.`));
      return;
    }
    const [oldest] = this.#pending.values();
    if (oldest && this.#ageMs - oldest.sentAtMs > requestTimeoutMs) {
      const message = `The broker at ${this.address} did not answer within ${requestTimeoutMs} ms (requestTimeoutMs).`;
      this.#fail(new TailraceError('TIMEOUT', message));
    } else if (this.#isOpen && !oldest && this.#ageMs - this.#heardAtMs >= pingAfterMs) {
      // The answer does not matter: a ping that gets none times out like any other request.
      this.request(FrameType.ping, []).catch(() => {});
    }
  }

  #neverGreeted(when: string, cause?: Error): TailraceError {
    const message = this.#socket
      ? `${this.address} accepted a connection but did not answer as a Tailrace broker ${when}`
      : `Could not connect to ${this.address} ${when}`;
    return new TailraceError('UNREACHABLE', message, { cause });
  }

  #lost(cause: Error | undefined): TailraceError {
    if (!this.#isGreeted) {
      const advice = this.#settings.security?.hangUpAdvice ?? '';
      return this.#neverGreeted(`before closing it. ${advice}`.trimEnd(), cause);
    }
    const why = cause ? messageOf(cause) : 'the broker closed it';
    return new TailraceError('CONNECTION_LOST', `The connection to ${this.address} was lost: ${why}.`, {
      cause,
    });
  }

  #fail(error: TailraceError): void {
    if (this.#failure) return;
    const wasOpen = this.#isOpen;
    this.#failure = error;
    this.#isOpen = false;
    this.#ticker.cancel();
    this.#dialling.abort(error);
    this.#socket?.destroy();
    this.#opened.reject(error);
    for (const { reply } of this.#pending.values()) reply.reject(error);
    this.#pending.clear();
    if (wasOpen) this.#events.onClose?.(error);
  }
}
