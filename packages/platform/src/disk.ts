/** The unit of alignment for `write-through` files. */
export const BLOCK_BYTES = 4096;

/**
 * - `read`: the file must exist.
 * - `write`: reads and writes; creates the file if it is missing and never empties it.
 * - `write-through`: the file must exist, and a write is durable when it resolves. Positions and lengths are
 *   multiples of `BLOCK_BYTES` and buffers come from `allocateAligned`, so that the page cache can be bypassed.
 */
export type OpenMode = 'read' | 'write' | 'write-through';

/** Failures carry the system's code (`ENOENT`, `ENOSPC`, `EIO`, …) in `code`. */
export interface Disk {
  open(path: string, mode: OpenMode): Promise<DiskFile>;
  /** The names in a folder, sorted. */
  list(folder: string): Promise<string[]>;
  /** Undefined when the path does not exist. A folder has some size. */
  sizeOf(path: string): Promise<number | undefined>;
  /** Makes missing parents too. A folder that exists is left as it is. */
  makeFolder(path: string): Promise<void>;
  /** Removes a file, or a folder with all that it holds. A missing path is no error. */
  remove(path: string): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  /** Makes the creations, renames and removals directly inside a folder durable. */
  syncFolder(path: string): Promise<void>;
  /** Room on the file system that holds `path`. */
  space(path: string): Promise<DiskSpace>;
  /** Locks a folder until release or the end of the process. Fails with `DATA_DIRECTORY_IN_USE`. */
  lock(folder: string): Promise<FolderLock>;
  /** Memory with any content that starts on a multiple of `BLOCK_BYTES`, where that matters. */
  allocateAligned(sizeBytes: number): Buffer;
}

export interface DiskSpace {
  readonly availableBytes: number;
  readonly totalBytes: number;
}

export interface FolderLock {
  release(): Promise<void>;
}

/** The owner closes a file only when no call on it and no send from it is pending. */
export interface DiskFile {
  /** The path that it was opened by. */
  readonly path: string;
  /** Fills `target` unless the file ends first, and returns the number of bytes read. */
  read(target: Buffer, position: number): Promise<number>;
  /** Writes every byte or fails; after a failure any prefix may have been written. */
  write(sources: readonly Buffer[], position: number): Promise<void>;
  /** Makes the content and size durable. A failed sync must never be retried: the data may be gone. */
  sync(): Promise<void>;
  /** A hint to start writing a range out now, so that a later `sync` does not flood the device. It promises nothing. */
  startWriteback(position: number, lengthBytes: number): Promise<void>;
  size(): Promise<number>;
  truncate(sizeBytes: number): Promise<void>;
  /** Grows the file to `sizeBytes` with zeros, in real blocks, so that overwriting needs no free space. */
  allocate(sizeBytes: number): Promise<void>;
  /** Loads a range into the page cache, so that sending or viewing it does not block the event loop. */
  warm(position: number, lengthBytes: number): Promise<void>;
  /**
   * Synchronous read access to the first `capacityBytes`, by a memory map where there is one. It shows later
   * writes and ends when the file closes. Only bytes that exist may be read, and the file must not shrink.
   */
  view(capacityBytes: number): FileView;
  close(): Promise<void>;
}

/** Values are little-endian. */
export interface FileView {
  uint32(position: number): number;
  float64(position: number): number;
}
