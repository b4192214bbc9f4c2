import { type Clock, repeat, type Timer } from '@tailrace/platform';
import { termEnded } from '../store-errors.js';
import type { EtcdTransport } from './etcd-transport.js';

const TTL_MS = 3_000;
const RENEW_INTERVAL_MS = 500;

/** A lease with a deadline of our own, counted from when each renewal was sent, so it never outlasts etcd's. */
export class EtcdLease {
  readonly id: string;
  readonly #etcd: EtcdTransport;
  readonly #clock: Clock;
  readonly #end = new AbortController();
  readonly #renewals: Timer;
  #expiry: Timer | undefined;
  #renewedAtMs = -Infinity;
  #revoking: Promise<void> | undefined;

  private constructor(etcd: EtcdTransport, clock: Clock, id: string) {
    this.id = id;
    this.#etcd = etcd;
    this.#clock = clock;
    this.#renewals = repeat(clock, RENEW_INTERVAL_MS, () => void this.#renew());
  }

  static async grant(etcd: EtcdTransport, clock: Clock): Promise<EtcdLease> {
    const sentAtMs = clock.monotonic();
    const lease = new EtcdLease(etcd, clock, await etcd.grantLease(TTL_MS / 1000));
    lease.#extendFrom(sentAtMs);
    return lease;
  }

  get ended(): AbortSignal {
    return this.#end.signal;
  }

  /** Stops relying on the lease at once, then revokes it. */
  end(reason: string): Promise<void> {
    this.#renewals.cancel();
    this.#expiry?.cancel();
    this.#end.abort(termEnded(reason));
    this.#revoking ??= this.#etcd.revokeLease(this.id);
    return this.#revoking;
  }

  async #renew(): Promise<void> {
    const sentAtMs = this.#clock.monotonic();
    // A failed renewal says nothing about the lease. The deadline decides.
    const held = await this.#etcd.renewLease(this.id).catch(() => undefined);
    if (held) this.#extendFrom(sentAtMs);
    else if (held === false) await this.end('its lease in etcd is gone');
  }

  #extendFrom(sentAtMs: number): void {
    if (this.ended.aborted || sentAtMs < this.#renewedAtMs) return;
    this.#renewedAtMs = sentAtMs;
    this.#expiry?.cancel();
    this.#expiry = this.#clock.after(
      Math.max(0, sentAtMs + TTL_MS - this.#clock.monotonic()),
      () => void this.end(`etcd has not renewed its lease for ${TTL_MS} ms`),
    );
  }
}
