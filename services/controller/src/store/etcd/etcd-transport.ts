import { messageOf, TailraceError } from '@tailrace/errors';
import type { Etcd3, IRangeRequest, IRangeResponse, ITxnRequest, ITxnResponse } from 'etcd3';
import type { EtcdEndpoint } from './etcd-endpoints.js';
import { EtcdMember, type EtcdTerms } from './etcd-member.js';

/**
 * Single attempts at etcd's calls, each with a deadline. All fail with `UNAVAILABLE`, and a failure moves later calls
 * to the next member. etcd3's own retries, leases, watches and elections hide outcomes that matter, so none is used.
 */
export class EtcdTransport {
  #members: readonly EtcdMember[];

  constructor(endpoints: readonly EtcdEndpoint[], terms: EtcdTerms) {
    this.#members = endpoints.map((endpoint) => new EtcdMember(endpoint, terms));
  }

  range(request: IRangeRequest): Promise<IRangeResponse> {
    return this.#call((client) => client.kv.range(request));
  }

  transact(request: ITxnRequest): Promise<ITxnResponse> {
    return this.#call((client) => client.kv.txn(request));
  }

  /** Lease ids are 64-bit, and stay strings. */
  async grantLease(ttlSeconds: number): Promise<string> {
    return (await this.#call((client) => client.leaseClient.leaseGrant({ TTL: ttlSeconds }))).ID;
  }

  /** False when the lease has expired or been revoked. */
  renewLease(id: string): Promise<boolean> {
    return this.#call(async (client) => {
      const stream = await client.leaseClient.leaseKeepAlive();
      return new Promise((resolve, reject) => {
        stream.on('data', ({ TTL }) => resolve(Number(TTL) > 0));
        stream.on('error', reject);
        stream.on('end', () => reject(new Error('it did not answer a lease renewal')));
        stream.write({ ID: id });
        stream.end();
      });
    });
  }

  /** Never fails: a lease that cannot be revoked expires. */
  async revokeLease(id: string): Promise<void> {
    for (const _member of this.#members) {
      try {
        await this.#call((client) => client.leaseClient.leaseRevoke({ ID: id }));
        return;
      } catch {}
    }
  }

  close(): void {
    for (const member of this.#members) member.close();
  }

  async #call<T>(use: (client: Etcd3) => Promise<T>): Promise<T> {
    const member = this.#members[0] as EtcdMember;
    try {
      return await member.call(use);
    } catch (cause) {
      this.#members = [...this.#members.filter((other) => other !== member), member];
      throw new TailraceError('UNAVAILABLE', `etcd at ${member.url} failed: ${messageOf(cause)}`);
    }
  }
}
