import { FRAME_HEADER_BYTES, type Frame, MAX_FRAME_BODY_BYTES, violation } from './frame.js';

/** The reading half of a socket's receiver. `received` throws on bytes that break the protocol. */
export interface ByteSink {
  space(): Buffer;
  received(count: number): void;
}

const SCRATCH_BYTES = 32 * 1024;

/**
 * Cuts a byte stream into frames. Each body gets memory of its own from `allocate`, which the handler then owns.
 * Small frames are read many at a time and copied; the bulk of a large one is read straight into its body.
 */
export class FrameDecoder implements ByteSink {
  readonly #onFrame: (frame: Frame) => void;
  readonly #allocate: (sizeBytes: number) => Buffer;
  readonly #scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  /** Bytes of an incomplete header at the start of the scratch buffer. */
  #scratchBytes = 0;
  #unfinished: Frame | undefined;
  #bodyBytes = 0;

  constructor(onFrame: (frame: Frame) => void, allocate: (sizeBytes: number) => Buffer = Buffer.allocUnsafe) {
    this.#onFrame = onFrame;
    this.#allocate = allocate;
  }

  space(): Buffer {
    if (this.#unfinished) return this.#unfinished.body.subarray(this.#bodyBytes);
    return this.#scratchBytes === 0 ? this.#scratch : this.#scratch.subarray(this.#scratchBytes);
  }

  received(count: number): void {
    const frame = this.#unfinished;
    if (!frame) {
      this.#decodeScratch(this.#scratchBytes + count);
      return;
    }
    this.#bodyBytes += count;
    if (this.#bodyBytes < frame.body.length) return;
    this.#unfinished = undefined;
    this.#onFrame(frame);
  }

  #decodeScratch(end: number): void {
    const scratch = this.#scratch;
    let at = 0;
    while (end - at >= FRAME_HEADER_BYTES) {
      const length = scratch.readUInt32BE(at);
      if (length > MAX_FRAME_BODY_BYTES) {
        throw violation(`a frame of ${length} bytes is over the limit of ${MAX_FRAME_BODY_BYTES}`);
      }
      const frame = {
        type: scratch.readUInt16BE(at + 4),
        flags: scratch.readUInt16BE(at + 6),
        requestId: scratch.readUInt32BE(at + 8),
        body: this.#allocate(length),
      };
      at += FRAME_HEADER_BYTES;
      const copied = scratch.copy(frame.body, 0, at, Math.min(end, at + length));
      at += copied;
      if (copied === length) {
        this.#onFrame(frame);
      } else {
        this.#unfinished = frame;
        this.#bodyBytes = copied;
      }
    }
    this.#scratchBytes = scratch.copy(scratch, 0, at, end);
  }
}
