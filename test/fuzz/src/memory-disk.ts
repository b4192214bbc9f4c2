import assert from 'node:assert/strict';
import { type Disk, type DiskFile, systemError } from '@tailrace/platform';

const MAX_FILE_BYTES = 2 ** 20;
const EMPTY = Buffer.alloc(0);

const done = async () => {};

/** Files in a map, for one input. The simulated disk, with its latencies and page cache, is far too slow to make so often. */
export function memoryDisk(contents: Iterable<readonly [path: string, bytes: Buffer]>): Disk {
  const files = new Map(contents);
  const under = (folder: string) => [...files.keys()].filter((path) => path.startsWith(`${folder}/`));
  return {
    async open(path, mode) {
      if (mode !== 'write' && !files.has(path)) throw systemError('ENOENT', 'open', path);
      return memoryFile(files, path);
    },
    list: async (folder) => [
      ...new Set(under(folder).map((path) => path.slice(folder.length + 1).split('/')[0] as string)),
    ],
    sizeOf: async (path) => files.get(path)?.length ?? (under(path).length > 0 ? 0 : undefined),
    async remove(path) {
      assert.match(path, /^\/data\/[^/]/, 'only what is inside the data directory is removed');
      for (const each of [path, ...under(path)]) files.delete(each);
    },
    async rename(from, to) {
      for (const path of files.has(from) ? [from] : under(from)) {
        files.set(to + path.slice(from.length), files.get(path) as Buffer);
        files.delete(path);
      }
    },
    makeFolder: done,
    syncFolder: done,
    space: async () => ({ availableBytes: MAX_FILE_BYTES, totalBytes: MAX_FILE_BYTES }),
    lock: async () => ({ release: done }),
    allocateAligned: Buffer.alloc,
  };
}

/** Contents are replaced and never changed, so that inputs can share them. */
function memoryFile(files: Map<string, Buffer>, path: string): DiskFile {
  const content = () => files.get(path) ?? EMPTY;
  const resize = (sizeBytes: number) => {
    checkPosition(sizeBytes);
    if (sizeBytes > MAX_FILE_BYTES) throw systemError('ENOSPC', 'write', path);
    files.set(path, Buffer.concat([content(), EMPTY], sizeBytes));
  };
  return {
    path,
    async read(target, position) {
      checkPosition(position);
      return content().subarray(position).copy(target);
    },
    async write(sources, position) {
      const bytes = Buffer.concat(sources);
      resize(Math.max(content().length, position + bytes.length));
      content().set(bytes, position);
    },
    size: async () => content().length,
    truncate: async (sizeBytes) => resize(sizeBytes),
    allocate: async (sizeBytes) => resize(Math.max(content().length, sizeBytes)),
    view: () => ({
      uint32: (position) => content().readUInt32LE(position),
      float64: (position) => content().readDoubleLE(position),
    }),
    sync: done,
    startWriteback: done,
    warm: done,
    close: done,
  };
}

function checkPosition(position: number): void {
  assert.ok(Number.isSafeInteger(position) && position >= 0, 'a position in a file is a whole number');
}
