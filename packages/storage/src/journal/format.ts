import { join } from 'node:path';
import { unknownFormat } from '@tailrace/errors';
import { BLOCK_BYTES } from '@tailrace/platform';
import { crc32c } from '@tailrace/records/checksum';
import { FORMAT_VERSIONS } from '../format-versions.js';

/**
 * A journal is a fixed set of files, reused in any order. Numbers are little-endian. A file's first block names it:
 *
 *    0  8 bytes  "TRJOURNL"
 *    8  uint32   format version
 *   12  uint32   file number
 *   16  16 bytes journal id
 *   32  uint32   CRC-32C of the 32 bytes above, which tells another version from a damaged one
 *
 * Commits follow, each from a fresh block, so that a torn write cannot harm an earlier commit:
 *
 *    0  16 bytes journal id, which no producer knows and so no record can imitate
 *   16  float64  sequence
 *   24  uint32   size of the entries
 *   28  uint32   CRC-32C of the entries
 *   32  uint32   CRC-32C of the 32 bytes above
 *   36           entries, then zeros to the end of the block
 */
const FILE_MAGIC = 'TRJOURNL';
const ID_BYTES = 16;

export const FIRST_COMMIT_POSITION = BLOCK_BYTES;
export const COMMIT_HEADER_BYTES = 36;

export interface JournalLayout {
  readonly id: string;
  readonly files: number;
  readonly fileBytes: number;
}

/** Where the commit with this sequence stands, unless it did not fit there and starts another file. */
export interface JournalPoint {
  readonly sequence: number;
  readonly file: number;
  readonly position: number;
}

export const FIRST_POINT: JournalPoint = { sequence: 1, file: 0, position: FIRST_COMMIT_POSITION };

export interface CommitHeader {
  readonly sequence: number;
  readonly entriesBytes: number;
  readonly entriesCrc: number;
}

export function journalFilePath(folder: string, file: number): string {
  return join(folder, `${String(file).padStart(2, '0')}.journal`);
}

export function fileHeader(layout: JournalLayout, file: number): Buffer {
  const block = Buffer.alloc(BLOCK_BYTES);
  block.write(FILE_MAGIC, 0, 'latin1');
  block.writeUInt32LE(FORMAT_VERSIONS.journal, 8);
  block.writeUInt32LE(file, 12);
  block.write(layout.id, 16, 'hex');
  block.writeUInt32LE(crc32c(block.subarray(0, 32)), 32);
  return block;
}

/** Throws `UNSUPPORTED_VERSION` for a file's first block that is intact, and of a later format. */
export function checkFileVersion(header: Buffer, path: string): void {
  if (header.length < BLOCK_BYTES || header.readUInt32LE(32) !== crc32c(header.subarray(0, 32))) return;
  const version = header.readUInt32LE(8);
  if (header.toString('latin1', 0, FILE_MAGIC.length) === FILE_MAGIC && version > FORMAT_VERSIONS.journal)
    throw unknownFormat(path, version, FORMAT_VERSIONS.journal);
}

/** Two random ids share hardly a byte, while a damaged one keeps most of its own. */
export function namesAnotherJournal(header: Buffer, layout: JournalLayout): boolean {
  const shared = Buffer.from(layout.id, 'hex').filter((byte, index) => byte === header[16 + index]);
  return header.toString('latin1', 0, FILE_MAGIC.length) === FILE_MAGIC && shared.length < ID_BYTES / 2;
}

export function wholeBlocks(sizeBytes: number): number {
  return Math.ceil(sizeBytes / BLOCK_BYTES) * BLOCK_BYTES;
}

/** Fills in the header and the padding around entries that are already in place. */
export function sealCommit(commit: Buffer, id: Buffer, sequence: number, entriesBytes: number): void {
  const end = COMMIT_HEADER_BYTES + entriesBytes;
  commit.set(id, 0);
  commit.writeDoubleLE(sequence, 16);
  commit.writeUInt32LE(entriesBytes, 24);
  commit.writeUInt32LE(crc32c(commit.subarray(COMMIT_HEADER_BYTES, end)), 28);
  commit.writeUInt32LE(crc32c(commit.subarray(0, 32)), 32);
  commit.fill(0, end);
}

/** Undefined unless an intact header of this journal starts the bytes. */
export function readCommitHeader(bytes: Buffer, id: Buffer): CommitHeader | undefined {
  if (!carriesId(bytes, id) || bytes.readUInt32LE(32) !== crc32c(bytes.subarray(0, 32))) return undefined;
  return {
    sequence: bytes.readDoubleLE(16),
    entriesBytes: bytes.readUInt32LE(24),
    entriesCrc: bytes.readUInt32LE(28),
  };
}

/** Whether bytes that are not an intact commit with this sequence are the remains of one, not older content. */
export function resemblesCommit(bytes: Buffer, id: Buffer, sequence: number): boolean {
  if (bytes.length < COMMIT_HEADER_BYTES) return false;
  return bytes.readDoubleLE(16) === sequence || (carriesId(bytes, id) && !readCommitHeader(bytes, id));
}

function carriesId(bytes: Buffer, id: Buffer): boolean {
  return bytes.length >= COMMIT_HEADER_BYTES && id.compare(bytes, 0, ID_BYTES) === 0;
}
