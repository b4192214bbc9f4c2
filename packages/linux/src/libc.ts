import { getSystemErrorName } from 'node:util';
import { systemError } from '@tailrace/platform';
import koffi, { type KoffiFunc } from 'koffi';
import pLimit from 'p-limit';

// These values and signatures are the same on x64 and arm64, with glibc and with musl.
const PROT_READ = 1;
const MAP_SHARED = 1;
const MAP_FAILED = -1;
const LOCK_EX = 2;
const LOCK_NB = 4;
const SYNC_FILE_RANGE_WRITE = 2;
const POLLERR = 8;
const POLLHUP = 16;

/** User-space addresses are safe integers, so koffi passes them as numbers. */
type MemoryAddress = number;

interface Libc {
  sendfile: KoffiFunc<(to: number, from: number, position: BigInt64Array, count: number) => number>;
  fallocate: KoffiFunc<(file: number, mode: number, position: number, length: number) => number>;
  syncFileRange: KoffiFunc<(file: number, position: number, length: number, flags: number) => number>;
  flock(file: number, operation: number): number;
  mmap(at: 0, length: number, access: number, flags: number, file: number, position: number): MemoryAddress;
  munmap(at: MemoryAddress, length: number): number;
  mincore(at: MemoryAddress, length: number, pages: Uint8Array): number;
  poll(entries: Int32Array, count: number, timeoutMs: number): number;
  pageBytes: number;
}

let bound: Libc | undefined;

/** Bound at first use, so that this module loads on any system. */
function libc(): Libc {
  if (bound) return bound;
  // Symbols are looked up in the running program, whichever C library it was linked with.
  const program = koffi.load(null);
  bound = {
    sendfile: program.func('long sendfile(int, int, void *, size_t)'),
    fallocate: program.func('int fallocate(int, int, int64_t, int64_t)'),
    syncFileRange: program.func('int sync_file_range(int, int64_t, int64_t, unsigned int)'),
    flock: program.func('int flock(int, int)'),
    mmap: program.func('intptr_t mmap(intptr_t, size_t, int, int, int, int64_t)'),
    munmap: program.func('int munmap(intptr_t, size_t)'),
    mincore: program.func('int mincore(intptr_t, size_t, void *)'),
    poll: program.func('int poll(void *, unsigned long, int)'),
    pageBytes: program.func('int getpagesize()')(),
  };
  return bound;
}

/** An open file. The descriptor is read at the moment of each call. */
export interface OpenFile {
  readonly path: string;
  readonly descriptor: number;
}

/** The code of the call that has just failed, such as `EAGAIN`. */
export function lastErrorCode(): string {
  return getSystemErrorName(-koffi.errno());
}

const sendPosition = new BigInt64Array(1);

/** Returns the number of bytes sent, or -1. */
export function sendfile(socket: number, file: OpenFile, position: number, lengthBytes: number): number {
  sendPosition[0] = BigInt(position);
  return libc().sendfile(socket, file.descriptor, sendPosition, lengthBytes);
}

export function sendfileOnPool(
  to: number,
  file: OpenFile,
  position: number,
  lengthBytes: number,
): Promise<number> {
  // Memory outside the JavaScript heap, which does not move while another thread uses it.
  const at = new BigInt64Array(new ArrayBuffer(8)).fill(BigInt(position));
  return onPool('sendfile', file, (done) =>
    libc().sendfile.async(to, file.descriptor, at, lengthBytes, done),
  );
}

export async function fallocate(file: OpenFile, sizeBytes: number): Promise<void> {
  await onPool('fallocate', file, (done) => libc().fallocate.async(file.descriptor, 0, 0, sizeBytes, done));
}

/** Queues a range's dirty pages for the device. It waits for none of them, and so takes no error from a later sync. */
export async function startWriteback(file: OpenFile, position: number, lengthBytes: number): Promise<void> {
  await onPool('sync_file_range', file, (done) =>
    libc().syncFileRange.async(file.descriptor, position, lengthBytes, SYNC_FILE_RANGE_WRITE, done),
  );
}

/** False when another holder has the lock. */
export function tryFlock({ path, descriptor }: OpenFile): boolean {
  if (libc().flock(descriptor, LOCK_EX | LOCK_NB) === 0) return true;
  const code = lastErrorCode();
  if (code === 'EAGAIN') return false;
  throw systemError(code, 'flock', path);
}

/** Whether the other end of a pipe or a socket has been closed. */
export function isHungUp(descriptor: number): boolean {
  // A `struct pollfd`: the descriptor, then 16 bits of the events asked for and 16 of those that have happened.
  const entry = Int32Array.of(descriptor, 0);
  return libc().poll(entry, 1, 0) === 1 && ((entry[1] as number) & ((POLLERR | POLLHUP) << 16)) !== 0;
}

/** Maps a range that starts on a page, read-only. It may reach past the end of the file. */
export function mmap(file: OpenFile, position: number, lengthBytes: number): MemoryAddress {
  const address = libc().mmap(0, lengthBytes, PROT_READ, MAP_SHARED, file.descriptor, position);
  if (address === MAP_FAILED) throw systemError(lastErrorCode(), 'mmap', file.path);
  return address;
}

export function munmap(address: MemoryAddress, lengthBytes: number): void {
  libc().munmap(address, lengthBytes);
}

/** Whether every page of a range is in the page cache. It touches none of them. */
export function isCached(file: OpenFile, position: number, lengthBytes: number): boolean {
  const { mincore, pageBytes } = libc();
  const start = position - (position % pageBytes);
  const mappedBytes = position + lengthBytes - start;
  const pages = Buffer.allocUnsafe(Math.ceil(mappedBytes / pageBytes));
  const address = mmap(file, start, mappedBytes);
  const answered = mincore(address, mappedBytes, pages) === 0;
  munmap(address, mappedBytes);
  return answered && pages.every((page) => page & 1);
}

/** koffi throws when more than 256 calls are pending. */
const limit = pLimit(128);

async function onPool(
  call: string,
  file: OpenFile,
  start: (done: (error: unknown, result: number) => void) => void,
): Promise<number> {
  const attempt = () =>
    new Promise<number | string>((resolve, reject) => {
      start((error, result) => (error ? reject(error) : resolve(result < 0 ? lastErrorCode() : result)));
    });
  for (;;) {
    const outcome = await limit(attempt);
    if (typeof outcome === 'number') return outcome;
    if (outcome !== 'EINTR') throw systemError(outcome, call, file.path);
  }
}
