import { invariant, messageOf, TailraceError } from '@tailrace/errors';
import { Durations } from '@tailrace/metrics';
import { type Deferred, deferred, Queue } from '@tailrace/platform';
import type { StorageContext } from '../context.js';
import type { Chunk, ChunkPool } from './chunk-pool.js';
import { ENTRY_HEADER_BYTES, type Entry, shortenEntries, writeEntry } from './entries.js';
import {
  COMMIT_HEADER_BYTES,
  FIRST_COMMIT_POSITION,
  type JournalPoint,
  sealCommit,
  wholeBlocks,
} from './format.js';
import type { JournalFiles } from './journal-files.js';

/** The share of the last usable file that is kept for deletions, so that they can be journaled on a full disk. */
const RESERVED_SHARE = 1 / 8;
/** Those who heed the backlog fill a commit this far, which leaves the rest to those who need not. */
const NEARLY_FULL = 29 / 32;
/** The end of a file is passed over if it is under this share of the last commit, since it would cost a sync of its own. */
const WORTHWHILE_REST = 1 / 4;

interface Commit extends JournalPoint {
  readonly chunk: Chunk;
  /** Where the commit starts in its chunk. */
  readonly start: number;
  /** Header and entries, without padding. */
  sizeBytes: number;
  synced: Deferred<void> | undefined;
}

/** An entry's payload in the journal's memory. It may be changed until the current task ends. */
export interface Journaled {
  readonly payload: Buffer;
  readonly chunk: Chunk;
  readonly sequence: number;
}

export interface JournalOwner {
  /** May add entries. A promise holds the commit up, and gives the logs whose batches need only their headers in it. */
  beforeCommit(sequence: number, sizeBytes: number): Promise<ReadonlySet<number>> | undefined;
  afterCommit(sequence: number): void;
}

/**
 * Group commit. One write-and-sync is in flight at a time, and whatever arrives meanwhile is the next. An entry gets
 * its place in a file when it is added, so a commit never waits for room.
 */
export class Journal {
  readonly syncs = new Durations();
  readonly #context: StorageContext;
  readonly #files: JournalFiles;
  readonly #pool: ChunkPool;
  readonly #owner: JournalOwner;
  readonly #id: Buffer;
  /** Not synced yet, oldest first. */
  readonly #commits = new Queue<Commit>();
  /** The newest commit, while entries can still join it. */
  #open: Commit | undefined;
  /** Where the open commit starts, or the next one will. */
  #next: JournalPoint;
  #chunk: Chunk | undefined;
  #chunkUsedBytes = 0;
  #lastCommitBytes = 0;
  #lastCommitMs = 0;
  #fastestCommitMs: number | undefined;
  #busySinceMs: number | undefined;
  #writing: Promise<void> | undefined;
  #stopped: Error | undefined;

  constructor(
    context: StorageContext,
    parts: { files: JournalFiles; pool: ChunkPool; next: JournalPoint },
    owner: JournalOwner,
  ) {
    this.#context = context;
    this.#files = parts.files;
    this.#pool = parts.pool;
    this.#next = parts.next;
    this.#owner = owner;
    this.#id = Buffer.from(parts.files.layout.id, 'hex');
  }

  /** How long the commit in flight has taken so far. */
  get stalledMs(): number {
    return this.#busySinceMs === undefined ? 0 : this.#context.clock.monotonic() - this.#busySinceMs;
  }

  /** About how much longer a new entry waits than it would in the next commit. One that is nearly full counts as full. */
  get backlogMs(): number {
    const isNearlyFull = (this.#open?.sizeBytes ?? 0) >= this.#context.limits.chunkBytes * NEARLY_FULL;
    const extraCommits = this.#commits.length - (isNearlyFull ? 1 : 2);
    return extraCommits > 0 ? extraCommits * Math.max(this.#lastCommitMs, this.stalledMs) : 0;
  }

  /** What a sync costs on this disk however little it writes, as far as is known. */
  get syncMs(): number {
    return this.#fastestCommitMs ?? 0;
  }

  /** The sequence of the first commit that has no entry yet. */
  get nextSequence(): number {
    return this.#next.sequence + (this.#open ? 1 : 0);
  }

  hasRoomForBatch(sizeBytes: number): boolean {
    return this.#pool.hasRoom && this.hasRoomForAddition(sizeBytes);
  }

  /** Entries other than batches hold no memory once synced, so they do not wait for the pool. */
  hasRoomForAddition(sizeBytes: number): boolean {
    return this.#hasRoom(sizeBytes, this.#files.layout.fileBytes * RESERVED_SHARE);
  }

  hasRoomForRemoval(sizeBytes: number): boolean {
    return this.#hasRoom(sizeBytes, 0);
  }

  add(entry: Entry): Journaled {
    if (this.#stopped) throw this.#stopped;
    const entryBytes = ENTRY_HEADER_BYTES + entry.payload.length;
    const commit = this.#commitWithRoomFor(entryBytes);
    const payload = writeEntry(commit.chunk.bytes, commit.start + commit.sizeBytes, entry);
    commit.sizeBytes += entryBytes;
    return { payload, chunk: commit.chunk, sequence: commit.sequence };
  }

  /** Ends the open commit. Every entry added so far lies before the point returned, and every later one after it. */
  cut(): JournalPoint {
    const commit = this.#open;
    if (commit) {
      const sizeBytes = wholeBlocks(commit.sizeBytes);
      this.#open = undefined;
      this.#lastCommitBytes = sizeBytes;
      this.#chunkUsedBytes = commit.start + sizeBytes;
      this.#next = {
        sequence: commit.sequence + 1,
        file: commit.file,
        position: commit.position + sizeBytes,
      };
    }
    return this.#next;
  }

  /** Resolves when every entry added so far is on disk. */
  async synced(): Promise<void> {
    if (this.#stopped) throw this.#stopped;
    const newest = this.#commits.at(this.#commits.length - 1);
    if (!newest) return;
    newest.synced ??= deferred();
    await newest.synced.promise;
  }

  /** Nothing more is written or reported as synced. Resolves when no write is in flight. */
  async stop(reason: Error): Promise<void> {
    this.#stopped ??= reason;
    for (const commit of this.#commits.drain()) commit.synced?.reject(reason);
    await this.#writing;
  }

  #hasRoom(payloadBytes: number, reservedBytes: number): boolean {
    if (this.#files.hasSpare) return true;
    const end = this.#next.position + wholeBlocks(this.#open?.sizeBytes ?? 0);
    const neededBytes = wholeBlocks(COMMIT_HEADER_BYTES + ENTRY_HEADER_BYTES + payloadBytes);
    return end + neededBytes + reservedBytes <= this.#files.layout.fileBytes;
  }

  #commitWithRoomFor(entryBytes: number): Commit {
    const { fileBytes } = this.#files.layout;
    const open = this.#open;
    if (open) {
      const sizeBytes = open.sizeBytes + entryBytes;
      if (open.start + sizeBytes <= open.chunk.bytes.length && open.position + sizeBytes <= fileBytes)
        return open;
    }

    const neededBytes = wholeBlocks(COMMIT_HEADER_BYTES + entryBytes);
    const restBytes = fileBytes - this.cut().position;
    if (
      neededBytes > restBytes ||
      (restBytes < this.#lastCommitBytes * WORTHWHILE_REST && this.#files.hasSpare)
    ) {
      // A batch larger than a whole file makes its file grow.
      this.#next = { ...this.#next, file: this.#files.takeSpare(), position: FIRST_COMMIT_POSITION };
    }
    // A commit cannot leave its chunk, so it starts in one with room for as much as the last one took.
    const expectedBytes = Math.max(neededBytes, this.#lastCommitBytes);
    if (!this.#chunk || this.#chunkUsedBytes + expectedBytes > this.#chunk.bytes.length) {
      this.#chunk?.release();
      this.#chunk = this.#pool.take(neededBytes);
      this.#chunkUsedBytes = 0;
    }
    const { sequence, file, position } = this.#next;
    this.#open = {
      sequence,
      file,
      position,
      chunk: this.#chunk.hold(),
      start: this.#chunkUsedBytes,
      sizeBytes: COMMIT_HEADER_BYTES,
      synced: undefined,
    };
    this.#commits.push(this.#open);
    // Requests that have already arrived on other sockets join the commit before it starts.
    if (this.#commits.length === 1) this.#context.clock.defer(this.#writeOldest);
    return this.#open;
  }

  readonly #writeOldest = (): void => {
    const commit = this.#commits.at(0);
    if (!commit || this.#writing) return;
    this.#busySinceMs = this.#context.clock.monotonic();
    const ahead = this.#owner.beforeCommit(commit.sequence, commit.sizeBytes);
    if (commit === this.#open) this.cut();
    if (this.#chunk && this.#chunk.bytes.length > this.#context.limits.chunkBytes && !this.#open) {
      // An outsize chunk could fill the pool by itself, and then no later commit would come to replace it.
      this.#chunk.release();
      this.#chunk = undefined;
    }
    const bytes = commit.chunk.bytes.subarray(commit.start);
    const writing = ahead
      ? ahead.then((logIds) => this.#writeShortened(commit, bytes, logIds))
      : this.#write(commit, bytes, commit.sizeBytes);
    this.#writing = writing.then(() => this.#written(commit), this.#context.fail);
  };

  async #writeShortened(commit: Commit, bytes: Buffer, logIds: ReadonlySet<number>): Promise<void> {
    if (this.#stopped) return;
    if (logIds.size === 0) return this.#write(commit, bytes, commit.sizeBytes);
    const whole = bytes.subarray(COMMIT_HEADER_BYTES, commit.sizeBytes);
    const entries = shortenEntries(whole, logIds, wholeBlocks(commit.sizeBytes));
    const sizeBytes = entries.reduce(
      (total, entry) => total + ENTRY_HEADER_BYTES + entry.payload.length,
      COMMIT_HEADER_BYTES,
    );
    // Batches that are all header save nothing.
    if (sizeBytes >= commit.sizeBytes) return this.#write(commit, bytes, commit.sizeBytes);

    const chunk = this.#pool.take(wholeBlocks(sizeBytes));
    let at = COMMIT_HEADER_BYTES;
    for (const entry of entries) at += ENTRY_HEADER_BYTES + writeEntry(chunk.bytes, at, entry).length;
    await this.#write(commit, chunk.bytes, sizeBytes);
    chunk.release();
  }

  /** `bytes` starts with room for the header, and has the entries in place. */
  async #write({ sequence, file, position }: Commit, bytes: Buffer, sizeBytes: number): Promise<void> {
    const blocks = bytes.subarray(0, wholeBlocks(sizeBytes));
    sealCommit(blocks, this.#id, sequence, sizeBytes - COMMIT_HEADER_BYTES);
    try {
      await this.#files.file(file).write([blocks], position);
    } catch (cause) {
      const message = `Syncing ${this.#files.path(file)} failed: ${messageOf(cause)}`;
      throw new TailraceError('DISK_FAILED', message, { cause });
    }
  }

  #written(commit: Commit): void {
    this.syncs.add(this.stalledMs);
    this.#lastCommitMs = this.stalledMs;
    this.#fastestCommitMs = Math.min(this.#fastestCommitMs ?? Infinity, this.#lastCommitMs);
    this.#writing = undefined;
    this.#busySinceMs = undefined;
    if (this.#stopped) return;
    invariant(this.#commits.shift() === commit, 'commits finish in order');
    this.#writeOldest();
    this.#owner.afterCommit(commit.sequence);
    commit.synced?.resolve();
    commit.chunk.release();
  }
}
