import { invariant } from '@tailrace/errors';
import { type Disk, type DiskFile, makeDurableFolder, mustSync, withFile } from '@tailrace/platform';
import type { StorageContext } from '../context.js';
import { finishAll, isShortage } from '../faults.js';
import { fileHeader, type JournalLayout, journalFilePath } from './format.js';

/** With two files, a checkpoint can always free one, so the journal goes on however full the disk is. */
const FILES_ALLOCATED_AT_FIRST = 2;

/** Every file exists from the start, so that a missing one is noticed. Most get their blocks only when needed. */
export async function createJournal(disk: Disk, folder: string, layout: JournalLayout): Promise<void> {
  await makeDurableFolder(disk, folder);
  await finishAll(
    Array.from({ length: layout.files }, (_, number) => {
      const path = journalFilePath(folder, number);
      return withFile(disk, path, 'write', async (file) => {
        await file.write([fileHeader(layout, number)], 0);
        if (number < FILES_ALLOCATED_AT_FIRST) await file.allocate(layout.fileBytes);
        await mustSync(path, file.sync());
      });
    }),
  );
  await mustSync(folder, disk.syncFolder(folder));
}

/** Knows which journal files hold commits that no checkpoint covers yet, and keeps one more ready to write. */
export class JournalFiles {
  readonly layout: JournalLayout;
  readonly #context: StorageContext;
  readonly #folder: string;
  readonly #onRoom: () => void;
  /** The files that have their blocks. */
  readonly #ready = new Map<number, DiskFile>();
  /** Oldest first; the last is being written. */
  readonly #inUse: number[];
  #spare: number | undefined;
  #allocating: Promise<void> | undefined;

  constructor(
    context: StorageContext,
    journal: { folder: string; layout: JournalLayout; filesInUse: readonly number[] },
    onRoom: () => void,
  ) {
    this.#context = context;
    this.#folder = journal.folder;
    this.layout = journal.layout;
    this.#inUse = [...journal.filesInUse];
    this.#onRoom = onRoom;
  }

  async open(): Promise<void> {
    const { disk } = this.#context;
    for (let number = 0; number < this.layout.files; number++) {
      const path = this.path(number);
      if (((await disk.sizeOf(path)) ?? 0) < this.layout.fileBytes) continue;
      this.#ready.set(number, await disk.open(path, 'write-through'));
    }
    this.prepareSpare();
  }

  get hasSpare(): boolean {
    return this.#spare !== undefined;
  }

  get usedShare(): number {
    return this.#inUse.length / this.layout.files;
  }

  get needsCheckpoint(): boolean {
    const stuck = !this.hasSpare && !this.#allocating;
    return stuck || this.#inUse.length >= this.#context.limits.checkpointAfterFiles;
  }

  path(number: number): string {
    return journalFilePath(this.#folder, number);
  }

  file(number: number): DiskFile {
    const file = this.#ready.get(number);
    invariant(file, 'a journal file in use is open');
    return file;
  }

  takeSpare(): number {
    const number = this.#spare;
    invariant(number !== undefined, 'room in the journal was checked');
    this.#inUse.push(number);
    this.#spare = undefined;
    this.prepareSpare();
    return number;
  }

  releaseBefore(number: number): void {
    this.#inUse.splice(0, this.#inUse.indexOf(number));
    this.prepareSpare();
  }

  /** Reuses a file where it can: that keeps a quiet journal small, and overwriting syncs faster than growing. */
  prepareSpare(): void {
    if (this.hasSpare) return;
    this.#spare = [...this.#ready.keys()].find((number) => !this.#inUse.includes(number));
    if (this.hasSpare || this.#allocating) return;
    let unused = 0;
    while (this.#ready.has(unused)) unused++;
    if (unused < this.layout.files) this.#allocating = this.#allocate(unused);
  }

  async close(): Promise<void> {
    await this.#allocating;
    await finishAll([...this.#ready.values()].map((file) => file.close()));
  }

  async #allocate(number: number): Promise<void> {
    const { disk, fail } = this.#context;
    const path = this.path(number);
    try {
      await withFile(disk, path, 'write', async (file) => {
        await file.allocate(this.layout.fileBytes);
        await mustSync(path, file.sync());
      });
      this.#ready.set(number, await disk.open(path, 'write-through'));
      this.#spare ??= number;
    } catch (error) {
      if (!isShortage(error)) fail(error);
    }
    this.#allocating = undefined;
    this.#onRoom();
  }
}
