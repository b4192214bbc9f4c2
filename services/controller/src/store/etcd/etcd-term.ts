import { messageOf } from '@tailrace/errors';
import { abortable, type Clock, sleep } from '@tailrace/platform';
import type { IRequestOp, ITxnRequest, ITxnResponse } from 'etcd3';
import type { Operation, Term } from '../metadata-store.js';
import type { EtcdKeys } from './etcd-keys.js';
import type { EtcdLease } from './etcd-lease.js';
import type { EtcdTransport } from './etcd-transport.js';

// etcd allows 128 operations and 1.5 MiB in a transaction. One operation is the transaction's id.
const MAX_TRANSACTION_OPERATIONS = 127;
const MAX_TRANSACTION_BYTES = 2 ** 20;
const PAGE_KEYS = 10_000;
const WRITE_ATTEMPTS = 10;
const RETRY_DELAY_MS = 100;

export interface EtcdContext {
  readonly etcd: EtcdTransport;
  readonly keys: EtcdKeys;
  readonly clock: Clock;
}

export class EtcdTerm implements Term {
  readonly #context: EtcdContext;
  readonly #lease: EtcdLease;
  readonly #leaderRevision: string;
  #transactionCount = 0;

  private constructor(context: EtcdContext, lease: EtcdLease, leaderRevision: string) {
    this.#context = context;
    this.#lease = lease;
    this.#leaderRevision = leaderRevision;
  }

  /** Undefined when another controller holds the leader key. */
  static async claim(context: EtcdContext, lease: EtcdLease, address: string): Promise<EtcdTerm | undefined> {
    const { etcd, keys } = context;
    const { succeeded, header } = await etcd.transact({
      compare: [{ key: keys.leader, target: 'Create', result: 'Equal', create_revision: 0 }],
      success: [
        { request_put: { key: keys.leader, value: Buffer.from(address), lease: lease.id } },
        { request_put: { key: keys.lastWrite, value: transactionId(lease, 0) } },
      ],
    });
    return succeeded ? new EtcdTerm(context, lease, header.revision) : undefined;
  }

  get ended(): AbortSignal {
    return this.#lease.ended;
  }

  async load(): Promise<Map<string, string>> {
    const { etcd, keys } = this.#context;
    const entries = new Map<string, string>();
    let from: Buffer = Buffer.from(keys.entries);
    let revision: string | undefined;
    for (;;) {
      const request = { key: from, range_end: keys.entriesEnd, limit: PAGE_KEYS, revision };
      const page = await abortable(etcd.range(request), this.ended);
      revision ??= page.header.revision;
      for (const { key, value } of page.kvs)
        entries.set(key.toString().slice(keys.entries.length), value.toString());
      const last = page.kvs.at(-1);
      if (!page.more || !last) return entries;
      from = Buffer.concat([last.key, Buffer.of(0)]);
    }
  }

  async write(operations: readonly Operation[]): Promise<void> {
    try {
      for (const requests of transactionsOf(operations, this.#context.keys.entries))
        await this.#commit(requests);
    } catch (error) {
      void this.#lease.end(`a write failed (${messageOf(error)})`);
      throw this.ended.reason;
    }
  }

  resign(): Promise<void> {
    return this.#lease.end('it has resigned');
  }

  /**
   * Each transaction replaces the previous one's id with its own, so it applies at most once however often or late it
   * arrives, and reading the id back tells whether an attempt that went unanswered was applied.
   */
  async #commit(requests: readonly IRequestOp[]): Promise<void> {
    const { leader, lastWrite } = this.#context.keys;
    const previousId = transactionId(this.#lease, this.#transactionCount);
    const id = transactionId(this.#lease, ++this.#transactionCount);
    const { succeeded, responses } = await this.#sendUntilAnswered({
      compare: [
        { key: leader, target: 'Create', result: 'Equal', create_revision: this.#leaderRevision },
        { key: lastWrite, target: 'Value', result: 'Equal', value: previousId },
      ],
      success: [...requests, { request_put: { key: lastWrite, value: id } }],
      failure: [{ request_range: { key: lastWrite } }],
    });
    if (!succeeded && !responses[0]?.response_range.kvs[0]?.value.equals(id)) {
      throw new Error('it no longer holds the leader key in etcd');
    }
  }

  async #sendUntilAnswered(transaction: ITxnRequest): Promise<ITxnResponse> {
    const { etcd, clock } = this.#context;
    this.ended.throwIfAborted();
    for (let attempt = 1; ; attempt++) {
      try {
        return await abortable(etcd.transact(transaction), this.ended);
      } catch (error) {
        if (attempt === WRITE_ATTEMPTS) throw error;
        await sleep(clock, RETRY_DELAY_MS, this.ended);
      }
    }
  }
}

function transactionId(lease: EtcdLease, count: number): Buffer {
  return Buffer.from(`${lease.id}/${count}`);
}

function* transactionsOf(operations: readonly Operation[], prefix: string): Generator<IRequestOp[]> {
  let requests: IRequestOp[] = [];
  let sizeBytes = 0;
  for (const operation of operations) {
    const key = Buffer.from(prefix + operation.key);
    const value = operation.value === undefined ? undefined : Buffer.from(operation.value);
    const operationBytes = key.length + (value?.length ?? 0);
    if (
      requests.length === MAX_TRANSACTION_OPERATIONS ||
      sizeBytes + operationBytes > MAX_TRANSACTION_BYTES
    ) {
      yield requests;
      requests = [];
      sizeBytes = 0;
    }
    requests.push(value ? { request_put: { key, value } } : { request_delete_range: { key } });
    sizeBytes += operationBytes;
  }
  yield requests;
}
