import { TailraceError } from '@tailrace/errors';
import { BLOCK_BYTES, type DiskFile, mustSync } from '@tailrace/platform';
import { crc32c } from '@tailrace/records/checksum';
import type { StorageContext } from '../context.js';
import { corrupt, finishAll } from '../faults.js';
import { splitSpan } from './entries.js';
import {
  COMMIT_HEADER_BYTES,
  checkFileVersion,
  FIRST_COMMIT_POSITION,
  fileHeader,
  type JournalLayout,
  type JournalPoint,
  journalFilePath,
  namesAnotherJournal,
  readCommitHeader,
  resemblesCommit,
  wholeBlocks,
} from './format.js';

const WINDOW_BYTES = 2 ** 20;

/** Reads one journal file through a window. What it returns stays valid: a window is replaced, never reused. */
class WindowedFile {
  readonly path: string;
  readonly file: DiskFile;
  readonly sizeBytes: number;
  #window = Buffer.alloc(0);
  #windowPosition = 0;

  constructor(path: string, file: DiskFile, sizeBytes: number) {
    this.path = path;
    this.file = file;
    this.sizeBytes = sizeBytes;
  }

  /** Shorter than asked for where the file ends. */
  async read(position: number, lengthBytes: number, readAheadBytes = WINDOW_BYTES): Promise<Buffer> {
    const end = Math.min(position + lengthBytes, this.sizeBytes);
    if (position >= end) return Buffer.alloc(0);
    if (position < this.#windowPosition || end > this.#windowPosition + this.#window.length) {
      const windowBytes = Math.min(Math.max(lengthBytes, readAheadBytes), this.sizeBytes - position);
      const window = Buffer.allocUnsafeSlow(windowBytes);
      this.#window = window.subarray(0, await this.file.read(window, position));
      this.#windowPosition = position;
    }
    return this.#window.subarray(position - this.#windowPosition, end - this.#windowPosition);
  }

  firstCommitBlock(): Promise<Buffer> {
    return this.read(FIRST_COMMIT_POSITION, BLOCK_BYTES, 0);
  }
}

/** Follows the commits after a checkpoint, and tells the journal's end from damage. It writes nothing. */
export class JournalReader {
  /** Where the commit after the last one read belongs. */
  next: JournalPoint;
  /** The files from the checkpoint's to the last commit's, in order. */
  readonly filesInUse: number[];
  /** Whether the journal ended in the remains of a commit. */
  endsTorn = false;
  readonly #context: StorageContext;
  readonly #folder: string;
  readonly #layout: JournalLayout;
  readonly #id: Buffer;
  readonly #files: WindowedFile[] = [];

  constructor(context: StorageContext, folder: string, layout: JournalLayout, from: JournalPoint) {
    this.#context = context;
    this.#folder = folder;
    this.#layout = layout;
    this.#id = Buffer.from(layout.id, 'hex');
    this.next = from;
    this.filesInUse = [from.file];
  }

  /** Yields each commit's entries. */
  async *commits(): AsyncGenerator<Buffer> {
    try {
      for (let number = 0; number < this.#layout.files; number++) await this.#open(number);
      // A killed broker can leave a commit that is readable and not yet durable. It must not be replayed and then lost.
      await finishAll(this.#files.map(({ path, file }) => mustSync(path, file.sync())));
      for (let entries = await this.#readNext(); entries; entries = await this.#readNext()) yield entries;
      await this.#checkEnd();
    } finally {
      await finishAll(this.#files.map(({ file }) => file.close()));
    }
  }

  async #open(number: number): Promise<void> {
    const { disk } = this.#context;
    const path = journalFilePath(this.#folder, number);
    const sizeBytes = await disk.sizeOf(path);
    if (sizeBytes === undefined) {
      throw refusal(`The journal file ${path} is missing. Restore it, or check --journal-dir.`);
    }
    const file = new WindowedFile(path, await disk.open(path, 'write'), sizeBytes);
    this.#files.push(file);
    const header = await file.read(0, BLOCK_BYTES, 0);
    checkFileVersion(header, path);
    if (namesAnotherJournal(header, this.#layout)) {
      throw refusal(`The journal file ${path} belongs to another data directory.`);
    }
    if (!header.equals(fileHeader(this.#layout, number))) {
      throw corrupt(`The first block of the journal file ${path} is damaged. Nothing was changed.`);
    }
    const wasUsed = number === this.next.file || readCommitHeader(await file.firstCommitBlock(), this.#id);
    if (wasUsed && sizeBytes < this.#layout.fileBytes) {
      throw corrupt(`The journal file ${path} has been cut short. Nothing was changed.`);
    }
  }

  /** The places where the next commit can be: after the last, or first in a file that has been free. */
  *#candidates(): Generator<[WindowedFile, JournalPoint]> {
    const { sequence } = this.next;
    yield [this.#files[this.next.file] as WindowedFile, this.next];
    for (const [number, file] of this.#files.entries()) {
      if (this.filesInUse.includes(number)) continue;
      yield [file, { sequence, file: number, position: FIRST_COMMIT_POSITION }];
    }
  }

  async #readNext(): Promise<Buffer | undefined> {
    for (const [file, at] of this.#candidates()) {
      const block = await (at === this.next ? file.read(at.position, BLOCK_BYTES) : file.firstCommitBlock());
      const header = readCommitHeader(block, this.#id);
      if (header?.sequence !== at.sequence) continue;
      const bytes = await file.read(at.position + COMMIT_HEADER_BYTES, header.entriesBytes);
      if (crc32c(bytes) !== header.entriesCrc) continue;

      if (at.file !== this.next.file) this.filesInUse.push(at.file);
      const { entries, spanBytes = wholeBlocks(COMMIT_HEADER_BYTES + bytes.length) } = splitSpan(bytes);
      this.next = { sequence: at.sequence + 1, file: at.file, position: at.position + spanBytes };
      return entries;
    }
    return undefined;
  }

  /** A commit starts only once the one before it is durable, so a later commit proves that this one was acknowledged. */
  async #checkEnd(): Promise<void> {
    const { sequence } = this.next;
    let torn: string | undefined;
    for (const [file, at] of this.#candidates()) {
      const block = await file.read(at.position, BLOCK_BYTES, 0);
      if (resemblesCommit(block, this.#id, sequence)) torn = `${file.path} at byte ${at.position}`;
      const first = readCommitHeader(block, this.#id);
      const notReused = at !== this.next && first && first.sequence < sequence;
      if (!notReused && (await this.#holdsLaterCommit(file, at))) {
        throw corrupt(
          `The journal is damaged: commit ${sequence}${torn ? ` in ${torn}` : ''} is unreadable, yet ${file.path} ` +
            'holds later ones, so it was acknowledged. Nothing was cut.',
        );
      }
    }
    if (torn) {
      this.endsTorn = true;
      this.#context.logger.warn(
        { sequence },
        `The journal's last commit, in ${torn}, fails its checksum and is dropped as a torn write. After a crash ` +
          'or power cut this is expected, and its records were never acknowledged; otherwise the disk damaged it.',
      );
    }
  }

  async #holdsLaterCommit(file: WindowedFile, from: JournalPoint): Promise<boolean> {
    const window = Buffer.allocUnsafeSlow(Math.min(WINDOW_BYTES, file.sizeBytes));
    for (let position = from.position; position < file.sizeBytes; position += window.length) {
      const count = await file.file.read(window, position);
      for (let at = 0; at < count; at += BLOCK_BYTES) {
        const header = readCommitHeader(window.subarray(at, count), this.#id);
        if (header && header.sequence > from.sequence) return true;
      }
    }
    return false;
  }
}

function refusal(problem: string): TailraceError {
  return new TailraceError(
    'WRONG_DATA_DIRECTORY',
    `${problem} It can hold acknowledged records, so the broker will not start without it. Nothing was changed.`,
  );
}
