import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type DiskFile, makeDurableFolder, type Platform } from '@tailrace/platform';
import type { MetadataStore, Operation, Term, WriteOptions } from '../metadata-store.js';
import { storeClosed, termEnded } from '../store-errors.js';
import { MetadataFiles } from './metadata-files.js';

export interface FileStoreOptions {
  /** Created if missing, and locked until the store closes. */
  readonly folder: string;
  readonly platform: Pick<Platform, 'disk'>;
}

/** The store of a single process. Fails with `DATA_DIRECTORY_IN_USE`, `CORRUPT_DATA` or `UNSUPPORTED_VERSION`. */
export async function openFileStore({
  folder,
  platform: { disk },
}: FileStoreOptions): Promise<MetadataStore> {
  await makeDurableFolder(disk, folder);
  const lock = await disk.lock(folder);
  const opened: DiskFile[] = [];
  const release = async () => {
    for (const file of opened) await file.close();
    await lock.release();
  };
  try {
    const files = await MetadataFiles.recover(disk, folder, async (path) => {
      const file = await disk.open(path, 'write');
      opened.push(file);
      return file;
    });
    return new FileStore(files, release);
  } catch (error) {
    await release();
    throw error;
  }
}

class FileStore implements MetadataStore {
  readonly #files: MetadataFiles;
  readonly #release: () => Promise<void>;
  #term: FileTerm | undefined;
  #address: string | undefined;
  #closing: Promise<void> | undefined;

  constructor(files: MetadataFiles, release: () => Promise<void>) {
    this.#files = files;
    this.#release = release;
  }

  async tryLead(address?: string): Promise<Term | undefined> {
    if (this.#closing) throw storeClosed();
    if (this.#term?.failure) throw this.#term.failure;
    if (this.#term && !this.#term.resigned) return undefined;
    this.#address = address;
    this.#term = new FileTerm(this.#files);
    return this.#term;
  }

  async leaderAddress(): Promise<string | undefined> {
    return this.#term?.ended.aborted ? undefined : this.#address;
  }

  close(): Promise<void> {
    this.#closing ??= Promise.resolve(this.#term?.resign()).then(this.#release);
    return this.#closing;
  }
}

class FileTerm implements Term {
  failure: TailraceError | undefined;
  /** True once the term is over and its last write has settled. */
  resigned = false;
  readonly #files: MetadataFiles;
  readonly #end = new AbortController();
  #lastWrite: Promise<void> | undefined;

  constructor(files: MetadataFiles) {
    this.#files = files;
  }

  get ended(): AbortSignal {
    return this.#end.signal;
  }

  async load(): Promise<Map<string, string>> {
    return new Map(this.#files.entries);
  }

  async write(operations: readonly Operation[], options: WriteOptions): Promise<void> {
    this.ended.throwIfAborted();
    this.#lastWrite = this.#files.write(operations, options).catch((cause) => {
      if (hasCode(cause, 'DISK_FULL')) throw cause;
      const message = `Writing the cluster's metadata failed: ${messageOf(cause)}`;
      this.failure = new TailraceError('DISK_FAILED', message, { cause });
      this.#end.abort(this.failure);
      throw this.failure;
    });
    return this.#lastWrite;
  }

  async resign(): Promise<void> {
    this.#end.abort(termEnded('it is stopping'));
    await Promise.allSettled([this.#lastWrite]);
    this.resigned = true;
  }
}
