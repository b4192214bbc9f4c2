import { constants, openSync } from 'node:fs';
import { hasCode } from '@tailrace/errors';
import { BLOCK_BYTES, type Disk, type FileView } from '@tailrace/platform';
import { lockFolder, NodeFile, nodeDisk, openDescriptor } from '@tailrace/platform/node';
import koffi from 'koffi';
import { fallocate, isCached, sendfileOnPool, startWriteback, tryFlock } from './libc.js';
import { MappedView } from './mapped-view.js';

/** Asking whether a longer range is cached would itself hold up the event loop. */
const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

/** `/dev/null`, open for the life of the thread. */
let sink: number | undefined;

class LinuxFile extends NodeFile {
  readonly #views: MappedView[] = [];

  override async allocate(sizeBytes: number): Promise<void> {
    if (sizeBytes === 0) return;
    try {
      await fallocate(this, sizeBytes);
    } catch (error) {
      // Node's name for EOPNOTSUPP.
      if (!hasCode(error, 'ENOTSUP')) throw error;
      await this.writeZerosUpTo(sizeBytes, allocateAligned);
    }
  }

  /** Sending to `/dev/null` waits for each page and copies none. `readahead` neither waits nor reports errors. */
  override async warm(position: number, lengthBytes: number): Promise<void> {
    if (lengthBytes === 0 || (lengthBytes <= MAX_CHECKED_BYTES && isCached(this, position, lengthBytes)))
      return;
    sink ??= openSync('/dev/null', 'w');
    for (let done = 0; done < lengthBytes; ) {
      const count = await sendfileOnPool(sink, this, position + done, lengthBytes - done);
      if (count === 0) return;
      done += count;
    }
  }

  override startWriteback(position: number, lengthBytes: number): Promise<void> {
    return startWriteback(this, position, lengthBytes);
  }

  override view(capacityBytes: number): FileView {
    const view = new MappedView(this, capacityBytes);
    this.#views.push(view);
    return view;
  }

  override close(): Promise<void> {
    for (const view of this.#views.splice(0)) view.unmap();
    return super.close();
  }
}

async function openWriteThrough(path: string): Promise<number> {
  try {
    return await openDescriptor(path, 'write-through', constants.O_DSYNC | constants.O_DIRECT);
  } catch (error) {
    // The file system cannot bypass the page cache.
    if (!hasCode(error, 'EINVAL')) throw error;
    return openDescriptor(path, 'write-through', constants.O_DSYNC);
  }
}

function allocateAligned(sizeBytes: number): Buffer {
  const memory = Buffer.from(new ArrayBuffer(sizeBytes + BLOCK_BYTES));
  const start = BLOCK_BYTES - Number(koffi.address(memory) % BigInt(BLOCK_BYTES));
  return memory.subarray(start, start + sizeBytes);
}

export const linuxDisk: Disk = {
  ...nodeDisk,

  async open(path, mode) {
    return new LinuxFile(
      path,
      await (mode === 'write-through' ? openWriteThrough(path) : openDescriptor(path, mode)),
    );
  },

  // The portable lock holds within one network namespace; `flock` also holds between containers that share a volume.
  lock: (path) => lockFolder(path, (descriptor) => tryFlock({ path, descriptor })),

  allocateAligned,
};
