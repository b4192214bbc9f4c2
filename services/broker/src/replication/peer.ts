import { backoffMs, Connection } from '@tailrace/connection';
import { fromWireError, TailraceError } from '@tailrace/errors';
import { type Address, type Platform, sleep, type Timer } from '@tailrace/platform';
import { violation } from '@tailrace/protocol';
import { DataCalls, type Reconcile, type StoredBatches, type StoredBatchesRequest } from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { BodyPool } from '../shard/body-pool.js';
import { Pusher } from './pusher.js';
import type { RemoteReplica } from './remote-replica.js';
import type { Throttle } from './throttle.js';

const CONNECT_TIMEOUT_MS = 2000;
const REQUEST_TIMEOUT_MS = 15_000;
const CONNECT_POLL_MS = 50;
const MAX_RECONCILED_AT_ONCE = 1000;
const WARNING_INTERVAL_MS = 30_000;

export interface PeerContext {
  readonly platform: Pick<Platform, 'clock' | 'random' | 'network'>;
  readonly logger: Logger;
  readonly throttle: Throttle;
  readonly bodies: BodyPool;
  isLive(brokerId: number): boolean;
  nextStreamId(): number;
}

export interface PeerIdentity {
  readonly brokerId: number;
  readonly brokerEpoch: number;
  /** Unknown for a broker that has not registered since a recovery. */
  readonly address: Address | undefined;
}

interface Link {
  readonly connection: Connection;
  /** Two lanes, so that a cold read for a follower that is catching up holds up no commit. */
  readonly live: Pusher;
  readonly backlog: Pusher;
}

/** One connection to one run of another broker's shard, for every partition that this shard leads and that one follows. */
export class Peer {
  readonly brokerId: number;
  readonly brokerEpoch: number;
  readonly #context: PeerContext;
  readonly #remotes = new Set<RemoteReplica>();
  readonly #unreconciled = new Set<RemoteReplica>();
  readonly #uncompared = new Set<RemoteReplica>();
  #isComparing = false;
  #copyCount = 0;
  /** Waiting out a failure. Those with as many failures share a timer, and so a request. */
  readonly #paused = new Map<number, { remotes: RemoteReplica[]; timer: Timer }>();
  readonly #closing = new AbortController();
  #link: Link | undefined;
  #warnedAtMs = -Infinity;

  constructor(context: PeerContext, identity: PeerIdentity) {
    this.#context = context;
    this.brokerId = identity.brokerId;
    this.brokerEpoch = identity.brokerEpoch;
    if (identity.address) void this.#stayConnected(identity.address);
  }

  get throttle(): Throttle {
    return this.#context.throttle;
  }

  get isUnused(): boolean {
    return this.#remotes.size + this.#copyCount === 0;
  }

  add(remote: RemoteReplica): void {
    this.#remotes.add(remote);
    this.#reconcileSoon(remote);
  }

  remove(remote: RemoteReplica): void {
    this.#remotes.delete(remote);
    this.#unreconciled.delete(remote);
    this.#uncompared.delete(remote);
    this.#link?.live.remove(remote);
    this.#link?.backlog.remove(remote);
  }

  /** Pushes whatever the follower has not been sent. */
  offer(remote: RemoteReplica): void {
    if (!this.#link || !remote.hasNews) return;
    (remote.isCatchingUp ? this.#link.backlog : this.#link.live).add(remote);
  }

  /** Tells the follower the tombstone floor, and asks how far it has compacted. */
  compareCompaction(remote: RemoteReplica): void {
    this.#uncompared.add(remote);
    if (this.#isComparing) return;
    this.#isComparing = true;
    this.#context.platform.clock.defer(() => void this.#compareAll());
  }

  /** Undefined when the peer has no sound copy, or cannot be asked now. */
  async copy(wanted: StoredBatchesRequest): Promise<StoredBatches | undefined> {
    const { clock } = this.#context.platform;
    this.#copyCount++;
    try {
      for (let waitedMs = 0; !this.#link && waitedMs < CONNECT_TIMEOUT_MS; waitedMs += CONNECT_POLL_MS)
        await sleep(clock, CONNECT_POLL_MS, this.#closing.signal);
      const request = { brokerEpoch: this.brokerEpoch, partitions: [], floors: [], wanted };
      return (await this.#link?.connection.call(DataCalls.reconcile, request))?.stored;
    } catch (error) {
      if (!(error instanceof TailraceError) && !this.#closing.signal.aborted) throw error;
      return undefined;
    } finally {
      this.#copyCount--;
    }
  }

  retryLater(remote: RemoteReplica, reason: TailraceError | undefined): void {
    // A follower often hears of a new epoch a moment after its leader.
    if (reason && reason.code !== 'UNAVAILABLE')
      this.#warn(`${remote.leader.replica.name}: ${reason.message}`);
    const { clock, random } = this.#context.platform;
    const failureCount = Math.min(remote.failureCount, 10);
    let group = this.#paused.get(failureCount);
    if (!group) {
      const remotes: RemoteReplica[] = [];
      const timer = clock.after(backoffMs(failureCount, random), () => {
        this.#paused.delete(failureCount);
        for (const each of remotes) if (each.streamId === 0) this.#reconcileSoon(each);
      });
      group = { remotes, timer };
      this.#paused.set(failureCount, group);
    }
    group.remotes.push(remote);
  }

  close(): void {
    this.#closing.abort();
    this.#link?.connection.close();
    for (const { timer } of this.#paused.values()) timer.cancel();
  }

  async #stayConnected(address: Address): Promise<void> {
    const { platform, isLive } = this.#context;
    const { signal } = this.#closing;
    let failuresWhileLive = 0;
    for (let failures = 1; !signal.aborted; failures++) {
      const reason = await new Promise<unknown>((onClose) => {
        const settings = {
          platform,
          connectTimeoutMs: CONNECT_TIMEOUT_MS,
          requestTimeoutMs: REQUEST_TIMEOUT_MS,
        };
        Connection.open(address, settings, { signal, onClose }).then((connection) => {
          failures = 1;
          failuresWhileLive = 0;
          if (signal.aborted) connection.close();
          else this.#connected(connection);
        }, onClose);
      });
      if (signal.aborted) return;
      this.#disconnected();
      // The controller notices a broker that has stopped sooner than this.
      failuresWhileLive = isLive(this.brokerId) && !this.isUnused ? failuresWhileLive + 1 : 0;
      if (failuresWhileLive > 15) this.#warn((reason as Error).message);
      await sleep(platform.clock, backoffMs(failures, platform.random), signal).catch(() => {});
    }
  }

  #connected(connection: Connection): void {
    if (!connection.isOpen) return;
    const { platform, bodies } = this.#context;
    this.#link = {
      connection,
      live: new Pusher(connection, platform.clock, bodies),
      backlog: new Pusher(connection, platform.clock, bodies, this.throttle),
    };
    this.#unreconciled.clear();
    for (const remote of this.#remotes) this.#reconcileSoon(remote);
  }

  #disconnected(): void {
    if (!this.#link) return;
    this.#link = undefined;
    for (const remote of this.#remotes) remote.endStream();
  }

  #reconcileSoon(remote: RemoteReplica): void {
    if (!this.#link || !this.#remotes.has(remote)) return;
    if (this.#unreconciled.size === 0) this.#context.platform.clock.defer(() => this.#reconcileAll());
    this.#unreconciled.add(remote);
  }

  #reconcileAll(): void {
    const remotes = [...this.#unreconciled];
    this.#unreconciled.clear();
    for (let at = 0; this.#link && at < remotes.length; at += MAX_RECONCILED_AT_ONCE) {
      void this.#reconcile(this.#link.connection, remotes.slice(at, at + MAX_RECONCILED_AT_ONCE));
    }
  }

  async #reconcile(connection: Connection, remotes: readonly RemoteReplica[]): Promise<void> {
    const partitions = remotes.map((remote) => remote.reconciliation(this.#context.nextStreamId()));
    const streamIdAt = (index: number) => (partitions[index] as Reconcile).streamId;
    try {
      const reply = await connection.call(DataCalls.reconcile, {
        brokerEpoch: this.brokerEpoch,
        partitions,
        floors: [],
      });
      for (const [index, remote] of remotes.entries()) {
        const answer = reply.partitions[index];
        if (!answer) throw violation('its reply does not match the request');
        if (answer.code === 0) void remote.onReconciled(streamIdAt(index), answer);
        else remote.onRefused(streamIdAt(index), fromWireError(answer));
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      if (!connection.isOpen) return;
      for (const [index, remote] of remotes.entries()) remote.onRefused(streamIdAt(index), error);
    }
  }

  async #compareAll(): Promise<void> {
    const waiting = [...this.#uncompared];
    this.#uncompared.clear();
    try {
      while (this.#link && waiting.length > 0) {
        const remotes = waiting.splice(0, MAX_RECONCILED_AT_ONCE);
        const floors = remotes.map((remote) => remote.tombstoneFloor);
        const request = { brokerEpoch: this.brokerEpoch, partitions: [], floors };
        const { cleanOffsets } = await this.#link.connection.call(DataCalls.reconcile, request);
        for (const [index, floor] of floors.entries())
          remotes[index]?.onCompared(floor, cleanOffsets[index] ?? 0);
      }
    } catch (error) {
      // Each asks again for as long as it has no answer.
      if (!(error instanceof TailraceError)) throw error;
    }
    this.#isComparing = false;
  }

  #warn(problem: string): void {
    const { platform, logger, isLive } = this.#context;
    const nowMs = platform.clock.monotonic();
    if (!isLive(this.brokerId) || nowMs - this.#warnedAtMs < WARNING_INTERVAL_MS) return;
    this.#warnedAtMs = nowMs;
    logger.warn(`Cannot replicate to broker ${this.brokerId}. ${problem}`);
  }
}
