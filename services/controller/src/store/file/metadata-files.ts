import { join } from 'node:path';
import { hasCode, TailraceError } from '@tailrace/errors';
import { BLOCK_BYTES, type Disk, type DiskFile, mustSync } from '@tailrace/platform';
import { crc32c } from '@tailrace/records/checksum';
import type { Operation, WriteOptions } from '../metadata-store.js';
import { damaged } from '../store-errors.js';
import { type Head, HeadFile } from './head-file.js';
import { decodeLines, encodeLines, lineBytes } from './log-lines.js';

/** Each log has room for twice the live entries and this much more. */
const RESERVE_BYTES = 256 * 1024;

interface Log {
  readonly path: string;
  readonly file: DiskFile;
}

/**
 * Keys and values in two preallocated logs and a head. Writes are appended to one log; when that is full, the live
 * entries are written over the other. So only growth in the live entries needs free space, and a rewrite is paid for
 * by at least as many bytes of appends.
 */
export class MetadataFiles {
  readonly #folder: string;
  readonly #logs: readonly [Log, Log];
  readonly #headFile: HeadFile;
  readonly #entries = new Map<string, string>();
  #head: Head;
  #liveBytes = 0;
  /** What both logs are known to have in real blocks. */
  #capacityBytes = 0;

  private constructor(folder: string, logs: readonly [Log, Log], headFile: HeadFile, head: Head) {
    this.#folder = folder;
    this.#logs = logs;
    this.#headFile = headFile;
    this.#head = head;
  }

  /** The caller closes the files that `open` gave out, also after a failure. */
  static async recover(
    disk: Disk,
    folder: string,
    open: (path: string) => Promise<DiskFile>,
  ): Promise<MetadataFiles> {
    const openLog = async (name: string) => ({
      path: join(folder, name),
      file: await open(join(folder, name)),
    });
    const logs = [await openLog('metadata-0.log'), await openLog('metadata-1.log')] as const;
    const headPath = join(folder, 'metadata.head');
    if ((await disk.sizeOf(headPath)) === undefined) {
      for (const { file } of logs) if ((await file.size()) > 0) throw damaged(headPath, 'is missing');
      await HeadFile.create(disk, headPath);
    }
    await mustSync(folder, disk.syncFolder(folder));

    const headFile = new HeadFile(headPath, await open(headPath));
    const files = new MetadataFiles(folder, logs, headFile, await headFile.recover());
    await files.#replay();
    return files;
  }

  get entries(): ReadonlyMap<string, string> {
    return this.#entries;
  }

  /** After any failure but `DISK_FULL`, this object must not be used again. */
  async write(operations: readonly Operation[], { essential }: WriteOptions): Promise<void> {
    const liveBytes = operations.reduce(
      (sum, operation) => sum + this.#growthBytes(operation),
      this.#liveBytes,
    );
    const hasReserve = await this.#growTo(2 * liveBytes + RESERVE_BYTES);
    if (!hasReserve && !(essential && liveBytes <= this.#capacityBytes)) {
      throw new TailraceError(
        'DISK_FULL',
        `The disk that holds the cluster's metadata (${this.#folder}) is full. Free some space, or delete a topic.`,
      );
    }

    for (const operation of operations) this.#apply(operation);
    const appended = encodeLines(operations);
    if (this.#head.lengthBytes + appended.length <= this.#capacityBytes)
      return this.#commit(this.#head, appended);
    const everything = encodeLines(Array.from(this.#entries, ([key, value]) => ({ key, value })));
    return this.#commit({ log: this.#head.log === 0 ? 1 : 0, checksum: 0, lengthBytes: 0 }, everything);
  }

  async #replay(): Promise<void> {
    const { path, file } = this.#logs[this.#head.log];
    const { lengthBytes } = this.#head;
    if (!(lengthBytes >= 0 && lengthBytes <= (await file.size())))
      throw damaged(path, 'is missing or cut short');
    const committed = Buffer.alloc(lengthBytes);
    await file.read(committed, 0);
    if (crc32c(committed) !== this.#head.checksum) throw damaged(path, 'does not match its checksum');
    for (const operation of decodeLines(committed)) this.#apply(operation);
  }

  async #commit(after: Head, bytes: Buffer): Promise<void> {
    const { path, file } = this.#logs[after.log];
    await file.write([bytes], after.lengthBytes);
    await mustSync(path, file.sync());
    this.#head = {
      log: after.log,
      checksum: crc32c(bytes, after.checksum),
      lengthBytes: after.lengthBytes + bytes.length,
    };
    await this.#headFile.write(this.#head);
  }

  /** False when the disk is full. */
  async #growTo(neededBytes: number): Promise<boolean> {
    if (neededBytes <= this.#capacityBytes) return true;
    const targetBytes = Math.ceil(neededBytes / RESERVE_BYTES) * RESERVE_BYTES;
    const files = this.#logs.map((log) => log.file);
    const grown = await allocateAll(files, targetBytes);
    for (const { path, file } of this.#logs) await mustSync(path, file.sync());
    const sizes = await Promise.all(files.map((file) => file.size()));
    // A crash while growing can leave a part of a block.
    this.#capacityBytes = Math.floor(Math.min(...sizes) / BLOCK_BYTES) * BLOCK_BYTES;
    return grown;
  }

  #growthBytes({ key, value }: Operation): number {
    const old = this.#entries.get(key);
    return (value === undefined ? 0 : lineBytes(key, value)) - (old === undefined ? 0 : lineBytes(key, old));
  }

  #apply(operation: Operation): void {
    this.#liveBytes += this.#growthBytes(operation);
    if (operation.value === undefined) this.#entries.delete(operation.key);
    else this.#entries.set(operation.key, operation.value);
  }
}

/** Grows every file or, on a full disk, none: a broker that shares the disk needs the last of its free space. */
async function allocateAll(files: readonly DiskFile[], targetBytes: number): Promise<boolean> {
  const sized = await Promise.all(files.map(async (file) => ({ file, sizeBytes: await file.size() })));
  const short = sized.filter(({ sizeBytes }) => sizeBytes < targetBytes);
  try {
    for (const { file } of short) await file.allocate(targetBytes);
    return true;
  } catch (error) {
    if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
    for (const { file, sizeBytes } of short) await file.truncate(sizeBytes);
    return false;
  }
}
