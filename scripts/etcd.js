import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { DEBIAN_PROGRAMS, unpackDebian } from './debian.js';
import { ROOT } from './pnpm.js';

const CACHE = join(ROOT, '.cache', 'etcd');

/** Each unpacks etcd under the cache, so none needs root or changes the machine. */
const SOURCES = [
  { name: "Debian's etcd", tool: 'apt-get', folder: join(CACHE, DEBIAN_PROGRAMS), fetch: fromDebian },
  { name: "conda-forge's etcd", tool: 'micromamba', folder: join(CACHE, 'conda/bin'), fetch: fromCondaForge },
];

/** Puts etcd and etcdctl on this process's PATH. Ends the process if there is no etcd to be had. */
export function provideEtcd() {
  if (!hasEtcd('')) process.env.PATH = `${unpackedFolder()}${delimiter}${process.env.PATH}`;
}

function unpackedFolder() {
  const cached = SOURCES.find(({ folder }) => hasEtcd(folder));
  if (cached) return cached.folder;

  for (const { name, tool, folder, fetch } of SOURCES) {
    if (!works(tool)) continue;
    console.error(`etcd or etcdctl is not on PATH. Unpacking ${name} into ${CACHE}.`);
    mkdirSync(CACHE, { recursive: true });
    fetch();
    if (hasEtcd(folder)) return folder;
  }
  console.error(
    'The tests need etcd and etcdctl 3.4 or later on PATH. Install them with "apt install etcd-server etcd-client", "dnf install etcd" or ' +
      '"brew install etcd", or from https://github.com/etcd-io/etcd/releases.',
  );
  return process.exit(1);
}

function fromDebian() {
  unpackDebian(['etcd-server', 'etcd-client'], CACHE);
}

function fromCondaForge() {
  const args = ['create', '--yes', '--quiet', '--prefix', join(CACHE, 'conda'), '-c', 'conda-forge', 'etcd'];
  spawnSync('micromamba', args, { cwd: CACHE, stdio: 'inherit' });
}

/** @param {string} folder Empty for PATH. */
function hasEtcd(folder) {
  return works(join(folder, 'etcd')) && works(join(folder, 'etcdctl'), 'version');
}

/** @param {string} program */
function works(program, argument = '--version') {
  return spawnSync(program, [argument]).status === 0;
}
