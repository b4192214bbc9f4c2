import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';

/** Whether every address of a host is one that only this machine can reach. Fails if it does not resolve. */
export async function isLoopback(host: string): Promise<boolean> {
  const loopback = new BlockList();
  // This also covers the same addresses mapped into IPv6.
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  const found = await lookup(host, { all: true });
  return (
    found.length > 0 &&
    found.every(({ address, family }) => loopback.check(address, family === 6 ? 'ipv6' : 'ipv4'))
  );
}
