import type { Disk } from '@tailrace/platform';

/** Lets the store's own readers, which open files for writing and sync them, run without changing anything. */
export function readOnlyDisk(disk: Disk): Disk {
  const refuse = (path: string) =>
    Promise.reject(new Error(`${path} was to be changed by a command that only reads.`));
  return {
    ...disk,
    open: async (path) => Object.assign(await disk.open(path, 'read'), { sync: async () => {} }),
    makeFolder: refuse,
    remove: refuse,
    rename: refuse,
  };
}
