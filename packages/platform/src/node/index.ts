import { randomBytes } from 'node:crypto';
import type { Network } from '../network.js';
import type { Platform } from '../platform.js';
import type { Random } from '../random.js';
import { nodeClock } from './clock.js';
import { nodeDisk, openDescriptor } from './disk.js';
import { tcpNetwork } from './network.js';
import { NodeSocket } from './socket.js';

export { isLoopback } from './loopback.js';
export { listenOn, listenTcp } from './network.js';
export { nodeClock, nodeDisk };

export const nodeRandom: Random = { fraction: Math.random, bytes: (count) => randomBytes(count) };

export const nodeNetwork: Network = tcpNetwork(NodeSocket);

/** Works wherever Node does. */
export const nodePlatform: Platform = {
  clock: nodeClock,
  random: nodeRandom,
  disk: nodeDisk,
  network: nodeNetwork,
};

// The parts that a platform for one operating system builds on.
export { NodeFile } from './file.js';
export { lockFolder } from './folder-lock.js';
export { NodeSocket, openDescriptor, tcpNetwork };
