import fs from 'node:fs';
import { promisify } from 'node:util';
import { invariant } from '@tailrace/errors';
import type { DiskFile, FileView } from '../disk.js';

// Plain descriptors cost less per call than the `FileHandle` of `node:fs/promises`.
const read = promisify(fs.read);
const writev = promisify(fs.writev);
const fdatasync = promisify(fs.fdatasync);
const fstat = promisify(fs.fstat);
const ftruncate = promisify(fs.ftruncate);
const close = promisify(fs.close);

/** The most memory that filling or warming a file takes. */
const STEP_BYTES = 1024 * 1024;
/** Node takes the length of a read as a signed 32-bit number. */
const MAX_READ_BYTES = 2 ** 30;

export class NodeFile implements DiskFile {
  readonly path: string;
  #descriptor: number | undefined;

  constructor(path: string, descriptor: number) {
    this.path = path;
    this.#descriptor = descriptor;
  }

  /** Asked for at each system call, since after `close` the number may belong to another file. */
  get descriptor(): number {
    invariant(this.#descriptor !== undefined, 'a file is not used after it is closed');
    return this.#descriptor;
  }

  async read(target: Buffer, position: number): Promise<number> {
    let filled = 0;
    while (filled < target.length) {
      const length = Math.min(target.length - filled, MAX_READ_BYTES);
      const { bytesRead } = await read(this.descriptor, target, filled, length, position + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return filled;
  }

  async write(sources: readonly Buffer[], position: number): Promise<void> {
    // libuv splits a list longer than IOV_MAX. It reports an error after some progress as a short write, and
    // writing the rest brings that error out.
    let at = position;
    for (let rest = skipBytes(sources, 0); rest.length > 0; ) {
      const { bytesWritten } = await writev(this.descriptor, rest, at);
      at += bytesWritten;
      rest = skipBytes(rest, bytesWritten);
    }
  }

  async sync(): Promise<void> {
    await fdatasync(this.descriptor);
  }

  async size(): Promise<number> {
    return (await fstat(this.descriptor)).size;
  }

  async truncate(sizeBytes: number): Promise<void> {
    await ftruncate(this.descriptor, sizeBytes);
  }

  allocate(sizeBytes: number): Promise<void> {
    return this.writeZerosUpTo(sizeBytes, Buffer.allocUnsafe);
  }

  /** Node has no call for this. */
  async startWriteback(_position: number, _lengthBytes: number): Promise<void> {}

  async warm(position: number, lengthBytes: number): Promise<void> {
    const discarded = Buffer.allocUnsafe(Math.min(lengthBytes, STEP_BYTES));
    for (let done = 0; done < lengthBytes; done += discarded.length) {
      const piece = discarded.subarray(0, lengthBytes - done);
      if ((await this.read(piece, position + done)) < piece.length) return;
    }
  }

  view(capacityBytes: number): FileView {
    const value = Buffer.alloc(8);
    const load = (position: number, sizeBytes: number) => {
      invariant(position + sizeBytes <= capacityBytes, 'a view is read within its capacity');
      const bytesRead = fs.readSync(this.descriptor, value, 0, sizeBytes, position);
      invariant(bytesRead === sizeBytes, 'a view is read within its file');
      return value;
    };
    return {
      uint32: (position) => load(position, 4).readUInt32LE(),
      float64: (position) => load(position, 8).readDoubleLE(),
    };
  }

  async close(): Promise<void> {
    const { descriptor } = this;
    this.#descriptor = undefined;
    await close(descriptor);
  }

  protected async writeZerosUpTo(sizeBytes: number, allocate: (sizeBytes: number) => Buffer): Promise<void> {
    const start = await this.size();
    if (start >= sizeBytes) return;
    const zeros = allocate(Math.min(sizeBytes - start, STEP_BYTES)).fill(0);
    for (let at = start; at < sizeBytes; at += zeros.length) {
      await this.write([zeros.subarray(0, sizeBytes - at)], at);
    }
  }
}

/** A `write-through` file without O_DSYNC, which Windows lacks and which leaves data in the drive's cache on macOS. */
export class SyncingFile extends NodeFile {
  override async write(sources: readonly Buffer[], position: number): Promise<void> {
    await super.write(sources, position);
    await this.sync();
  }
}

/** What follows the first `count` bytes, without empty buffers. */
function skipBytes(buffers: readonly Buffer[], count: number): Buffer[] {
  const rest: Buffer[] = [];
  let toSkip = count;
  for (const buffer of buffers) {
    if (toSkip < buffer.length) rest.push(toSkip === 0 ? buffer : buffer.subarray(toSkip));
    toSkip = Math.max(toSkip - buffer.length, 0);
  }
  return rest;
}
