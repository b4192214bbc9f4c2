import { TailraceError } from '@tailrace/errors';
import type { Timer } from '@tailrace/platform';
import type { ByteSink } from '@tailrace/protocol';
import { REFUSAL_DELAY_MS } from '@tailrace/security';
import type { FrontEnd } from '../shard/connection.js';
import type { Link } from '../shard/request-queue.js';
import { Authenticator, failed } from './authenticator.js';
import type { Dialect } from './dialect.js';
import type { RefusalLog } from './refusal-log.js';

const MAX_MESSAGE_BYTES = 4096;
const MAX_TOTAL_BYTES = 16_384;
const DEADLINE_MS = 10_000;

export interface GateOptions {
  readonly refusals: RefusalLog;
  dialectOf(authenticator: Authenticator): Dialect;
  /** Called once `link.peer` has its principal. */
  openFrontEnd(): FrontEnd;
}

/**
 * Stands in for a connection's front end until the client has signed in, so no front end ever sees a stranger's bytes.
 * A client that does not begin SASL is taken by its certificate at its first other request.
 */
export class SignInGate implements FrontEnd, ByteSink {
  readonly sink = this;
  readonly #link: Link;
  readonly #options: GateOptions;
  readonly #authenticator: Authenticator;
  readonly #dialect: Dialect;
  readonly #deadline: Timer;
  readonly #scratch = Buffer.allocUnsafeSlow(MAX_MESSAGE_BYTES);
  /** A socket may still read into the space that it was given before there was a front end. */
  #isReadingScratch = true;
  #unread: Buffer = Buffer.alloc(0);
  #answeredBytes = 0;
  #state: 'reading' | 'answering' | 'over' = 'reading';
  #refusalDelay: Timer | undefined;
  #frontEnd: FrontEnd | undefined;

  constructor(link: Link, options: GateOptions) {
    this.#link = link;
    this.#options = options;
    this.#authenticator = new Authenticator(link.core, link.socket.tls);
    this.#dialect = options.dialectOf(this.#authenticator);
    this.#deadline = link.core.clock.after(DEADLINE_MS, () => this.#onDeadline());
  }

  get isRevoked(): boolean {
    return this.#authenticator.isRevoked;
  }

  space(): Buffer {
    this.#isReadingScratch = !this.#frontEnd;
    return this.#frontEnd?.sink.space() ?? this.#scratch;
  }

  received(count: number): void {
    if (this.#isReadingScratch) this.take(this.#scratch.subarray(0, count));
    else this.#frontEnd?.sink.received(count);
  }

  /** Takes bytes that have been read from the socket already. */
  take(bytes: Buffer): void {
    if (this.#frontEnd) this.#passOn(this.#frontEnd.sink, bytes);
    if (this.#state === 'over') return;
    this.#unread = Buffer.concat([this.#unread, bytes]);
    if (this.#state === 'reading') this.#readNext();
    else if (this.#unread.length > MAX_MESSAGE_BYTES) this.#link.socket.pause();
  }

  end(): void {
    this.#state = 'over';
    this.#deadline.cancel();
    this.#refusalDelay?.cancel();
    if (this.#frontEnd) this.#frontEnd.end();
    else this.#link.socket.destroy();
  }

  #readNext(): void {
    const unread = this.#unread;
    try {
      const head = this.#dialect.headOf(unread);
      if (!head) return;
      const { sizeBytes, isForSignIn } = head;
      if (!isForSignIn) {
        this.#authenticator.useCertificate();
        this.#admit();
      } else if (sizeBytes > MAX_MESSAGE_BYTES || this.#answeredBytes + sizeBytes > MAX_TOTAL_BYTES) {
        throw failed(
          `Until it has signed in, a client may send ${MAX_MESSAGE_BYTES} bytes at once and ${MAX_TOTAL_BYTES} in all.`,
        );
      } else if (unread.length >= sizeBytes) {
        this.#unread = unread.subarray(sizeBytes);
        this.#answeredBytes += sizeBytes;
        void this.#answer(unread.subarray(0, sizeBytes));
      }
    } catch (error) {
      this.#refuse(unread, error, REFUSAL_DELAY_MS);
    }
  }

  async #answer(message: Buffer): Promise<void> {
    const { socket, core } = this.#link;
    const refuseAtMs = core.clock.monotonic() + REFUSAL_DELAY_MS;
    this.#state = 'answering';
    try {
      const reply = await this.#dialect.answer(message);
      if (this.#state !== 'answering') return;
      const { principal } = this.#authenticator;
      if (principal && this.#unread.length > 0)
        throw failed('The client sent more before its sign-in was answered.');
      socket.send(reply);
      socket.resume();
      this.#state = 'reading';
      if (principal) this.#admit();
      else this.#readNext();
    } catch (error) {
      this.#refuse(message, error, Math.max(0, refuseAtMs - core.clock.monotonic()));
    }
  }

  #admit(): void {
    this.#state = 'over';
    this.#deadline.cancel();
    this.#link.peer.principal = this.#authenticator.principal;
    this.#frontEnd = this.#options.openFrontEnd();
    this.#passOn(this.#frontEnd.sink, this.#unread);
    this.#unread = Buffer.alloc(0);
  }

  #passOn(sink: ByteSink, bytes: Buffer): void {
    try {
      for (let at = 0; at < bytes.length; ) {
        const count = bytes.copy(sink.space(), 0, at);
        at += count;
        sink.received(count);
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#link.socket.destroy(error);
    }
  }

  #refuse(message: Buffer, error: unknown, delayMs: number): void {
    if (!(error instanceof TailraceError)) throw error;
    if (this.#state === 'over') return;
    const { socket, core } = this.#link;
    this.#note(error.message);
    this.#state = 'over';
    socket.pause();
    this.#refusalDelay = core.clock.after(delayMs, () => {
      socket.send(this.#dialect.refusal(message, error));
      socket.end();
    });
  }

  /** A client with a certificate need not have asked for anything yet. */
  #onDeadline(): void {
    try {
      if (this.#state === 'reading' && this.#unread.length === 0) {
        this.#authenticator.useCertificate();
        this.#admit();
        return;
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
    }
    if (this.#state !== 'over') this.#note(`It took over ${DEADLINE_MS / 1000} s.`);
    this.end();
  }

  #note(reason: string): void {
    this.#options.refusals.note(this.#link.socket.remote, this.#authenticator.claimedName, reason);
  }
}
