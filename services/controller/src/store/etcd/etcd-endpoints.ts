import { TailraceError } from '@tailrace/errors';
import { type Address, parseAddress } from '@tailrace/platform';
import { isLoopback } from '@tailrace/platform/node';

export interface EtcdEndpoint {
  /** As it was given. It holds no credentials, so it may be logged. */
  readonly url: string;
  readonly address: Address;
  readonly isTls: boolean;
}

interface Terms {
  readonly hasTlsFiles: boolean;
  readonly hasPassword: boolean;
}

/** Refuses any list that would put a secret in a log, or on the network in the clear. */
export async function readEndpoints(urls: readonly string[], terms: Terms): Promise<EtcdEndpoint[]> {
  if (urls.length === 0) throw invalid('Give at least one etcd endpoint.');
  // Before any is quoted: a comma in a password leaves a part of it in an item with no @.
  if (urls.some((url) => url.includes('@')))
    throw invalid(
      "An etcd URL cannot hold credentials. Give etcd's user and its password file on their own.",
    );
  return Promise.all(urls.map((url) => readEndpoint(url.trim().replace(/\/$/, ''), terms)));
}

async function readEndpoint(url: string, { hasTlsFiles, hasPassword }: Terms): Promise<EtcdEndpoint> {
  if (/[?#]/.test(url)) throw invalid('An etcd URL has only a scheme, a host and a port.');
  const address = parseAddress(url.replace(/^https?:\/\//, ''));
  if (hasTlsFiles && url.startsWith('http://'))
    throw invalid(`${url} would not use the certificates that were given for etcd. Use https.`);
  const isTls = hasTlsFiles || url.startsWith('https://');
  if (hasPassword && !isTls && !(await isLoopback(address.host).catch(() => false)))
    throw invalid(`etcd's password would cross the network to ${url} in the clear. Use https.`);
  return { url, address, isTls };
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message);
}
