import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Where `unpackDebian` puts the programs, under its folder. */
export const DEBIAN_PROGRAMS = 'debian/usr/bin';

/**
 * Unpacks Debian's packages under `folder`, which needs no root and starts no service.
 * @param {string[]} names
 * @param {string} folder
 */
export function unpackDebian(names, folder) {
  /** @type {(program: string, args: string[]) => void} */
  const run = (program, args) => void spawnSync(program, args, { cwd: folder, stdio: 'inherit' });
  mkdirSync(join(folder, 'lists/partial'), { recursive: true });
  const privately = ['-qq', '-o', `Dir::State::Lists=${folder}/lists`, '-o', `Dir::Cache=${folder}/apt`];
  run('apt-get', [...privately, 'update']);
  run('apt-get', [...privately, 'download', ...names]);
  for (const archive of readdirSync(folder).filter((file) => file.endsWith('.deb')))
    run('dpkg-deb', ['--extract', archive, 'debian']);
}
