import type { DiskFile, FileView } from '@tailrace/platform';
import type { BatchHeader } from '@tailrace/records/header';
import { CachedFile } from '../file-cache.js';
import { FORMAT_VERSIONS } from '../format-versions.js';

/**
 * An `.index` or `.timeindex` file: "TRINDEX" and a version byte, then entries in the log's order, little-endian.
 *
 *    0  float64  key
 *    8  uint32   position of a batch in the segment
 *   12  uint32   that batch's fingerprint, which exposes an entry that outlived its batch
 *   16  uint32   hash of the above, which exposes a damaged entry
 *
 * It is written with plain writes, read through a map, never synced and never shrunk.
 */
const FILE_HEADER = Buffer.concat([Buffer.from('TRINDEX'), Buffer.of(FORMAT_VERSIONS.index)]);
const ENTRY_BYTES = 20;
const MIN_VIEW_BYTES = 64 * 1024;

export interface IndexEntry {
  readonly key: number;
  readonly position: number;
  readonly fingerprint: number;
}

/** Undefined for an entry that is damaged. */
export type EntryAt = (index: number) => IndexEntry | undefined;

export function fingerprintOf(header: BatchHeader): number {
  return hash(header.baseOffset, header.leaderEpoch, header.crc);
}

export class IndexFile extends CachedFile {
  #mapped: { file: DiskFile; view: FileView; capacityBytes: number } | undefined;

  /** How many entries the file has room for; 0 unless its header is ours. */
  storedCount(): Promise<number> {
    return this.reading(async (file) => {
      const header = Buffer.alloc(FILE_HEADER.length);
      await file.read(header, 0);
      if (!header.equals(FILE_HEADER)) return 0;
      return Math.floor(((await file.size()) - FILE_HEADER.length) / ENTRY_BYTES);
    });
  }

  /** Where the first entry that fails its hash starts, or 0 for a foreign header. */
  async findDamage(): Promise<number | undefined> {
    const sizeBytes = (await this.sizeOnDisk()) ?? 0;
    if (sizeBytes < positionOf(1)) return undefined;
    const count = await this.storedCount();
    if (count === 0) return 0;
    return this.withEntries(count, (entryAt) => {
      for (let index = 0; index < count; index++) if (!entryAt(index)) return positionOf(index);
      return undefined;
    });
  }

  /** Lets `use` read the first `count` entries. */
  withEntries<T>(count: number, use: (entryAt: EntryAt) => T): Promise<T> {
    const sizeBytes = positionOf(count);
    return this.reading(async (file) => {
      if (this.#mapped?.file !== file || this.#mapped.capacityBytes < sizeBytes) {
        await file.warm(0, sizeBytes);
        const capacityBytes = Math.max(MIN_VIEW_BYTES, sizeBytes * 2);
        this.#mapped = { file, view: file.view(capacityBytes), capacityBytes };
      }
      const { view } = this.#mapped;
      // Someone may have cut or replaced the file, and touching a map past its file's end kills the process.
      const fileBytes = await file.size();
      return use((index) => {
        const at = positionOf(index);
        if (at + ENTRY_BYTES > fileBytes) return undefined;
        const entry = {
          key: view.float64(at),
          position: view.uint32(at + 8),
          fingerprint: view.uint32(at + 12),
        };
        return view.uint32(at + 16) === hashOf(entry) ? entry : undefined;
      });
    });
  }

  writeEntries(firstIndex: number, entries: readonly IndexEntry[]): Promise<void> {
    const bytes = Buffer.allocUnsafe(entries.length * ENTRY_BYTES);
    let at = 0;
    for (const entry of entries) {
      at = bytes.writeDoubleLE(entry.key, at);
      at = bytes.writeUInt32LE(entry.position, at);
      at = bytes.writeUInt32LE(entry.fingerprint, at);
      at = bytes.writeUInt32LE(hashOf(entry), at);
    }
    return firstIndex === 0
      ? this.write([FILE_HEADER, bytes], 0)
      : this.write([bytes], positionOf(firstIndex));
  }
}

function positionOf(index: number): number {
  return FILE_HEADER.length + index * ENTRY_BYTES;
}

export function hashOf({ key, position, fingerprint }: IndexEntry): number {
  return Number.isSafeInteger(key) ? hash(key, position, fingerprint) : -1;
}

/** Each step is reversible, so a change to any one 32-bit word changes the result. Zeros do not hash to zero. */
function hash(wide: number, second: number, third: number): number {
  return mix(mix(mix(mix(0x9e3779b9, wide), Math.floor(wide / 2 ** 32)), second), third) >>> 0;
}

function mix(state: number, word: number): number {
  const product = Math.imul(state ^ word, 0x85ebca6b);
  return product ^ (product >>> 15);
}
