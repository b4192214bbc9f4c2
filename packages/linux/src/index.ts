import type { Platform } from '@tailrace/platform';
import { nodePlatform, tcpNetwork } from '@tailrace/platform/node';
import { linuxDisk } from './disk.js';
import { SendfileSocket } from './sendfile-socket.js';

const linuxPlatform: Platform = { ...nodePlatform, disk: linuxDisk, network: tcpNetwork(SendfileSocket) };

/** The fastest platform that this system has: sendfile, maps and direct IO on 64-bit Linux, else the portable one. */
export function serverPlatform(): Platform {
  const supported = process.platform === 'linux' && (process.arch === 'x64' || process.arch === 'arm64');
  return supported ? linuxPlatform : nodePlatform;
}
