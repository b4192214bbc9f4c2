import { messageOf, TailraceError } from '@tailrace/errors';
import { parseAddress } from '@tailrace/platform';
import { noop } from 'cockatiel';
import { Etcd3, type IRangeRequest, type IRangeResponse, type ITxnRequest, type ITxnResponse } from 'etcd3';

const CALL_TIMEOUT_MS = 5_000;
/** Short enough for a renewal to reach another member before the lease runs out. */
const LEASE_CALL_TIMEOUT_MS = 1_000;
/** A transaction is safe to send again, and every failover waits behind one that is stuck on a frozen member. */
const TRANSACTION_TIMEOUT_MS = 1_500;

/**
 * Single attempts at etcd's calls, each with a deadline. All fail with `UNAVAILABLE`, and a failure moves later calls
 * to the next member. etcd3's own retries, leases, watches and elections hide outcomes that matter, so none is used.
 */
export class EtcdTransport {
  #members: readonly { endpoint: string; client: Etcd3 }[];

  constructor(endpoints: readonly string[]) {
    if (endpoints.length === 0)
      throw new TailraceError('INVALID_ARGUMENT', 'Give at least one etcd endpoint.');
    this.#members = endpoints.map((endpoint) => ({ endpoint, client: connect(endpoint) }));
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
    for (const { client } of this.#members) client.close();
  }

  async #call<T>(use: (client: Etcd3) => Promise<T>): Promise<T> {
    const member = this.#members[0] as { endpoint: string; client: Etcd3 };
    try {
      return await use(member.client);
    } catch (cause) {
      this.#members = [...this.#members.filter((other) => other !== member), member];
      throw new TailraceError('UNAVAILABLE', `etcd at ${member.endpoint} failed: ${messageOf(cause)}`);
    }
  }
}

function timeoutMsOf(service: string, method: string): number {
  if (method === 'txn') return TRANSACTION_TIMEOUT_MS;
  return service === 'Lease' && method !== 'leaseGrant' ? LEASE_CALL_TIMEOUT_MS : CALL_TIMEOUT_MS;
}

function connect(endpoint: string): Etcd3 {
  const host = endpoint.trim().replace(/\/$/, '');
  parseAddress(host.replace(/^https?:\/\//, ''));
  return new Etcd3({
    hosts: host,
    faultHandling: { host: () => noop, global: noop },
    defaultCallOptions: ({ service, method }) => ({
      // gRPC takes deadlines in real time, whatever clock the controller runs on.
      deadline: Date.now() + timeoutMsOf(service, method),
    }),
    grpcOptions: {
      'grpc.max_receive_message_length': 64 * 2 ** 20,
      // etcd3 replaces a channel that failed, and the new one must not inherit its reconnect backoff.
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_retries': 0,
      'grpc.enable_http_proxy': 0,
    },
  });
}
