import type { Connection, Router } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { repeat, type Timer } from '@tailrace/platform';
import {
  decodeProduceReply,
  encodeProduceRequest,
  FrameType,
  PRODUCE_ENTRY_OVERHEAD_BYTES,
  type ProduceEntry,
  type ProduceResult,
  violation,
} from '@tailrace/protocol';
import { DataCalls } from '@tailrace/rpc';
import type { Batch } from './batch.js';
import { findLagging, type LagQuery } from './lag.js';
import type { ProducerSettings } from './options.js';
import type { ProducerIdSlot } from './sequencer.js';

/** A request is overdue at the second check that finds it unanswered. */
const CHECK_MS = 500;
/** A batch costs both sides as much as dozens of records, so the more partitions a bulk load has, the longer they fill. */
const BULK_LINGER_MS_PER_BATCH = 0.05;
const MAX_BULK_LINGER_MS = 100;

/** When `hurried`, nothing lingers. In `bulk`, records come as fast as they can be taken, and there is memory for more. */
export type Pace = 'hurried' | 'bulk' | 'usual';

/** A partition as its lane sees it. Once offered, it has a batch to give until that is taken or it is withdrawn. */
export interface BatchSource {
  /** Whether the next batch has nothing to gain from lingering. */
  readonly isNextRipe: boolean;
  /** Compression can only lower it. */
  readonly nextSizeBytes: number;
  /** Rises when the partition abandons the attempts that it has under way. It wants no news of those. */
  readonly generation: number;
  readonly lagQuery: LagQuery;
  /** Whether the next batch can be taken. If not, it is being compressed, and the partition offers itself again. */
  finishNext(): boolean;
  /** Starts an attempt, which ends with one of the next three unless it is abandoned. A retry is never unripe. */
  take(): { batch: Batch; entry: ProduceEntry; isUnripe: boolean };
  onWritten(batch: Batch, baseOffset: number, wasPrompt: boolean): void;
  onConflict(batch: Batch, endOffset: number): void;
  onFailed(batch: Batch, error: TailraceError, mayHaveWritten: boolean): void;
  /** The next batch could not even be sent. */
  onBlocked(error: TailraceError): void;
  /** Abandons its attempts and makes them again, in the lane for its kind of partition. */
  regroup(isLagging: boolean): void;
}

export interface LaneContext {
  readonly settings: ProducerSettings;
  readonly router: Router;
  readonly producerId: ProducerIdSlot;
  /** Has every lane pumped at the end of this turn of the event loop. */
  wake(): void;
}

/** Both share one connection. */
export interface Lanes {
  readonly main: Lane;
  readonly lagging: Lane;
}

interface Request {
  readonly sources: BatchSource[];
  readonly batches: Batch[];
  readonly entries: ProduceEntry[];
  readonly generations: number[];
  hasUnripe: boolean;
  checkCount: number;
}

/**
 * A way to one shard: it decides when partitions' batches leave, and packs them into requests. A reply waits for its
 * slowest partition, so partitions that lag, waiting for a follower, get a lane apart from the rest.
 */
export class Lane {
  readonly #context: LaneContext;
  readonly #address: string;
  readonly #isForLagging: boolean;
  /** Partitions whose next batch is lingering. */
  readonly #gathering = new Set<BatchSource>();
  /** Partitions whose next batch goes as soon as there is room, in turn. It keeps filling until then. */
  readonly #due = new Set<BatchSource>();
  #gatheringSinceMs = 0;
  #lingerTimer: Timer | undefined;
  readonly #inFlight = new Set<Request>();
  #checker: Timer | undefined;
  #isProbing = false;
  #unripeInFlightCount = 0;
  #isPreparing = false;

  constructor(context: LaneContext, address: string, isForLagging: boolean) {
    this.#isForLagging = isForLagging;
    this.#context = context;
    this.#address = address;
  }

  offer(source: BatchSource): void {
    if (source.isNextRipe) {
      this.#stopGathering(source);
      this.#due.add(source);
    } else if (!this.#due.has(source)) {
      if (this.#gathering.size === 0) this.#startLinger();
      this.#gathering.add(source);
    }
    this.#context.wake();
  }

  withdraw(source: BatchSource): void {
    this.#due.delete(source);
    this.#stopGathering(source);
  }

  forgetRequests(): void {
    for (const request of this.#inFlight) this.#retire(request);
  }

  /** Sends what is due. */
  pump(pace: Pace): void {
    const { router, settings } = this.#context;
    if (this.#gathering.size > 0 && !this.#shouldLinger(pace)) this.#endLinger();
    if (this.#due.size === 0) return;

    const connection = router.openConnection(this.#address);
    if (!connection || this.#lacksProducerId) {
      if (!this.#isPreparing) void this.#prepare();
      return;
    }
    while (this.#due.size > 0 && this.#inFlight.size < settings.maxInFlight) {
      const request = this.#fillRequest();
      if (request.entries.length > 0) void this.#send(connection, request);
    }
  }

  /** A transaction gets its own from the coordinator. */
  get #lacksProducerId(): boolean {
    const { producerId, settings } = this.#context;
    return producerId.current === undefined && settings.transactionalId === undefined;
  }

  #shouldLinger(pace: Pace): boolean {
    const { lingerMs, platform } = this.#context.settings;
    if (pace === 'hurried') return false;
    if (lingerMs !== 'auto') return lingerMs > 0;
    // Only requests with unripe batches count, or one busy partition would keep the quiet ones waiting for ever.
    if (this.#unripeInFlightCount > 0) return true;
    if (pace !== 'bulk') return false;
    const limitMs = Math.min(MAX_BULK_LINGER_MS, this.#gathering.size * BULK_LINGER_MS_PER_BATCH);
    if (platform.clock.monotonic() - this.#gatheringSinceMs >= limitMs) return false;
    // The load may end with this turn.
    this.#context.wake();
    return true;
  }

  #stopGathering(source: BatchSource): void {
    if (this.#gathering.delete(source) && this.#gathering.size === 0) this.#endLinger();
  }

  #startLinger(): void {
    const { lingerMs, platform } = this.#context.settings;
    this.#gatheringSinceMs = platform.clock.monotonic();
    if (lingerMs === 'auto' || lingerMs === 0) return;
    this.#lingerTimer = platform.clock.after(lingerMs, () => {
      this.#endLinger();
      this.#context.wake();
    });
  }

  #endLinger(): void {
    this.#lingerTimer?.cancel();
    this.#lingerTimer = undefined;
    for (const source of this.#gathering) this.#due.add(source);
    this.#gathering.clear();
  }

  async #prepare(): Promise<void> {
    const { router, producerId } = this.#context;
    this.#isPreparing = true;
    try {
      const connection = await router.awaitLeader(router.connection(this.#address));
      if (this.#lacksProducerId) {
        const reply = await router.awaitLeader(connection.call(DataCalls.producerId, {}));
        producerId.current ??= reply.producerId;
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      for (const source of [...this.#due]) source.onBlocked(error);
    }
    this.#isPreparing = false;
    this.#context.wake();
  }

  /** One batch from each partition in turn. A partition that has another offers itself again, at the back. */
  #fillRequest(): Request {
    const request: Request = {
      sources: [],
      batches: [],
      entries: [],
      generations: [],
      hasUnripe: false,
      checkCount: 0,
    };
    let roomBytes = this.#context.settings.requestRoomBytes;
    let turnsLeft = this.#due.size;
    for (const source of this.#due) {
      if (turnsLeft-- === 0 || PRODUCE_ENTRY_OVERHEAD_BYTES + source.nextSizeBytes > roomBytes) break;
      this.#due.delete(source);
      if (!source.finishNext()) continue;
      const { batch, entry, isUnripe } = source.take();
      request.hasUnripe ||= isUnripe;
      request.sources.push(source);
      request.generations.push(source.generation);
      request.batches.push(batch);
      request.entries.push(entry);
      roomBytes -= PRODUCE_ENTRY_OVERHEAD_BYTES + entry.batch.length;
    }
    return request;
  }

  async #send(connection: Connection, request: Request): Promise<void> {
    const { sources, batches, generations } = request;
    this.#inFlight.add(request);
    if (request.hasUnripe) this.#unripeInFlightCount++;
    this.#checker ??= repeat(this.#context.settings.platform.clock, CHECK_MS, () => this.#check());
    const reply = await this.#context.router.awaitLeader(this.#exchange(connection, request));
    this.#retire(request);

    sources.forEach((source, index) => {
      if (source.generation !== generations[index]) return;
      const batch = batches[index] as Batch;
      if (reply instanceof TailraceError) {
        source.onFailed(batch, reply, true);
        return;
      }
      const { baseOffset, error } = reply[index] as ProduceResult;
      if (!error) source.onWritten(batch, baseOffset, !isOverdue(request));
      else if (error.code === 'OFFSET_CONFLICT') source.onConflict(batch, baseOffset);
      else source.onFailed(batch, error, canFollowAppend(error));
    });
  }

  #retire(request: Request): void {
    if (this.#inFlight.delete(request) && request.hasUnripe) this.#unripeInFlightCount--;
    this.#context.wake();
  }

  #check(): void {
    if (this.#inFlight.size === 0) {
      this.#checker?.cancel();
      this.#checker = undefined;
    }
    for (const request of this.#inFlight) request.checkCount++;
    if (!this.#isProbing && [...this.#inFlight].some(isOverdue)) void this.#probe();
  }

  /** Asks the shard what its overdue requests wait for, and sets aside those in which partitions hold each other up. */
  async #probe(): Promise<void> {
    const connection = this.#context.router.openConnection(this.#address);
    if (!connection) return;
    const overdue = [...this.#inFlight].filter(isOverdue);
    this.#isProbing = true;
    const lagging = await findLagging(connection, new Set(overdue.flatMap(waitingSources)));
    this.#isProbing = false;
    if (!lagging) return;

    const stuck = overdue.filter((request) => this.#inFlight.has(request));
    const waiting = stuck.flatMap(waitingSources);
    const hasAbandoned = waiting.length < stuck.flatMap(({ sources }) => sources).length;
    // With none lagging the shard itself is slow, and to send again would only add to its work.
    const isMixedUp =
      lagging.size > 0 && waiting.some((source) => lagging.has(source) !== this.#isForLagging);
    if (!hasAbandoned && !isMixedUp) return;
    for (const request of stuck) this.#retire(request);
    for (const source of new Set(waiting)) source.regroup(lagging.has(source));
  }

  async #exchange(
    connection: Connection,
    { batches, entries }: Request,
  ): Promise<ProduceResult[] | TailraceError> {
    const { acks, transactionalId } = this.#context.settings;
    const body = encodeProduceRequest({ acks, transactionalId, entries });
    for (const batch of batches) batch.hold();
    const released = () => {
      for (const batch of batches) batch.release();
    };
    try {
      const results = decodeProduceReply(await connection.request(FrameType.produce, body, released));
      return results.length === entries.length ? results : violation('its reply does not match the request');
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      return error;
    }
  }
}

/** Any other error means that nothing was appended. */
function canFollowAppend(error: TailraceError): boolean {
  return hasCode(error, 'NOT_LEADER', 'NOT_COMMITTED', 'TIMEOUT', 'DISK_FAILED');
}

function isOverdue({ checkCount }: Request): boolean {
  return checkCount >= 2;
}

function waitingSources({ sources, generations }: Request): BatchSource[] {
  return sources.filter((source, index) => source.generation === generations[index]);
}
