import { TailraceError } from '@tailrace/errors';
import { type Deferred, type DiskFile, deferred, mustSync } from '@tailrace/platform';
import pLimit, { type LimitFunction } from 'p-limit';
import type { StorageContext } from './context.js';

const WRITEBACK_BYTES = 256 * 1024;

/**
 * Bounds a shard's open files, closing the one idle for longest. It also bounds their calls, in lanes, so that slow
 * syncs hold up neither reads, writes nor commits, and the thread pool always has a thread for the journal.
 */
export class FileCache {
  readonly context: StorageContext;
  readonly reads: LimitFunction;
  readonly writes: LimitFunction;
  readonly syncs: LimitFunction;
  /** For the syncs that a commit waits on. */
  readonly commitSyncs: LimitFunction;
  /** Writes and syncs that have ended, to tell a slow disk from a hung one. */
  finishedCount = 0;
  readonly #idle = new Set<CachedFile>();
  /** Files that are open or opening. */
  #openCount = 0;
  #closingCount = 0;
  #closed: Deferred<void> | undefined;

  constructor(context: StorageContext) {
    this.context = context;
    this.reads = pLimit(context.limits.diskConcurrency);
    this.writes = pLimit(context.limits.diskConcurrency);
    this.syncs = pLimit(context.limits.diskConcurrency);
    this.commitSyncs = pLimit(context.limits.commitConcurrency);
  }

  /** Resolves when every file has been released and closed. */
  close(): Promise<void> {
    this.#closed ??= deferred();
    this.#evict();
    return this.#closed.promise;
  }

  async open(path: string): Promise<DiskFile> {
    if (this.#closed) throw new TailraceError('UNAVAILABLE', 'The broker is stopping.');
    this.#openCount++;
    this.#evict();
    try {
      return await this.context.disk.open(path, 'write');
    } catch (error) {
      this.#openCount--;
      this.#evict();
      throw error;
    }
  }

  markBusy(file: CachedFile): void {
    this.#idle.delete(file);
  }

  markIdle(file: CachedFile): void {
    this.#idle.add(file);
    this.#evict();
  }

  discard(file: CachedFile): void {
    this.#idle.delete(file);
    const open = file.detach();
    if (!open) return;
    this.#openCount--;
    this.#closingCount++;
    open
      .close()
      .catch(this.context.fail)
      .finally(() => {
        this.#closingCount--;
        this.#evict();
      });
  }

  #evict(): void {
    const limit = this.#closed ? 0 : this.context.limits.openFiles;
    if (this.#openCount > limit) {
      for (const file of this.#idle) {
        this.discard(file);
        if (this.#openCount <= limit) break;
      }
    }
    if (this.#openCount + this.#closingCount === 0) this.#closed?.resolve();
  }
}

/** A file that is opened on demand and never closed while in use, so its descriptor cannot be reused under a call. */
export class CachedFile {
  readonly path: string;
  readonly #cache: FileCache;
  #opening: Promise<DiskFile> | undefined;
  #open: DiskFile | undefined;
  #users = 0;
  #removed = false;
  #lastSync: Promise<void> | undefined;

  constructor(cache: FileCache, path: string) {
    this.#cache = cache;
    this.path = path;
  }

  get isRemoved(): boolean {
    return this.#removed;
  }

  /** Undefined for a file that does not exist, which opening it would create. */
  sizeOnDisk(): Promise<number | undefined> {
    return this.#cache.context.disk.sizeOf(this.path);
  }

  /** Each call that resolves is paired with one `release`. */
  async acquire(): Promise<DiskFile> {
    if (this.#removed) throw new TailraceError('OFFSET_LOST', `${this.path} has been removed.`);
    this.#users++;
    this.#cache.markBusy(this);
    if (this.#open) return this.#open;
    this.#opening ??= this.#cache.open(this.path).finally(() => {
      this.#opening = undefined;
    });
    try {
      this.#open = await this.#opening;
      return this.#open;
    } catch (error) {
      this.#users--;
      throw error;
    }
  }

  release(): void {
    if (--this.#users > 0) return;
    if (this.#removed) this.#cache.discard(this);
    else this.#cache.markIdle(this);
  }

  /** Hands the open file, if any, to the cache to close. */
  detach(): DiskFile | undefined {
    const open = this.#open;
    this.#open = undefined;
    return open;
  }

  reading<T>(use: (file: DiskFile) => Promise<T>): Promise<T> {
    return this.#cache.reads(() => this.#use(use));
  }

  async write(sources: readonly Buffer[], position: number): Promise<void> {
    const endBytes = sources.reduce((total, bytes) => total + bytes.length, position);
    const wholeBytes = endBytes - (endBytes % WRITEBACK_BYTES);
    const fromBytes = position - (position % WRITEBACK_BYTES);
    await this.#cache.writes(() =>
      this.#use(async (file) => {
        await file.write(sources, position);
        // Left to a checkpoint, all of this would reach the device at once, and commits would queue behind it.
        if (wholeBytes > fromBytes) await file.startWriteback(fromBytes, wholeBytes - fromBytes);
      }),
    );
    this.#cache.finishedCount++;
  }

  truncate(sizeBytes: number): Promise<void> {
    return this.#cache.writes(() => this.#use((file) => file.truncate(sizeBytes)));
  }

  /** Does nothing once the file has been removed. */
  sync(lane = this.#cache.syncs): Promise<void> {
    return lane(async () => {
      if (!this.#removed) await this.#use((file) => this.#syncInTurn(file));
      this.#cache.finishedCount++;
    });
  }

  /** Refuses further calls, and closes the file once it is idle. A send that is under way finishes from the open file. */
  async retire(): Promise<void> {
    this.#removed = true;
    // An open that is under way would create the file again.
    await Promise.allSettled([this.#opening]);
    if (this.#users === 0) this.#cache.discard(this);
  }

  async remove(): Promise<void> {
    await this.retire();
    await this.#cache.syncs(() => this.#cache.context.disk.remove(this.path));
  }

  /** The system reports lost writes to one sync only, so no sync runs beside another, and all fail after one has. */
  #syncInTurn(file: DiskFile): Promise<void> {
    const sync = () => mustSync(this.path, file.sync());
    this.#lastSync = this.#lastSync?.then(sync) ?? sync();
    return this.#lastSync;
  }

  async #use<T>(use: (file: DiskFile) => Promise<T>): Promise<T> {
    const file = await this.acquire();
    try {
      return await use(file);
    } finally {
      this.release();
    }
  }
}
