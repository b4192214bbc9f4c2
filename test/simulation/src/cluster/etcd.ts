import type { MetadataStore, Operation, Term } from '@tailrace/controller';
import { TailraceError } from '@tailrace/errors';
import { abortable, type Clock, deferred, repeat, type Timer } from '@tailrace/platform';
import type { World } from '../world.js';

const LEASE_MS = 3000;
const RENEW_INTERVAL_MS = 500;
const CALL_TIMEOUT_MS = 2000;
const LATENCY_MS = 1;

interface Lease {
  readonly address: string | undefined;
  expiresAtMs: number;
}

/** What the controllers can see of etcd: keys, and one leased leader key that fences every write. */
export class SimulatedEtcd {
  entries = new Map<string, string>();
  readonly world: World;
  #leader: Lease | undefined;
  /** By controller: calls wait for these before they arrive. */
  readonly #stalls = new Map<string, Promise<unknown>>();

  constructor(world: World) {
    this.world = world;
  }

  /** Holds back these controllers' calls, while leases go on expiring. */
  stall(controllers: readonly string[], until: Promise<void>): void {
    for (const name of controllers) this.#stalls.set(name, Promise.all([this.#stalls.get(name), until]));
  }

  /** Loses everything, or goes back to a snapshot. */
  restore(entries: ReadonlyMap<string, string>): void {
    this.entries = new Map(entries);
    this.#leader = undefined;
  }

  holds(lease: Lease | undefined): boolean {
    return lease !== undefined && this.#leader === lease && lease.expiresAtMs > this.world.clock.monotonic();
  }

  storeFor(controller: string, clock: Clock): MetadataStore {
    let term: SimulatedTerm | undefined;
    const call: Call = (action) => this.#call(controller, clock, action);
    return {
      tryLead: async (address) => {
        const sentAtMs = clock.monotonic();
        const lease = await call(() => this.#claim(address));
        if (!lease) return undefined;
        term = new SimulatedTerm(this, lease, clock, call, sentAtMs);
        return term;
      },
      leaderAddress: () => call(() => (this.holds(this.#leader) ? this.#leader?.address : undefined)),
      close: async () => term?.resign(),
    };
  }

  #claim(address: string | undefined): Lease | undefined {
    if (this.holds(this.#leader)) return undefined;
    this.#leader = { address, expiresAtMs: this.world.clock.monotonic() + LEASE_MS };
    return this.#leader;
  }

  /** The action happens even if the caller has died or given up by then, and its answer may be lost. */
  #call<T>(controller: string, clock: Clock, action: () => T): Promise<T> {
    const { world } = this;
    const answer = deferred<T>();
    const timeout = clock.after(CALL_TIMEOUT_MS, () =>
      answer.reject(new TailraceError('UNAVAILABLE', 'etcd did not answer.')),
    );
    const delayMs = world.flakes() ? world.pick([20, 100, 400]) : world.random.latencyMs(LATENCY_MS);
    world.clock.after(delayMs, async () => {
      await this.#stalls.get(controller);
      const result = action();
      if (world.flakes() && world.random.chance(0.1)) return;
      clock.after(LATENCY_MS, () => {
        timeout.cancel();
        answer.resolve(result);
      });
    });
    return answer.promise;
  }
}

type Call = <T>(action: () => T) => Promise<T>;

class SimulatedTerm implements Term {
  readonly #etcd: SimulatedEtcd;
  readonly #lease: Lease;
  readonly #clock: Clock;
  readonly #call: Call;
  readonly #end = new AbortController();
  readonly #renewals: Timer;
  #deadline: Timer | undefined;

  constructor(etcd: SimulatedEtcd, lease: Lease, clock: Clock, call: Call, grantedAtMs: number) {
    this.#etcd = etcd;
    this.#lease = lease;
    this.#clock = clock;
    this.#call = call;
    this.#renewals = repeat(clock, RENEW_INTERVAL_MS, () => void this.#renew());
    this.#extendFrom(grantedAtMs);
  }

  get ended(): AbortSignal {
    return this.#end.signal;
  }

  load(): Promise<Map<string, string>> {
    return abortable(
      this.#call(() => new Map([...this.#etcd.entries].sort(([one], [other]) => (one < other ? -1 : 1)))),
      this.ended,
    );
  }

  /** Transactions may be far smaller than etcd's, so that a small write too can be left half done. */
  async write(operations: readonly Operation[]): Promise<void> {
    const { random } = this.#etcd.world;
    try {
      for (let done = 0; done < operations.length; ) {
        this.ended.throwIfAborted();
        const transaction = operations.slice(done, done + 1 + random.below(2 * operations.length));
        const applied = this.#call(() => this.#apply(transaction));
        if (!(await abortable(applied, this.ended))) throw new Error('The leader key is gone.');
        done += transaction.length;
      }
    } catch {
      void this.resign();
      throw this.ended.reason;
    }
  }

  async resign(): Promise<void> {
    if (this.ended.aborted) return;
    this.#renewals.cancel();
    this.#deadline?.cancel();
    this.#end.abort(new TailraceError('NOT_ACTIVE_CONTROLLER', "This controller's term has ended."));
    await this.#call(() => {
      this.#lease.expiresAtMs = 0;
    }).catch(() => {});
  }

  #apply(transaction: readonly Operation[]): boolean {
    if (!this.#etcd.holds(this.#lease)) return false;
    for (const { key, value } of transaction) {
      if (value === undefined) this.#etcd.entries.delete(key);
      else this.#etcd.entries.set(key, value);
    }
    return true;
  }

  async #renew(): Promise<void> {
    const sentAtMs = this.#clock.monotonic();
    const held = await this.#call(() => {
      if (!this.#etcd.holds(this.#lease)) return false;
      this.#lease.expiresAtMs = this.#clock.monotonic() + LEASE_MS;
      return true;
    }).catch(() => undefined);
    if (held) this.#extendFrom(sentAtMs);
    else if (held === false) await this.resign();
  }

  #extendFrom(sentAtMs: number): void {
    if (this.ended.aborted) return;
    this.#deadline?.cancel();
    this.#deadline = this.#clock.after(
      sentAtMs + LEASE_MS - this.#clock.monotonic(),
      () => void this.resign(),
    );
  }
}
