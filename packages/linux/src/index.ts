import type { Platform } from '@tailrace/platform';
import { nodePlatform, tcpNetwork } from '@tailrace/platform/node';
import { linuxDisk } from './disk.js';
import { isHungUp } from './libc.js';
import { SendfileSocket } from './sendfile-socket.js';

const linuxPlatform: Platform = { ...nodePlatform, disk: linuxDisk, network: tcpNetwork(SendfileSocket) };

/** The fastest platform that this system has: sendfile, maps and direct IO on 64-bit Linux, else the portable one. */
export function serverPlatform(): Platform {
  return isSupported() ? linuxPlatform : nodePlatform;
}

/** Whether a write to this pipe would find no reader. Other systems tell only when one is tried. */
export function isReaderGone(descriptor: number): boolean {
  return isSupported() && isHungUp(descriptor);
}

function isSupported(): boolean {
  return process.platform === 'linux' && (process.arch === 'x64' || process.arch === 'arm64');
}
