import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../support/processes.js';

// A set is one archive, and never changes once it is committed:
//
//   cluster/        an embedded cluster's folder. Broker 1 was stopped cleanly; broker 2 and the controller were killed
//   etcd.json       the same metadata as etcd holds it
//   contents.json   the survey of the cluster that wrote it
const SETS = join(import.meta.dirname, 'sets');

export const PASSWORDS = { admin: 'stored-admin-password', billing: 'stored-billing-password' };

/** Oldest first. */
export const setNumbers = () =>
  readdirSync(SETS)
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);

const archiveOf = (number) => join(SETS, `${number}.tar.gz`);

export function pathsIn(folder) {
  return {
    folder,
    cluster: join(folder, 'cluster'),
    controller: join(folder, 'cluster/controller'),
    broker: (id) => join(folder, `cluster/broker-${id}`),
    etcd: join(folder, 'etcd.json'),
    contents: join(folder, 'contents.json'),
  };
}

/** Gives a copy that lasts as long as the test. */
export function unpack(number) {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzmf', archiveOf(number), '--no-same-owner', '-C', folder]);
  return pathsIn(folder);
}

export function packNewSet(folder) {
  const archive = archiveOf((setNumbers().at(-1) ?? 0) + 1);
  execFileSync('tar', ['-czf', archive, '--numeric-owner', '-C', folder, '.']);
  return archive;
}

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
