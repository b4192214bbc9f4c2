import { unreadableRange } from './failures.js';
import type { FileRange, SendPart } from './network.js';
import { Queue } from './queue.js';

/** A connection as its outbox sees it. One call is pending at a time, and each settles when it is destroyed. */
export interface Wire {
  readonly destroyed: boolean;
  /** In place of `MAX_WRITE_BYTES`. */
  readonly maxWriteBytes?: number;
  /** Resolves when the buffers are no longer needed. A failure destroys the wire instead of rejecting. */
  write(buffers: Buffer[]): Promise<void>;
  /** Rejects only when the file cannot be read. */
  writeRange(range: FileRange): Promise<void>;
  destroy(error: Error): void;
}

/** Bounds one vectored write, so that the first of many waiting sends gets its memory back early. */
const MAX_WRITE_BYTES = 1024 * 1024;
const COPY_BYTES = 256 * 1024;

/** Puts a socket's sends on its wire in order. The senders bound it, by waiting for their `done`. */
export class Outbox {
  readonly #wire: Wire;
  readonly #schedule: (start: () => void) => void;
  readonly #queue = new Queue<SendPart | (() => void)>();
  #busy = false;

  /** Sends made before `schedule` calls back share one write. */
  constructor(wire: Wire, schedule: (start: () => void) => void) {
    this.#wire = wire;
    this.#schedule = schedule;
  }

  /** `done` is called once these parts and all earlier ones are sent or dropped. */
  add(parts: readonly SendPart[], done: (() => void) | undefined): void {
    for (const part of parts) this.#queue.push(part);
    if (done) this.#queue.push(done);
    if (this.#busy) return;
    this.#busy = true;
    this.#schedule(this.#drain);
  }

  readonly #drain = async (): Promise<void> => {
    const wire = this.#wire;
    for (let next = this.#queue.at(0); next !== undefined; next = this.#queue.at(0)) {
      if (isFileRange(next)) {
        this.#queue.shift();
        if (wire.destroyed) continue;
        const range = next;
        await wire.writeRange(range).catch((cause) => wire.destroy(unreadableRange(range, cause)));
      } else {
        const { buffers, callbacks } = this.#takeBuffers();
        if (buffers.length > 0 && !wire.destroyed) await wire.write(buffers);
        for (const callback of callbacks) callback();
      }
    }
    this.#busy = false;
  };

  #takeBuffers(): { buffers: Buffer[]; callbacks: (() => void)[] } {
    const buffers: Buffer[] = [];
    const callbacks: (() => void)[] = [];
    let sizeBytes = 0;
    for (let next = this.#queue.at(0); next !== undefined && !isFileRange(next); next = this.#queue.at(0)) {
      this.#queue.shift();
      if (typeof next === 'function') {
        callbacks.push(next);
        if (sizeBytes >= (this.#wire.maxWriteBytes ?? MAX_WRITE_BYTES)) break;
      } else if (next.length > 0) {
        buffers.push(next);
        sizeBytes += next.length;
      }
    }
    return { buffers, callbacks };
  }
}

/** The buffer of a copy that has ended. A new one for each range would keep the garbage collector busy. */
let spare: Buffer | undefined;

/** Sends a range through one small buffer, reading no further ahead than the wire accepts. */
export async function copyRange(
  { file, position, lengthBytes }: FileRange,
  wire: Wire,
  read = (target: Buffer, at: number): number | Promise<number> => file.read(target, at),
): Promise<void> {
  const buffer = takeCopyBuffer(lengthBytes);
  for (let sentBytes = 0; sentBytes < lengthBytes && !wire.destroyed; sentBytes += buffer.length) {
    const piece = buffer.subarray(0, lengthBytes - sentBytes);
    if ((await read(piece, position + sentBytes)) < piece.length) throw new Error('the file ends early');
    if (!wire.destroyed) await wire.write([piece]);
  }
  if (buffer.length === COPY_BYTES) spare = buffer;
}

/** A reader that stalls keeps the buffer, so a short range gets one of its own size. */
function takeCopyBuffer(lengthBytes: number): Buffer {
  if (lengthBytes < COPY_BYTES / 2) return Buffer.allocUnsafe(lengthBytes);
  const buffer = spare ?? Buffer.allocUnsafeSlow(COPY_BYTES);
  spare = undefined;
  return buffer;
}

function isFileRange(item: SendPart | (() => void)): item is FileRange {
  return 'file' in item;
}
