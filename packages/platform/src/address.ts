import { TailraceError } from '@tailrace/errors';
import type { Address } from './network.js';

/** Reads `host:port` or `[ipv6]:port`. */
export function parseAddress(text: string): Address {
  const match = /^(?:\[([\w:.%]+)\]|([^\s:/[\]]+)):(\d{1,5})$/.exec(text.trim());
  const host = match?.[1] ?? match?.[2];
  const port = Number(match?.[3]);
  if (host === undefined || port < 1 || port > 65535) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${JSON.stringify(text)} is not an address. Give a host and a port, such as 127.0.0.1:9092.`,
    );
  }
  return { host, port };
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Whether listening on this host is listening on every interface, so that it is no use to a peer. */
export function isEveryInterface(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}
