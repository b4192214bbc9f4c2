// What Linux counts about processes and disks.

import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const TICKS_PER_SECOND = 100;
const SECTOR_BYTES = 512;

/** User and system time of all the process's threads. */
export async function cpuSeconds(pid: number): Promise<number> {
  const line = await readFile(`/proc/${pid}/stat`, 'utf8');
  const [userTicks, systemTicks] = line
    .slice(line.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 13);
  return (Number(userTicks) + Number(systemTicks)) / TICKS_PER_SECOND;
}

/** Busy time of all cores, interrupts included. */
export async function machineCpuSeconds(): Promise<number> {
  const [, user, nice, system, , , hardInterrupt, softInterrupt] = (
    await readFile('/proc/stat', 'utf8')
  ).split(/ +/);
  const busy = [user, nice, system, hardInterrupt, softInterrupt];
  return busy.reduce((total, ticks) => total + Number(ticks), 0) / TICKS_PER_SECOND;
}

export async function resetPeakRss(pid: number): Promise<void> {
  await writeFile(`/proc/${pid}/clear_refs`, '5');
}

async function statusBytes(pid: number, field: string): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB$`, 'm').exec(status)?.[1]) * 1024;
}

export function rssBytes(pid: number): Promise<number> {
  return statusBytes(pid, 'VmRSS');
}

export function peakRssBytes(pid: number): Promise<number> {
  return statusBytes(pid, 'VmHWM');
}

/** What the process has read by system calls of any kind, and what it has made the disk read. */
export async function readBytes(pid: number): Promise<{ byCalls: number; fromDisk: number }> {
  const io = await readFile(`/proc/${pid}/io`, 'utf8');
  return {
    byCalls: Number(/^rchar: (\d+)$/m.exec(io)?.[1]),
    fromDisk: Number(/^read_bytes: (\d+)$/m.exec(io)?.[1]),
  };
}

/** All bytes written to the device that holds the folder, or NaN when no single block device does. */
export async function deviceWrittenBytes(folder: string): Promise<number> {
  const { dev } = await stat(folder);
  const major = (dev >> 8) & 0xfff;
  const minor = (dev & 0xff) | ((dev >>> 12) & 0xfff00);
  const path = `/sys/dev/block/${major}:${minor}/stat`;
  if (!existsSync(path)) return Number.NaN;
  return Number((await readFile(path, 'utf8')).trim().split(/\s+/)[6]) * SECTOR_BYTES;
}

/** Files named `<base offset>.log` at any depth, but for internal topics', while the broker may be deleting them. */
export async function countSegments(folder: string, minBaseOffset = 0): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw error;
  });
  let count = 0;
  for (const entry of entries) {
    if (/^__(transaction|groups|consumer)/.test(entry.name)) continue;
    if (entry.isDirectory()) count += await countSegments(join(folder, entry.name), minBaseOffset);
    else if (/^\d+\.log/.test(entry.name) && Number.parseInt(entry.name, 10) >= minBaseOffset) count++;
  }
  return count;
}
