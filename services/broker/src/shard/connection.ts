import { hasCode, TailraceError } from '@tailrace/errors';
import { deferred, type Receiver, type Socket, type Timer } from '@tailrace/platform';
import {
  agreeOnVersion,
  type ByteSink,
  encodeErrorBody,
  encodeFrame,
  encodePreface,
  FrameFlag,
  FrameType,
  isPreface,
  PrefaceGate,
} from '@tailrace/protocol';
import type { Core } from '../core/core.js';
import { KafkaSession } from '../kafka/session.js';
import { Session } from '../native/session.js';
import { SignInGate } from '../sign-in/gate.js';
import { kafkaDialect } from '../sign-in/kafka-dialect.js';
import { nativeDialect } from '../sign-in/native-dialect.js';
import type { RefusalLog } from '../sign-in/refusal-log.js';
import type { Link } from './request-queue.js';

const FIRST_BYTES_TIMEOUT_MS = 10_000;
const GOODBYE_TIMEOUT_MS = 2000;

/** A protocol spoken on one connection. */
export interface FrontEnd {
  readonly sink: ByteSink;
  /** Takes no more requests, and closes once those that it took have been answered. It also follows a close. */
  end(): void;
}

/** A client's connection from its first byte to its close. Whatever the client sends harms this connection only. */
export class Connection implements Receiver {
  readonly #link: Link;
  readonly #core: Core;
  readonly #socket: Socket;
  readonly #gate: PrefaceGate;
  readonly #closed = deferred();
  #frontEnd: FrontEnd | undefined;
  #signIn: SignInGate | undefined;
  #timer: Timer;
  #isOurs = false;
  #broken = false;

  constructor(link: Link, refusals: RefusalLog) {
    const { core, socket } = link;
    this.#link = link;
    this.#core = core;
    link.seat.drop = (reason) => socket.destroy(reason);
    this.#socket = socket;
    this.#timer = core.clock.after(FIRST_BYTES_TIMEOUT_MS, () =>
      socket.destroy(
        new TailraceError('TIMEOUT', `It sent no request in ${FIRST_BYTES_TIMEOUT_MS / 1000} s.`),
      ),
    );
    this.#gate = new PrefaceGate((firstBytes) => {
      const isOurs = isPreface(firstBytes);
      if (isOurs) {
        // Sent before versions are compared, so that a client of another version can say what is wrong.
        socket.send([encodePreface()]);
        agreeOnVersion(firstBytes);
      }
      this.#isOurs = isOurs;
      // With authentication off, a broker is known only by its first request.
      if (core.security?.authenticates) link.seat.confirm(socket.tls?.name === core.security.serviceName);
      const open = (read = Buffer.alloc(0) as Buffer) =>
        isOurs ? new Session(link) : new KafkaSession(link, read);
      if (!link.peer.principal) {
        const dialectOf = isOurs ? nativeDialect : kafkaDialect;
        this.#signIn = new SignInGate(link, { refusals, dialectOf, openFrontEnd: open });
        if (!isOurs) this.#signIn.take(firstBytes);
      }
      this.#frontEnd = this.#signIn ?? open(firstBytes);
      this.#timer.cancel();
      return this.#frontEnd.sink;
    });
  }

  get whenClosed(): Promise<void> {
    return this.#closed.promise;
  }

  space(): Buffer {
    return this.#gate.space();
  }

  received(count: number): void {
    if (this.#broken) return;
    try {
      this.#gate.received(count);
      this.#link.inlet.noteProgress(count);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#broken = true;
      if (error.code === 'UNSUPPORTED_VERSION') this.#socket.end();
      else if (error.code === 'OVERLOADED') this.#turnAway(error);
      else this.#socket.destroy(error);
    }
  }

  closed(error: Error | undefined): void {
    this.#timer.cancel();
    this.#frontEnd?.end();
    this.#link.inlet.close();
    this.#link.account.close();
    this.#link.seat.leave();
    this.#closed.resolve();
    if (!error || hasCode(error, 'CONNECTION_LOST')) return;
    this.#core.tallies.noteError(error instanceof TailraceError ? error.code : 'INTERNAL');
    const level = hasCode(error, 'DISK_FAILED') ? 'error' : 'warn';
    this.#core.logger[level](`Closed the connection from ${this.#socket.remote}. ${error.message}`);
  }

  endIfRevoked(): void {
    if (!this.#signIn?.isRevoked) return;
    this.#signIn = undefined;
    this.end();
  }

  /** Lets the replies to accepted requests leave first, unless the client will not take them. */
  end(): void {
    this.#timer.cancel();
    this.#timer = this.#core.clock.after(GOODBYE_TIMEOUT_MS, () => this.#socket.destroy());
    if (this.#frontEnd) this.#frontEnd.end();
    else this.#socket.destroy();
  }

  /** Kafka's protocol has no way to say why. */
  #turnAway(refusal: TailraceError): void {
    const head = { type: FrameType.refusal, flags: FrameFlag.error, requestId: 0 };
    if (this.#isOurs) this.#socket.send(encodeFrame(head, [encodeErrorBody(refusal)]));
    this.#socket.end();
  }
}
