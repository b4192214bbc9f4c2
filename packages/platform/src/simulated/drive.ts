import { dirname, posix } from 'node:path';
import type { Disk, DiskFile } from '../disk.js';
import { systemError } from '../failures.js';
import { type EventLoop, never } from './event-loop.js';
import { Folder, FolderTree } from './folder-tree.js';
import type { Inode } from './inode.js';
import type { SeededRandom } from './random.js';
import type { Scheduler } from './scheduler.js';

export interface DiskCall {
  /** Counts the calls on a drive from 1, across restarts. */
  readonly number: number;
  readonly operation: Exclude<keyof Disk | keyof DiskFile, 'path' | 'view' | 'allocateAligned'>;
  readonly path: string;
}

/** What a call does to the drive. It all happens at the end of the call's latency. */
export interface Effect<T> {
  complete(): T;
  /** Instead, when the call is made to fail. By default nothing happens. */
  fail?(): void;
  /** Instead, when the process dies first. By default the call completes or not, by chance. */
  interrupt?(): void;
}

interface Trap {
  matches(call: DiskCall): boolean;
  /** Returns the code that the call fails with, if it does. */
  spring(): string | undefined;
}

/** The controls and gauges of a machine's disk. None of them takes time or counts as a call. */
export interface DriveControls {
  /** Writes that need new blocks past this fail with `ENOSPC`. */
  capacityBytes: number;
  /** Each call takes around this long. */
  latencyMs: number;
  readonly usedBytes: number;
  readonly callCount: number;
  readonly openFiles: number;
  readonly openViews: number;
  /** Runs `action` once, as the first matching call begins. Killing the process there leaves that call in flight. */
  when(matches: (call: DiskCall) => boolean, action: () => void): void;
  /** Fails the first matching call, by default with `EIO`. */
  fail(matches: (call: DiskCall) => boolean, code?: string): void;
  /** The paths of all files under a folder, sorted. */
  listFiles(folder: string): string[];
  readFile(path: string): Buffer;
  /** The changes below are durable at once, together with earlier ones to the same file or folder. */
  flipByte(path: string, position: number): void;
  truncate(path: string, sizeBytes: number): void;
  remove(path: string): void;
}

/** A machine's disk and page cache, which outlive its processes. */
export class Drive implements DriveControls {
  capacityBytes = 2 ** 40;
  latencyMs = 0.3;
  callCount = 0;
  readonly tree = new FolderTree();
  readonly locked = new Set<Folder>();
  /** An open file takes room even after its name is removed. */
  readonly handles = new Set<{ readonly inode: Inode }>();
  readonly scheduler: Scheduler;
  readonly random: SeededRandom;
  readonly #host: string;
  readonly #traps = new Set<Trap>();

  constructor(host: string, scheduler: Scheduler, random: SeededRandom) {
    this.#host = host;
    this.scheduler = scheduler;
    this.random = random;
  }

  get usedBytes(): number {
    let total = 0;
    for (const inode of new Set([...this.tree.files(), ...this.#openInodes()]))
      total += inode.cached.allocatedBytes;
    return total;
  }

  get freeBytes(): number {
    return Math.max(this.capacityBytes - this.usedBytes, 0);
  }

  get openFiles(): number {
    return this.handles.size;
  }

  get openViews(): number {
    return [...this.#openInodes()].reduce((total, inode) => total + inode.openViews, 0);
  }

  when(matches: (call: DiskCall) => boolean, action: () => void): void {
    this.#traps.add({ matches, spring: () => void action() });
  }

  fail(matches: (call: DiskCall) => boolean, code = 'EIO'): void {
    this.#traps.add({ matches, spring: () => code });
  }

  listFiles(folder: string): string[] {
    return [...this.tree.folder(folder).cached]
      .flatMap(([name, entry]) => {
        const path = posix.join(folder, name);
        return entry instanceof Folder ? this.listFiles(path) : path;
      })
      .sort();
  }

  readFile(path: string): Buffer {
    const { cached } = this.tree.file(path);
    const content = Buffer.alloc(cached.sizeBytes);
    cached.read(content, 0);
    return content;
  }

  flipByte(path: string, position: number): void {
    const inode = this.tree.file(path);
    const byte = Buffer.alloc(1);
    if (inode.cached.read(byte, position) === 0) throw new RangeError(`${path} has no byte ${position}.`);
    inode.write(Buffer.of(~byte.readUInt8()), position, 'write');
    inode.sync(inode.changeCount);
  }

  truncate(path: string, sizeBytes: number): void {
    const inode = this.tree.file(path);
    inode.resize('truncate', sizeBytes);
    inode.sync(inode.changeCount);
  }

  remove(path: string): void {
    if (!this.tree.find(path)) throw systemError('ENOENT', 'remove', path);
    this.tree.remove(path);
    this.tree.sync(this.tree.folder(dirname(path)), this.tree.changeCount);
  }

  /** Carries out one call of a process. */
  call<T>(loop: EventLoop, operation: DiskCall['operation'], path: string, effect: Effect<T>): Promise<T> {
    if (loop.killed) return never();
    return new Promise((resolve, reject) => {
      let failure: string | undefined;
      const finish = () => {
        if (failure === undefined) return effect.complete();
        effect.fail?.();
        throw systemError(failure, operation, path);
      };
      const timer = this.scheduler.after(this.random.latencyMs(this.latencyMs), () => {
        withdraw();
        this.trace(`${operation} ${path}`);
        const outcome = attempt(finish);
        loop.enter(() => ('value' in outcome ? resolve(outcome.value) : reject(outcome.error)));
      });
      const withdraw = loop.onKill(() => {
        timer.cancel();
        if (effect.interrupt) attempt(effect.interrupt);
        else if (this.random.chance(0.5)) attempt(finish);
      });
      failure = this.#springTraps({ number: ++this.callCount, operation, path });
    });
  }

  trace(text: string): void {
    this.scheduler.trace(`${this.#host} ${text}`);
  }

  #springTraps(call: DiskCall): string | undefined {
    let failure: string | undefined;
    for (const trap of [...this.#traps]) {
      if (!trap.matches(call)) continue;
      this.#traps.delete(trap);
      failure = trap.spring() ?? failure;
    }
    return failure;
  }

  #openInodes(): Set<Inode> {
    return new Set([...this.handles].map(({ inode }) => inode));
  }
}

function attempt<T>(action: () => T): { value: T } | { error: unknown } {
  try {
    return { value: action() };
  } catch (error) {
    return { error };
  }
}
