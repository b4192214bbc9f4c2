import type { Clock } from '@tailrace/platform';
import type { QuotaSubject } from '@tailrace/rpc';
import { type AccessView, keyOfSubject } from '@tailrace/security';
import type { Peer } from '../peer.js';
import { type Bucket, bucketOf, type Ledger } from './ledger.js';

/** A connection that waits for its quota looks again this often, so that a change reaches it. */
export const RECHECK_MS = 250;
const DEFAULT = '';

type Direction = 'inBytesPerSecond' | 'outBytesPerSecond';

export interface MeterContext {
  readonly access: AccessView;
  readonly clock: Clock;
  readonly ledger: Ledger;
}

/**
 * Holds one direction of a connection to its quota. Bytes are charged after they have passed, and the connection then
 * waits until they are paid for, so a subject's connections take turns.
 */
export class Meter {
  readonly #context: MeterContext;
  readonly #peer: Peer;
  readonly #direction: Direction;
  #bucket: Bucket | undefined;
  /** What the bucket was chosen by. */
  #accessVersion = -1;
  #clientId = '';
  #notBeforeMs = 0;

  constructor(context: MeterContext, peer: Peer, direction: Direction) {
    this.#context = context;
    this.#peer = peer;
    this.#direction = direction;
  }

  /** How long until more may pass. */
  get waitMs(): number {
    return this.#current() ? Math.max(0, this.#notBeforeMs - this.#context.clock.monotonic()) : 0;
  }

  /** The most to pass at once: a second's worth. */
  get stepBytes(): number {
    return Math.ceil(this.#current()?.bytesPerSecond ?? Infinity);
  }

  charge(sizeBytes: number): void {
    const bucket = this.#current();
    if (bucket) this.#book(bucket, sizeBytes);
  }

  #book(bucket: Bucket, sizeBytes: number): void {
    const { clock, ledger } = this.#context;
    this.#notBeforeMs = clock.monotonic() + ledger.charge(bucket, sizeBytes);
  }

  #current(): Bucket | undefined {
    const { access } = this.#context;
    if (access.quotas.size === 0) return undefined;
    const { principal, clientId } = this.#peer;
    if (!principal || principal.kind === 'service') return undefined;
    if (access.version === this.#accessVersion && clientId === this.#clientId) return this.#bucket;
    this.#accessVersion = access.version;
    this.#clientId = clientId;
    const bucket = this.#choose(principal.kind === 'user' ? principal.name : DEFAULT, clientId);
    // A new connection takes on its subject's debt.
    if (bucket && bucket.key !== this.#bucket?.key) this.#book(bucket, 0);
    this.#bucket = bucket;
    return bucket;
  }

  /** In Kafka's order. A default is a quota for each, and not one for all. */
  #choose(user: string, clientId: string): Bucket | undefined {
    for (const ofUser of [user, DEFAULT, undefined]) {
      for (const ofClient of [clientId, DEFAULT, undefined]) {
        const quota = this.#context.access.quotas.get(keyOfSubject({ user: ofUser, clientId: ofClient }));
        const bytesPerSecond = quota?.[this.#direction];
        if (bytesPerSecond === undefined) continue;
        const sharedBy: QuotaSubject = {
          user: ofUser === undefined ? undefined : user,
          clientId: ofClient === undefined ? undefined : clientId,
        };
        return bucketOf(`${this.#direction} ${keyOfSubject(sharedBy)}`, Math.max(1, bytesPerSecond));
      }
    }
    return undefined;
  }
}
