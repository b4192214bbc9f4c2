import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { type Lab, openLab } from './lab.js';

const CACHE = join(import.meta.dirname, '../.cache');

/** A folder that `fill` makes once, and again whenever one of the input files changes. */
export async function cached(
  name: string,
  inputPaths: readonly string[],
  fill: (folder: string, lab: Lab) => Promise<void>,
): Promise<string> {
  const hash = createHash('sha256');
  for (const path of inputPaths) hash.update(readFileSync(path));
  const folder = join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  await using lab = await openLab(CACHE);
  const draft = join(lab.folder, 'draft');
  await mkdir(draft);
  await fill(draft, lab);
  // Another test file may have got there first.
  if (!existsSync(folder)) await rename(draft, folder);
  return folder;
}
