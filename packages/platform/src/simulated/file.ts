import { crc32c } from '@tailrace/records/checksum';
import { BLOCK_BYTES, type DiskFile, type FileView, type OpenMode } from '../disk.js';
import { systemError } from '../failures.js';
import type { DiskCall, Drive, Effect } from './drive.js';
import type { EventLoop } from './event-loop.js';
import { type Inode, SECTOR_BYTES } from './inode.js';

const alignedMemory = new WeakSet<ArrayBufferLike>();

export function allocateAligned(sizeBytes: number): Buffer {
  // Not zeros, which code might come to rely on.
  const memory = Buffer.allocUnsafeSlow(sizeBytes).fill(0xa5);
  alignedMemory.add(memory.buffer);
  return memory;
}

/** Buffers are read and filled only as a call ends, so that reusing one too early shows as damage. */
export class SimulatedFile implements DiskFile {
  readonly path: string;
  readonly inode: Inode;
  readonly #drive: Drive;
  readonly #loop: EventLoop;
  readonly #mode: OpenMode;
  readonly #withdrawOnKill: () => void;
  #pendingCalls = 0;
  #views = 0;
  #closed = false;

  constructor(drive: Drive, loop: EventLoop, path: string, mode: OpenMode) {
    this.path = path;
    this.inode = drive.tree.file(path);
    this.#drive = drive;
    this.#loop = loop;
    this.#mode = mode;
    drive.handles.add(this);
    this.#withdrawOnKill = loop.onKill(() => this.#release());
  }

  async read(target: Buffer, position: number): Promise<number> {
    this.#checkAccess([target], position);
    return this.#call('read', { complete: () => this.inode.cached.read(target, position) });
  }

  async write(sources: readonly Buffer[], position: number): Promise<void> {
    this.#checkAccess(sources, position);
    const { random } = this.#drive;
    const buffers = [...sources];
    const lengthBytes = buffers.reduce((total, buffer) => total + buffer.length, 0);
    const store = (count: number, kind: 'write' | 'write-through') =>
      this.#store(Buffer.concat(buffers, count), position, kind);
    const storePart = () => {
      const cut = position + random.below(lengthBytes);
      const partBytes = Math.max(cut - (cut % SECTOR_BYTES) - position, 0);
      store(random.pick([0, partBytes, lengthBytes]), 'write');
    };
    return this.#change('write', {
      complete: () => store(lengthBytes, this.#mode === 'write-through' ? 'write-through' : 'write'),
      fail: storePart,
      interrupt: storePart,
    });
  }

  sync(): Promise<void> {
    const { changeCount } = this.inode;
    return this.#call('sync', {
      complete: () => this.inode.sync(changeCount),
      fail: () => this.inode.failSync(),
    });
  }

  size(): Promise<number> {
    return this.#call('size', { complete: () => this.inode.cached.sizeBytes });
  }

  truncate(sizeBytes: number): Promise<void> {
    const { inode } = this;
    return this.#change('truncate', {
      complete: () => {
        this.#forbid(inode.openViews > 0 && sizeBytes < inode.cached.sizeBytes, 'shrank while it had a view');
        inode.resize('truncate', sizeBytes);
      },
    });
  }

  allocate(sizeBytes: number): Promise<void> {
    return this.#change('allocate', {
      complete: () => this.#withinCapacity(0, sizeBytes, (end) => this.inode.resize('allocate', end)),
    });
  }

  startWriteback(): Promise<void> {
    return this.#call('startWriteback', { complete() {} });
  }

  warm(): Promise<void> {
    return this.#call('warm', { complete() {} });
  }

  view(capacityBytes: number): FileView {
    this.#forbid(this.#closed, 'was viewed after it was closed');
    if (!this.#loop.killed) {
      this.#views++;
      this.inode.openViews++;
    }
    const value = Buffer.alloc(8);
    const load = (position: number, sizeBytes: number) => {
      const end = position + sizeBytes;
      this.#forbid(this.#closed, 'had its view read after it was closed');
      this.#forbid(!(position >= 0 && end <= capacityBytes), 'had its view read outside its capacity');
      this.#forbid(end > this.inode.cached.sizeBytes, 'had its view read past its end');
      this.inode.cached.read(value, position);
      return value;
    };
    return {
      uint32: (position) => load(position, 4).readUInt32LE(),
      float64: (position) => load(position, 8).readDoubleLE(),
    };
  }

  async close(): Promise<void> {
    this.#forbid(this.#pendingCalls > 0, 'was closed while a call on it was pending');
    this.#forbid(this.#closed, 'was closed twice');
    this.#closed = true;
    this.#withdrawOnKill();
    this.#release();
    return this.#drive.call(this.#loop, 'close', this.path, { complete() {} });
  }

  #release(): void {
    this.#drive.handles.delete(this);
    this.inode.openViews -= this.#views;
    this.#views = 0;
  }

  async #call<T>(operation: DiskCall['operation'], effect: Effect<T>): Promise<T> {
    this.#forbid(this.#closed, `had ${operation} called after it was closed`);
    this.#pendingCalls++;
    try {
      return await this.#drive.call(this.#loop, operation, this.path, effect);
    } finally {
      this.#pendingCalls--;
    }
  }

  async #change(operation: DiskCall['operation'], effect: Effect<void>): Promise<void> {
    this.#forbid(this.#mode === 'read', `had ${operation} called though it is open for reading`);
    return this.#call(operation, effect);
  }

  #store(bytes: Buffer, position: number, kind: 'write' | 'write-through'): void {
    if (bytes.length === 0) return;
    this.#drive.trace(`stores ${bytes.length} bytes at ${position}, CRC ${crc32c(bytes)}`);
    this.#withinCapacity(position, position + bytes.length, (end) =>
      this.inode.write(bytes.subarray(0, end - position), position, kind),
    );
  }

  /** Fills as much of a range as there is room for, and then fails if that was not all of it. */
  #withinCapacity(start: number, end: number, fillUpTo: (end: number) => void): void {
    const { cached } = this.inode;
    // Counting the free space visits every file, and most writes need no new block.
    const reached =
      cached.reach(start, end, 0) === end ? end : cached.reach(start, end, this.#drive.freeBytes);
    if (reached > start) fillUpTo(reached);
    if (reached < end) throw systemError('ENOSPC', 'write', this.path);
  }

  #checkAccess(buffers: readonly Buffer[], position: number): void {
    this.#forbid(!Number.isSafeInteger(position) || position < 0, `was given the position ${position}`);
    if (this.#mode !== 'write-through') return;
    const aligned = ({ buffer, byteOffset, length }: Buffer) =>
      alignedMemory.has(buffer) && byteOffset % BLOCK_BYTES === 0 && length % BLOCK_BYTES === 0;
    this.#forbid(
      position % BLOCK_BYTES !== 0 || !buffers.every(aligned),
      'is write-through and was given a position, length or buffer that is not aligned',
    );
  }

  /** A killed process runs on to the end of its turn, but what it does there never happened. */
  #forbid(happened: boolean, problem: string): void {
    if (happened && !this.#loop.killed) this.#drive.scheduler.misuse(`${this.path} ${problem}`);
  }
}
