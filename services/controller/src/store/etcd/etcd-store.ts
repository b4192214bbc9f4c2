import type { Platform, TlsOptions } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { type OnReload, TlsCredentials } from '@tailrace/platform/tls';
import type { Password } from '@tailrace/rpc';
import type { MetadataStore, Term } from '../metadata-store.js';
import { storeClosed } from '../store-errors.js';
import { readEndpoints } from './etcd-endpoints.js';
import { etcdKeys } from './etcd-keys.js';
import { EtcdLease } from './etcd-lease.js';
import type { EtcdContext } from './etcd-term.js';
import { EtcdTerm } from './etcd-term.js';

export interface EtcdStoreOptions {
  /** `http://host:port`, `https://host:port` or `host:port` of each member. */
  readonly endpoints: readonly string[];
  /** What every key starts with: `/tailrace` by default. Clusters that share an etcd each need their own. */
  readonly prefix?: string;
  /** With it, an endpoint that has no scheme is TLS too. Without it, `https` trusts the system's authorities. */
  readonly tls?: TlsOptions | undefined;
  readonly onTlsReload?: OnReload | undefined;
  /** etcd's user and password. It is asked at each sign-in. */
  readonly login?: (() => Password) | undefined;
  readonly platform?: Pick<Platform, 'clock'>;
}

/** Connects on first use, so an etcd that is not up yet is no error. */
export async function openEtcdStore(options: EtcdStoreOptions): Promise<MetadataStore> {
  const { prefix = '/tailrace', platform = nodePlatform, tls, onTlsReload, login } = options;
  const endpoints = await readEndpoints(options.endpoints, { hasTlsFiles: !!tls, hasPassword: !!login });
  // etcd3 parses its .proto files as it loads, which an embedded cluster should not wait for.
  const { EtcdTransport } = await import('./etcd-transport.js');
  const etcd = new EtcdTransport(endpoints, { tls: new TlsCredentials(tls ?? {}, onTlsReload), login });
  return new EtcdStore({ etcd, keys: etcdKeys(prefix), clock: platform.clock });
}

/**
 * Nothing is watched. Only the active controller writes, so what it loaded stays true for its whole term, and a
 * standby asks for the leader key each time it tries to lead.
 */
class EtcdStore implements MetadataStore {
  readonly #context: EtcdContext;
  #lease: EtcdLease | undefined;
  #closed = false;

  constructor(context: EtcdContext) {
    this.#context = context;
  }

  async tryLead(address = ''): Promise<Term | undefined> {
    const { etcd, keys, clock } = this.#context;
    if (this.#closed) throw storeClosed();
    if ((await etcd.range({ key: keys.leader })).kvs.length > 0) return undefined;

    const lease = await EtcdLease.grant(etcd, clock);
    this.#lease = lease;
    let term: Term | undefined;
    try {
      if (this.#closed) throw storeClosed();
      term = await EtcdTerm.claim(this.#context, lease, address);
      return term;
    } finally {
      // This also removes a leader key whose claim went unanswered.
      if (!term) await lease.end('it was not elected');
    }
  }

  async leaderAddress(): Promise<string | undefined> {
    const { etcd, keys } = this.#context;
    if (this.#closed) throw storeClosed();
    return (await etcd.range({ key: keys.leader })).kvs[0]?.value.toString() || undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#lease?.end('it is stopping');
    this.#context.etcd.close();
  }
}
