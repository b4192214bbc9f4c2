import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { hasCode } from '@tailrace/errors';
import { type Disk, type Platform, randomId } from '@tailrace/platform';

const NAME = /^tailrace-cluster-(\d+)-[0-9a-f]{32}$/;

/** One exit listener serves them all, since Node warns of more than ten. */
const unremoved = new Set<string>();

/** A cluster's folder that goes on `remove`, or when the process exits, or, if that is killed, when the next is made. */
export class TemporaryFolder {
  readonly path: string;
  readonly #disk: Disk;
  readonly #swept: Promise<unknown>;

  constructor({ disk, random }: Platform) {
    const parent = tmpdir();
    this.path = resolve(parent, `tailrace-cluster-${process.pid}-${randomId(random)}`);
    this.#disk = disk;
    if (unremoved.size === 0) process.on('exit', removeAllNow);
    unremoved.add(this.path);
    // What cannot be listed or removed is another user's, or still in use.
    this.#swept = disk.list(parent).then(
      (names) =>
        Promise.allSettled(names.filter(isOfDeadProcess).map((name) => sweep(disk, join(parent, name)))),
      () => {},
    );
  }

  async remove(): Promise<void> {
    await Promise.all([this.#disk.remove(this.path), this.#swept]);
    unremoved.delete(this.path);
    if (unremoved.size === 0) process.off('exit', removeAllNow);
  }
}

function removeAllNow(): void {
  for (const path of unremoved) {
    try {
      // The shards' threads are still running, and can add a file meanwhile.
      rmSync(path, { recursive: true, force: true, maxRetries: 3, retryDelay: 10 });
    } catch {
      // The exit code is the application's. The next cluster sweeps up.
    }
  }
}

function isOfDeadProcess(name: string): boolean {
  const pid = NAME.exec(name)?.[1];
  try {
    return pid !== undefined && !process.kill(Number(pid), 0);
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

/** A process in another container looks dead from here, but its controller still holds this lock. */
async function sweep(disk: Disk, path: string): Promise<void> {
  const lock = await disk.lock(join(path, 'controller'));
  await lock.release();
  await disk.remove(path);
}
