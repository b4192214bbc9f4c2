import { TailraceError } from '@tailrace/errors';
import type { Disk } from '@tailrace/platform';
import { Simulation } from '@tailrace/platform/simulated';
import { crc32c } from '@tailrace/records';
import { DEFAULT_STORAGE_LIMITS } from '@tailrace/storage';
import { pino } from 'pino';
import { FileCache } from '../internals.js';
import { memoryDisk } from '../memory-disk.js';

const { clock, random } = new Simulation(1).machine('broker').start();
let hasWarned = false;
const logger = pino(
  { level: 'warn' },
  {
    write() {
      hasWarned = true;
    },
  },
);

function fail(error: unknown): never {
  throw error;
}

const limits = { ...DEFAULT_STORAGE_LIMITS, openFiles: 4 };
const context = { disk: memoryDisk([]), clock, random, logger, limits, fail };
/** It is slow to make, and knows files only through the objects that each input makes anew. */
const files = new FileCache(context);

/** Storage gets round some damage, and logs that it did. Such an input counts as refused. */
export async function withStorage(disk: Disk, use: (files: FileCache) => Promise<unknown>): Promise<void> {
  hasWarned = false;
  context.disk = disk;
  await use(files);
  if (hasWarned) throw new TailraceError('CORRUPT_DATA', 'Damage was reported.');
}

/** `title` is the kind and the version. */
export function stateFile(title: string, body: Buffer): Buffer {
  return Buffer.concat([
    Buffer.from(`tailrace ${title} ${crc32c(body).toString(16).padStart(8, '0')}\n`),
    body,
  ]);
}
