import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from './processes.js';

const UNSHARE = process.getuid?.() === 0 ? ['--mount'] : ['--mount', '--map-root-user'];

export const canMount = spawnSync('unshare', [...UNSHARE, 'true']).status === 0;

/** The path of a tmpfs in a mount namespace of its own. It goes with its holder, which ends when this process does. */
export async function smallDisk(sizeBytes: number): Promise<string> {
  const folder = temporaryFolder();
  const script = 'mount -t tmpfs -o "size=$1" tmpfs "$2" && echo && exec cat';
  const holder = spawn('unshare', [...UNSHARE, 'sh', '-c', script, 'sh', `${sizeBytes}`, folder]);
  onTestFinished(() => void holder.stdin.end());
  const isMounted = await Promise.race([
    once(holder.stdout, 'data').then(() => true),
    once(holder, 'exit').then(() => false),
  ]);
  if (!isMounted) throw new Error(`No tmpfs could be mounted on ${folder}.`);
  return `/proc/${holder.pid}/root${folder}`;
}
