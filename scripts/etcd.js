import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './pnpm.js';

const CACHE = join(ROOT, '.cache', 'etcd');

/** Each unpacks etcd under the cache, so none needs root or changes the machine. */
const SOURCES = [
  { name: "Debian's etcd-server", tool: 'apt-get', folder: join(CACHE, 'debian/usr/bin'), fetch: fromDebian },
  { name: "conda-forge's etcd", tool: 'micromamba', folder: join(CACHE, 'conda/bin'), fetch: fromCondaForge },
];

/** Puts etcd on this process's PATH. Ends the process if there is no etcd to be had. */
export function provideEtcd() {
  if (!works('etcd')) process.env.PATH = `${unpackedFolder()}${delimiter}${process.env.PATH}`;
}

function unpackedFolder() {
  const cached = SOURCES.find(({ folder }) => works(join(folder, 'etcd')));
  if (cached) return cached.folder;

  for (const { name, tool, folder, fetch } of SOURCES) {
    if (!works(tool)) continue;
    console.error(`etcd is not on PATH. Unpacking ${name} into ${CACHE}.`);
    mkdirSync(CACHE, { recursive: true });
    fetch();
    if (works(join(folder, 'etcd'))) return folder;
  }
  console.error(
    'The tests need etcd 3.4 or later on PATH. Install it with "apt install etcd-server", "dnf install etcd" or ' +
      '"brew install etcd", or from https://github.com/etcd-io/etcd/releases.',
  );
  return process.exit(1);
}

function fromDebian() {
  mkdirSync(join(CACHE, 'lists/partial'), { recursive: true });
  const privately = ['-qq', '-o', `Dir::State::Lists=${CACHE}/lists`, '-o', `Dir::Cache=${CACHE}/apt`];
  run('apt-get', [...privately, 'update']);
  run('apt-get', [...privately, 'download', 'etcd-server']);
  const archive = readdirSync(CACHE).find((name) => name.endsWith('.deb'));
  if (archive) run('dpkg-deb', ['--extract', archive, 'debian']);
}

function fromCondaForge() {
  run('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    join(CACHE, 'conda'),
    '-c',
    'conda-forge',
    'etcd',
  ]);
}

/** @param {string} program */
function works(program) {
  return spawnSync(program, ['--version']).status === 0;
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  spawnSync(program, args, { cwd: CACHE, stdio: 'inherit' });
}
