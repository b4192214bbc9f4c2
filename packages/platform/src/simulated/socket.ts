import { invariant } from '@tailrace/errors';
import { crc32c } from '@tailrace/records/checksum';
import { connectionLost } from '../failures.js';
import type { Attach, FileRange, Receiver, SendPart, Socket } from '../network.js';
import { copyRange, Outbox, type Wire } from '../outbox.js';
import { ByteQueue } from './byte-queue.js';
import { type EventLoop, never } from './event-loop.js';
import type { SeededRandom } from './random.js';
import type { Scheduler } from './scheduler.js';

/** As long as a real socket waits for the peer to close its side. */
const LINGER_MS = 2000;
/** As in TCP, room is not announced in crumbs. It is half of the smallest window. */
const WINDOW_UPDATE_BYTES = 4096;

export interface SocketPlace {
  readonly remote: string;
  readonly loop: EventLoop;
  readonly scheduler: Scheduler;
  readonly random: SeededRandom;
  /** Carries packets to the peer, in order. */
  readonly transmit: (arrive: () => void) => void;
  /** Called when the socket leaves the operating system's tables. */
  readonly onGone: (socket: SimulatedSocket) => void;
}

/** One end of a connection. Packets arrive in the operating system, and reach the owner only through its loop. */
export class SimulatedSocket implements Socket, Wire {
  readonly remote: string;
  readonly loop: EventLoop;
  destroyed = false;
  readonly #place: SocketPlace;
  readonly #outbox = new Outbox(this, (start) => this.loop.defer(start));
  readonly #withdrawOnKill: () => void;
  #peer: SimulatedSocket = this;
  #receiver: Receiver | undefined;
  #space: Buffer | undefined;

  /** What may still be sent before the peer reads: both ends' buffers together. */
  #windowBytes: number;
  readonly #unsent = new ByteQueue();
  #onWritten: (() => void) | undefined;

  readonly #unread = new ByteQueue();
  /** Read, and not yet given back to the peer's window. */
  #freedBytes = 0;
  #readIsDue = false;
  #paused = false;
  #ending = false;
  #peerEnded = false;
  #gone = false;

  static pair(client: SocketPlace, server: SocketPlace): [SimulatedSocket, SimulatedSocket] {
    const first = new SimulatedSocket(client);
    const second = new SimulatedSocket(server);
    first.#peer = second;
    second.#peer = first;
    return [first, second];
  }

  private constructor(place: SocketPlace) {
    this.#place = place;
    this.remote = place.remote;
    this.loop = place.loop;
    this.#windowBytes = place.random.pick([8, 64, 256]) * 1024;
    this.#withdrawOnKill = place.loop.onKill(() => this.#hangUp());
  }

  /** Hands the connected socket to its owner. */
  start(attach: Attach): void {
    this.#receiver = attach(this);
    this.#readSoon();
  }

  send(parts: readonly SendPart[], done?: () => void): void {
    this.#outbox.add(this.#ending ? [] : parts, done);
  }

  pause(): void {
    this.#paused = !this.#ending;
  }

  resume(): void {
    this.#paused = false;
    this.#readSoon();
  }

  end(): void {
    if (this.#ending) return;
    this.#ending = true;
    this.resume();
    this.#outbox.add([], () => {
      if (this.#gone) return;
      this.#place.transmit(() => this.#peer.#onEnd());
      this.loop.after(LINGER_MS, () => this.destroy());
    });
  }

  destroy(error?: Error): void {
    if (this.destroyed || this.loop.killed) return;
    this.destroyed = true;
    this.#hangUp();
    this.#finishWrite();
    this.loop.defer(() => this.#outbox.add([], () => this.#receiver?.closed(error)));
  }

  holdProcess(): void {}

  write(buffers: Buffer[]): Promise<void> {
    if (this.loop.killed) return never();
    return new Promise((resolve) => {
      for (const buffer of buffers) this.#unsent.push(buffer);
      this.#onWritten = resolve;
      this.#transmitUnsent();
    });
  }

  writeRange(range: FileRange): Promise<void> {
    return copyRange(range, this);
  }

  /** The connection is broken from outside. What has not been read is lost. */
  reset(): void {
    if (this.#gone) return;
    this.#leave();
    this.loop.defer(() => this.destroy(connectionLost(this.remote, new Error('read ECONNRESET'))));
  }

  /** The machine has lost power, so the peer is told nothing. It finds out by sending, or after `noticeMs`. */
  vanish(noticeMs: number): void {
    this.#leave();
    this.#place.scheduler.after(noticeMs, () => this.#peer.reset());
  }

  #leave(): void {
    this.#gone = true;
    this.#unread.clear();
    this.#unsent.clear();
    this.#withdrawOnKill();
    this.#place.onGone(this);
  }

  /** As with TCP, closing with bytes unread resets the connection. */
  #hangUp(): void {
    if (this.#gone) return;
    const abrupt = this.#unread.sizeBytes > 0;
    this.#leave();
    this.#place.transmit(() => (abrupt ? this.#peer.reset() : this.#peer.#onEnd()));
  }

  /** Bytes are copied only when there is room for them, so that reusing a buffer too early shows as damage. */
  #transmitUnsent(): void {
    while (this.#unsent.sizeBytes > 0 && this.#windowBytes > 0 && !this.#gone) {
      const packet = Buffer.allocUnsafe(
        this.#somePartOf(Math.min(this.#unsent.sizeBytes, this.#windowBytes)),
      );
      this.#unsent.takeInto(packet);
      this.#place.transmit(() => this.#peer.#onPacket(packet));
      this.#windowBytes -= packet.length;
    }
    if (this.#unsent.sizeBytes === 0 && !this.#gone) this.#finishWrite();
  }

  #finishWrite(): void {
    if (this.#onWritten) this.loop.defer(this.#onWritten);
    this.#onWritten = undefined;
  }

  #free(count: number): void {
    const freedBytes = this.#freedBytes + count;
    this.#freedBytes = freedBytes < WINDOW_UPDATE_BYTES ? freedBytes : 0;
    if (this.#freedBytes === 0) this.#place.transmit(() => this.#peer.#onWindow(freedBytes));
  }

  #onWindow(freedBytes: number): void {
    this.#windowBytes += freedBytes;
    if (this.#onWritten) this.loop.defer(() => this.#transmitUnsent());
  }

  #onPacket(packet: Buffer): void {
    if (this.#gone) {
      this.#place.transmit(() => this.#peer.reset());
      return;
    }
    this.#unread.push(packet);
    this.#readSoon();
  }

  #onEnd(): void {
    this.#peerEnded = true;
    this.#readSoon();
  }

  #readSoon(): void {
    if (this.#readIsDue || (this.#unread.sizeBytes === 0 && !this.#peerEnded)) return;
    this.#readIsDue = true;
    this.loop.defer(() => {
      this.#readIsDue = false;
      if (!this.#receiver || this.#paused || this.#gone) return;
      if (this.#unread.sizeBytes === 0) this.destroy();
      else this.#read(this.#receiver);
    });
  }

  #read(receiver: Receiver): void {
    const space = this.#ending ? Buffer.allocUnsafe(64 * 1024) : (this.#space ?? receiver.space());
    invariant(space.length > 0, 'a receiver always has space');
    const count = this.#unread.takeInto(space);
    this.#place.scheduler.trace(
      `${count} bytes from ${this.remote}, CRC ${crc32c(space.subarray(0, count))}`,
    );
    this.#free(count);
    this.#readSoon();
    if (this.#ending) return;
    receiver.received(count);
    // A real socket asks at once too, and holds on to the answer.
    if (!this.destroyed && !this.#ending) this.#space = receiver.space();
  }

  /** Mostly all of it, and otherwise any part, often a tiny one. */
  #somePartOf(lengthBytes: number): number {
    const { random } = this.#place;
    if (random.chance(0.75)) return lengthBytes;
    return 1 + random.below(random.chance(0.5) ? lengthBytes : Math.min(lengthBytes, 16));
  }
}
