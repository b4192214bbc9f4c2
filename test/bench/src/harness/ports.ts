import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';

const LOOPBACK = '127.0.0.1';

export function addressOf(port: number): string {
  return `${LOOPBACK}:${port}`;
}

/** Ports that were all free at one moment, so no two are the same. Each is the first of `span` such ports in a row. */
export async function freePorts(count: number, span = 1): Promise<number[]> {
  const servers: Server[] = [];
  const hold = async (port: number) => {
    const server = createServer().listen(port, LOOPBACK);
    await once(server, 'listening');
    servers.push(server);
    return (server.address() as AddressInfo).port;
  };
  const ports: number[] = [];
  while (ports.length < count) {
    const first = await hold(0);
    const rest = await Promise.allSettled(
      Array.from({ length: span - 1 }, (_, index) => hold(first + index + 1)),
    );
    if (rest.every(({ status }) => status === 'fulfilled')) ports.push(first);
  }
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.end();
      resolve(true);
    });
    socket.on('error', () => resolve(false)).resume();
  });
}
