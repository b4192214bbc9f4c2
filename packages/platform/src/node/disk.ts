import fs from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, statfs } from 'node:fs/promises';
import { promisify } from 'node:util';
import { hasCode } from '@tailrace/errors';
import type { Disk, OpenMode } from '../disk.js';
import { NodeFile, SyncingFile } from './file.js';
import { lockFolder } from './folder-lock.js';

const { O_RDONLY, O_RDWR, O_CREAT } = fs.constants;
const FLAGS: Record<OpenMode, number> = { read: O_RDONLY, write: O_RDWR | O_CREAT, 'write-through': O_RDWR };

const openPath = promisify(fs.open);

export function openDescriptor(path: string, mode: OpenMode, extraFlags = 0): Promise<number> {
  return openPath(path, FLAGS[mode] | extraFlags);
}

export const nodeDisk: Disk = {
  async open(path, mode) {
    const descriptor = await openDescriptor(path, mode);
    return mode === 'write-through' ? new SyncingFile(path, descriptor) : new NodeFile(path, descriptor);
  },

  async list(folder) {
    return (await readdir(folder)).sort();
  },

  async sizeOf(path) {
    try {
      return (await stat(path)).size;
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw error;
    }
  },

  async makeFolder(path) {
    await mkdir(path, { recursive: true });
  },

  remove: (path) => rm(path, { recursive: true, force: true }),

  rename,

  async syncFolder(path) {
    const folder = await open(path, O_RDONLY);
    try {
      // Windows cannot sync a folder. NTFS journals its entries.
      if (process.platform !== 'win32') await folder.sync();
    } finally {
      await folder.close();
    }
  },

  async space(path) {
    const { bsize, bavail, blocks } = await statfs(path);
    return { availableBytes: bavail * bsize, totalBytes: blocks * bsize };
  },

  lock: (folder) => lockFolder(folder),

  allocateAligned: (sizeBytes) => Buffer.allocUnsafeSlow(sizeBytes),
};
