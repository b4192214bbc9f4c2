import { FRAME_HEADER_BYTES, type Frame, MAX_FRAME_BODY_BYTES, violation } from './frame.js';

/** The reading half of a socket's receiver. `received` throws on bytes that break the protocol. */
export interface ByteSink {
  space(): Buffer;
  received(count: number): void;
}

export const SCRATCH_BYTES = 32 * 1024;
const NOTHING: Buffer = Buffer.alloc(0);

/** How a protocol marks off its messages: a header of fixed size, then a body. */
export interface Framing<Message> {
  readonly headerBytes: number;
  /**
   * The message whose header is at `at`, with room for its body. Undefined stops the decoder until `resume`. Throws if
   * the header is not acceptable.
   */
  begin(bytes: Buffer, at: number): Message | undefined;
}

/** Gives memory for one read. Nothing stays in it afterwards, so all of a thread's decoders can share it. */
export type Scratch = () => Buffer;

/**
 * Cuts a byte stream into messages. Each body has memory of its own, which the handler then owns.
 * Small messages are read many at a time and copied; the bulk of a large one is read straight into its body.
 */
export class MessageDecoder<Message extends { readonly body: Buffer }> implements ByteSink {
  readonly #framing: Framing<Message>;
  readonly #onMessage: (message: Message) => void;
  readonly #scratch: Scratch;
  /** The scratch memory that `space` last gave. Undefined if it gave a body. */
  #offered: Buffer | undefined;
  /** Read and not yet decoded: part of a header, or all from the header at which the decoder stopped. */
  #rest = NOTHING;
  #isStopped = false;
  #unfinished: Message | undefined;
  #bodyBytes = 0;

  constructor(framing: Framing<Message>, onMessage: (message: Message) => void, scratch = ownScratch()) {
    this.#framing = framing;
    this.#onMessage = onMessage;
    this.#scratch = scratch;
  }

  space(): Buffer {
    if (this.#unfinished) {
      this.#offered = undefined;
      return this.#unfinished.body.subarray(this.#bodyBytes);
    }
    this.#offered = this.#scratch();
    return this.#offered;
  }

  received(count: number): void {
    const offered = this.#offered;
    if (!offered) this.#fill(count);
    else if (this.#rest.length === 0) this.#decode(offered, count);
    else this.#decode(Buffer.concat([this.#rest, offered.subarray(0, count)]), this.#rest.length + count);
  }

  /** Offers the header at which it stopped to `begin` again. */
  resume(): void {
    this.#isStopped = false;
    this.#decode(this.#rest, this.#rest.length);
  }

  #decode(bytes: Buffer, end: number): void {
    const { headerBytes } = this.#framing;
    let at = 0;
    while (!this.#isStopped && (this.#unfinished ? at < end : end - at >= headerBytes)) {
      if (!this.#unfinished) {
        this.#unfinished = this.#framing.begin(bytes, at);
        this.#isStopped = !this.#unfinished;
        if (!this.#unfinished) break;
        at += headerBytes;
      }
      const count = bytes.copy(this.#unfinished.body, this.#bodyBytes, at, end);
      at += count;
      this.#fill(count);
    }
    this.#rest = at === end ? NOTHING : Buffer.from(bytes.subarray(at, end));
  }

  #fill(count: number): void {
    const message = this.#unfinished as Message;
    this.#bodyBytes += count;
    if (this.#bodyBytes < message.body.length) return;
    this.#unfinished = undefined;
    this.#bodyBytes = 0;
    this.#onMessage(message);
  }
}

function ownScratch(): Scratch {
  const bytes = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  return () => bytes;
}

export class FrameDecoder extends MessageDecoder<Frame> {
  /** `allocate` can stop the decoder, as `Framing.begin` does. */
  constructor(
    onFrame: (frame: Frame) => void,
    allocate: (sizeBytes: number, type: number) => Buffer | undefined = Buffer.allocUnsafe,
    scratch?: Scratch,
  ) {
    const begin = (bytes: Buffer, at: number): Frame | undefined => {
      const length = bytes.readUInt32BE(at);
      if (length > MAX_FRAME_BODY_BYTES) {
        throw violation(`a frame of ${length} bytes is over the limit of ${MAX_FRAME_BODY_BYTES}`);
      }
      const type = bytes.readUInt16BE(at + 4);
      const body = allocate(length, type);
      return body && { type, flags: bytes.readUInt16BE(at + 6), requestId: bytes.readUInt32BE(at + 8), body };
    };
    super({ headerBytes: FRAME_HEADER_BYTES, begin }, onFrame, scratch);
  }
}
