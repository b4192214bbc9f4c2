import { TailraceError } from '@tailrace/errors';
import { violation } from './frame.js';
import type { ByteSink } from './frame-decoder.js';

/**
 * Each side opens with 8 bytes: the magic, then the lowest and the highest version that it speaks, as uint16s. Both
 * use the highest version that they share. Read as a Kafka frame length, the magic is negative.
 */
const MAGIC = 0xf4_54_52_43;
const PREFACE_BYTES = 8;
const MIN_VERSION = 1;
const MAX_VERSION = 1;

export function encodePreface(): Buffer {
  const preface = Buffer.allocUnsafe(PREFACE_BYTES);
  preface.writeUInt32BE(MAGIC, 0);
  preface.writeUInt16BE(MIN_VERSION, 4);
  preface.writeUInt16BE(MAX_VERSION, 6);
  return preface;
}

export function isPreface(bytes: Buffer): boolean {
  return bytes.readUInt32BE(0) === MAGIC;
}

export function agreeOnVersion(preface: Buffer): number {
  if (!isPreface(preface)) throw violation("its first bytes are not Tailrace's preface");
  const [min, max] = [preface.readUInt16BE(4), preface.readUInt16BE(6)];
  const version = Math.min(max, MAX_VERSION);
  if (version < Math.max(min, MIN_VERSION)) {
    throw new TailraceError(
      'UNSUPPORTED_VERSION',
      `The peer speaks protocol versions ${min} to ${max}, and this side ${MIN_VERSION} to ${MAX_VERSION}. ` +
        'Upgrade the older one.',
    );
  }
  return version;
}

/** Reads a connection's first 8 bytes, then passes the rest to the sink that `choose` picks for them. */
export class PrefaceGate implements ByteSink {
  readonly #choose: (firstBytes: Buffer) => ByteSink;
  readonly #firstBytes = Buffer.alloc(PREFACE_BYTES);
  #filled = 0;
  #next: ByteSink | undefined;

  constructor(choose: (firstBytes: Buffer) => ByteSink) {
    this.#choose = choose;
  }

  space(): Buffer {
    // After `choose` has thrown, the socket may still ask for room before it closes.
    return this.#next?.space() ?? this.#firstBytes.subarray(this.#filled % PREFACE_BYTES);
  }

  received(count: number): void {
    if (this.#next) {
      this.#next.received(count);
      return;
    }
    this.#filled += count;
    if (this.#filled === PREFACE_BYTES) this.#next = this.#choose(this.#firstBytes);
  }
}
