import { FRAME_HEADER_BYTES, type Frame, MAX_FRAME_BODY_BYTES, violation } from './frame.js';

/** The reading half of a socket's receiver. `received` throws on bytes that break the protocol. */
export interface ByteSink {
  space(): Buffer;
  received(count: number): void;
}

const SCRATCH_BYTES = 32 * 1024;

/** How a protocol marks off its messages: a header of fixed size, then a body. */
export interface Framing<Message> {
  readonly headerBytes: number;
  /** The message whose header is at `at`, with room for its body. Throws if the header is not acceptable. */
  begin(bytes: Buffer, at: number): Message;
}

/**
 * Cuts a byte stream into messages. Each body has memory of its own, which the handler then owns.
 * Small messages are read many at a time and copied; the bulk of a large one is read straight into its body.
 */
export class MessageDecoder<Message extends { readonly body: Buffer }> implements ByteSink {
  readonly #framing: Framing<Message>;
  readonly #onMessage: (message: Message) => void;
  readonly #scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  /** Bytes of an incomplete header at the start of the scratch buffer. */
  #scratchBytes = 0;
  #unfinished: Message | undefined;
  #bodyBytes = 0;

  constructor(framing: Framing<Message>, onMessage: (message: Message) => void) {
    this.#framing = framing;
    this.#onMessage = onMessage;
  }

  space(): Buffer {
    if (this.#unfinished) return this.#unfinished.body.subarray(this.#bodyBytes);
    return this.#scratchBytes === 0 ? this.#scratch : this.#scratch.subarray(this.#scratchBytes);
  }

  received(count: number): void {
    const message = this.#unfinished;
    if (!message) {
      this.#decodeScratch(this.#scratchBytes + count);
      return;
    }
    this.#bodyBytes += count;
    if (this.#bodyBytes < message.body.length) return;
    this.#unfinished = undefined;
    this.#onMessage(message);
  }

  #decodeScratch(end: number): void {
    const scratch = this.#scratch;
    let at = 0;
    while (end - at >= this.#framing.headerBytes) {
      const message = this.#framing.begin(scratch, at);
      const { length } = message.body;
      at += this.#framing.headerBytes;
      const copied = scratch.copy(message.body, 0, at, Math.min(end, at + length));
      at += copied;
      if (copied === length) {
        this.#onMessage(message);
      } else {
        this.#unfinished = message;
        this.#bodyBytes = copied;
      }
    }
    this.#scratchBytes = scratch.copy(scratch, 0, at, end);
  }
}

export class FrameDecoder extends MessageDecoder<Frame> {
  constructor(onFrame: (frame: Frame) => void, allocate: (sizeBytes: number) => Buffer = Buffer.allocUnsafe) {
    const begin = (bytes: Buffer, at: number): Frame => {
      const length = bytes.readUInt32BE(at);
      if (length > MAX_FRAME_BODY_BYTES) {
        throw violation(`a frame of ${length} bytes is over the limit of ${MAX_FRAME_BODY_BYTES}`);
      }
      return {
        type: bytes.readUInt16BE(at + 4),
        flags: bytes.readUInt16BE(at + 6),
        requestId: bytes.readUInt32BE(at + 8),
        body: allocate(length),
      };
    };
    super({ headerBytes: FRAME_HEADER_BYTES, begin }, onFrame);
  }
}
