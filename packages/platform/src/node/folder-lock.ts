import { once } from 'node:events';
import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { createServer } from 'node:net';
import { hasCode } from '@tailrace/errors';
import type { FolderLock } from '../disk.js';
import { folderInUse } from '../failures.js';

/** On macOS and the BSDs, opening with this flag takes a `flock`. Node does not name it. */
const O_EXLOCK = 0x20;
/** Node 20 pads a shorter socket name with zeros and later versions do not, so only a full one means the same to both. */
const SOCKET_NAME_BYTES = 108;

/** Locks that nobody refers to must still hold, and the garbage collector would close their handles. */
const held = new Set<FileHandle>();

/**
 * Node has no call that locks a file, and a lock file would outlive a crash. Each system has something else that
 * one holder has at a time and that ends with its process. `alsoLock` adds a lock on the open folder, and says
 * whether it got it.
 */
export async function lockFolder(
  folder: string,
  alsoLock: (descriptor: number) => boolean = () => true,
): Promise<FolderLock> {
  const byName = process.platform === 'linux' || process.platform === 'win32';
  let handle: FileHandle | undefined;
  try {
    // While the folder is open, no other folder can be given its inode number.
    const opened = await open(folder, constants.O_RDONLY | (byName ? 0 : O_EXLOCK | constants.O_NONBLOCK));
    handle = opened;
    if (!alsoLock(opened.fd)) throw folderInUse(folder);
    const name = byName ? await claimName(opened) : undefined;
    held.add(opened);
    return {
      async release() {
        held.delete(opened);
        await name?.release();
        await opened.close();
      },
    };
  } catch (error) {
    await handle?.close();
    throw hasCode(error, 'EADDRINUSE', 'EAGAIN') ? folderInUse(folder) : error;
  }
}

/** Listens on a named pipe or an abstract socket that is named after the folder, whatever path leads to it. */
async function claimName(folder: FileHandle): Promise<FolderLock> {
  const { dev, ino } = await folder.stat({ bigint: true });
  const name = `tailrace-lock-${dev}-${ino}`;
  const path =
    process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `\0${name}`.padEnd(SOCKET_NAME_BYTES, '-');
  const server = createServer((visitor) => visitor.destroy());
  await once(server.listen({ path, exclusive: true }), 'listening');
  server.unref();
  return { release: () => new Promise((resolve) => server.close(() => resolve())) };
}
