import type net from 'node:net';
import { connectionLost } from '../failures.js';
import type { Attach, FileRange, Receiver, SendPart, Socket } from '../network.js';
import { copyRange, Outbox, type Wire } from '../outbox.js';
import { nodeClock } from './clock.js';

const KEEP_ALIVE_MS = 30_000;
/**
 * How long `end` waits for the peer to close its side. Closing while the peer still sends would reset the
 * connection, and the peer could lose our last bytes.
 */
const LINGER_MS = 2000;
/** Takes what arrives after `end`. */
const DISCARDED = Buffer.allocUnsafeSlow(64 * 1024);

export class NodeSocket implements Socket, Wire {
  readonly remote: string;
  readonly stream: net.Socket;
  // The next tick comes after the sends of one callback or one run of promises, and before any other IO.
  readonly #outbox = new Outbox(this, process.nextTick);
  /** Node wants memory to read into before there is a receiver. One byte fits whatever space that has. */
  readonly #firstByte = Buffer.alloc(1);
  #space: Buffer = this.#firstByte;
  #receiver: Receiver | undefined;
  #paused = false;
  #ending = false;
  #error: Error | undefined;

  constructor(remote: string, openStream: (onread: net.OnReadOpts) => net.Socket) {
    this.remote = remote;
    this.stream = openStream({ buffer: () => this.#space, callback: (count) => this.#onRead(count) });
  }

  /** Hands the connected socket to its owner. */
  start(attach: Attach): void {
    const { stream } = this;
    stream.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
    stream.on('error', (cause) => {
      this.#error ??= connectionLost(this.remote, cause);
    });
    stream.on('end', () => stream.destroy());
    stream.on('close', () => this.#outbox.add([], () => this.#receiver?.closed(this.#error)));
    this.#receiver = attach(this);
  }

  get destroyed(): boolean {
    return this.stream.destroyed;
  }

  send(parts: readonly SendPart[], done?: () => void): void {
    this.#outbox.add(this.#ending ? [] : parts, done);
  }

  pause(): void {
    if (this.#ending) return;
    this.#paused = true;
    this.stream.pause();
  }

  resume(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.stream.resume();
  }

  end(): void {
    if (this.#ending) return;
    this.#ending = true;
    this.resume();
    this.#outbox.add([], () => {
      if (this.destroyed) return;
      const linger = nodeClock.after(LINGER_MS, () => this.destroy(), { background: true });
      this.stream.end().once('close', linger.cancel);
    });
  }

  destroy(error?: Error): void {
    if (this.destroyed) return;
    this.#error = error;
    this.stream.destroy();
  }

  holdProcess(hold: boolean): void {
    if (hold) this.stream.ref();
    else this.stream.unref();
  }

  write(buffers: Buffer[]): Promise<void> {
    return new Promise((resolve) => this.writeTogether(buffers, () => resolve()));
  }

  writeRange(range: FileRange): Promise<void> {
    return copyRange(range, this);
  }

  protected writeTogether(buffers: Buffer[], done: (error?: Error | null) => void): void {
    const { stream } = this;
    const last = buffers.length - 1;
    stream.cork();
    for (let index = 0; index < last; index++) stream.write(buffers[index] as Buffer);
    stream.write(buffers[last] as Buffer, done);
    stream.uncork();
  }

  /** Returns whether to go on reading. Node asks for `#space` as soon as this returns. */
  #onRead(count: number): boolean {
    const receiver = this.#receiver;
    if (receiver && !this.#ending) {
      if (this.#space === this.#firstByte) this.#firstByte.copy(receiver.space());
      receiver.received(count);
    }
    this.#space = receiver && !this.#ending && !this.destroyed ? receiver.space() : DISCARDED;
    return !this.#paused;
  }
}
