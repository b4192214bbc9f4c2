import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/**
 * The first of `count` consecutive free ports on loopback. They lie below the range that the system hands out by
 * itself, so that they stay free while a service restarts.
 */
export async function freePorts(count: number): Promise<number> {
  for (;;) {
    const first = randomInt(10_000, 20_000);
    const free = await Promise.all(Array.from({ length: count }, (_, index) => isFree(first + index)));
    if (free.every(Boolean)) return first;
  }
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
