import { BLOCK_BYTES, type Disk, type FolderLock } from '../disk.js';
import { folderInUse, systemError } from '../failures.js';
import type { Drive } from './drive.js';
import type { EventLoop } from './event-loop.js';
import { allocateAligned, SimulatedFile } from './file.js';
import { Folder } from './folder-tree.js';

/** For calls that take something which a dead process would only give back. */
const noEffect = () => {};

/** One process's access to its machine's drive. */
export function simulatedDisk(drive: Drive, loop: EventLoop): Disk {
  const { tree, random } = drive;

  function lock(path: string): FolderLock {
    const folder = tree.folder(path);
    if (drive.locked.has(folder)) throw folderInUse(path);
    drive.locked.add(folder);
    let held = true;
    const unlock = () => {
      if (held) drive.locked.delete(folder);
      held = false;
    };
    loop.onKill(unlock);
    return { release: () => drive.call(loop, 'lock', path, { complete: unlock }) };
  }

  return {
    open(path, mode) {
      const create = () => mode === 'write' && tree.createIfMissing(path);
      return drive.call(loop, 'open', path, {
        complete() {
          create();
          return new SimulatedFile(drive, loop, path, mode);
        },
        interrupt: () => random.chance(0.5) && create(),
      });
    },

    list: (path) =>
      drive.call(loop, 'list', path, { complete: () => [...tree.folder(path).cached.keys()].sort() }),

    sizeOf: (path) =>
      drive.call(loop, 'sizeOf', path, {
        complete() {
          const entry = tree.find(path);
          return entry instanceof Folder ? BLOCK_BYTES : entry?.cached.sizeBytes;
        },
      }),

    makeFolder: (path) => drive.call(loop, 'makeFolder', path, { complete: () => tree.makeFolder(path) }),

    remove: (path) =>
      drive.call(loop, 'remove', path, {
        complete: () => tree.remove(path),
        interrupt: () => tree.remove(path, () => random.chance(0.7)),
      }),

    rename: (from, to) => drive.call(loop, 'rename', from, { complete: () => tree.rename(from, to) }),

    syncFolder(path) {
      const { changeCount } = tree;
      return drive.call(loop, 'syncFolder', path, {
        complete: () => tree.sync(tree.folder(path), changeCount),
      });
    },

    space: (path) =>
      drive.call(loop, 'space', path, {
        complete() {
          if (!tree.find(path)) throw systemError('ENOENT', 'statfs', path);
          return { availableBytes: drive.freeBytes, totalBytes: drive.capacityBytes };
        },
      }),

    lock: (path) => drive.call(loop, 'lock', path, { complete: () => lock(path), interrupt: noEffect }),

    allocateAligned,
  };
}
