import type { Connection, Router } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import type { Timer } from '@tailrace/platform';
import {
  decodeProduceReply,
  encodeProduceRequest,
  FrameType,
  PRODUCE_ENTRY_OVERHEAD_BYTES,
  PRODUCE_OVERHEAD_BYTES,
  type ProduceEntry,
  type ProduceResult,
  violation,
} from '@tailrace/protocol';
import { DataCalls } from '@tailrace/rpc';
import type { Batch } from './batch.js';
import type { ProducerSettings } from './options.js';
import type { ProducerIdSlot } from './sequencer.js';

/** A partition as its lane sees it. Once offered, it has a batch to give until that is taken or it is withdrawn. */
export interface BatchSource {
  /** Whether the next batch has nothing to gain from lingering. */
  readonly isNextRipe: boolean;
  /** Compression can only lower it. */
  readonly nextSizeBytes: number;
  /** Starts an attempt, which ends with `onWritten` or `onFailed`. */
  take(): { batch: Batch; entry: ProduceEntry };
  onWritten(batch: Batch, baseOffset: number): void;
  onFailed(batch: Batch, error: TailraceError, mayHaveWritten: boolean): void;
  /** The next batch could not even be sent. */
  onBlocked(error: TailraceError): void;
}

export interface LaneContext {
  readonly settings: ProducerSettings;
  readonly router: Router;
  readonly producerId: ProducerIdSlot;
  /** Has every lane pumped at the end of this turn of the event loop. */
  wake(): void;
}

interface Request {
  readonly sources: BatchSource[];
  readonly batches: Batch[];
  readonly entries: ProduceEntry[];
  hasUnripe: boolean;
}

/** The way to one shard: it decides when partitions' batches leave, and packs them into requests. */
export class Lane {
  readonly #context: LaneContext;
  readonly #address: string;
  /** Partitions whose next batch is lingering. */
  readonly #gathering = new Set<BatchSource>();
  /** Partitions whose next batch goes as soon as there is room, in turn. It keeps filling until then. */
  readonly #due = new Set<BatchSource>();
  #lingerTimer: Timer | undefined;
  #inFlightCount = 0;
  #unripeInFlightCount = 0;
  #isPreparing = false;

  constructor(context: LaneContext, address: string) {
    this.#context = context;
    this.#address = address;
  }

  offer(source: BatchSource): void {
    if (source.isNextRipe) {
      this.#stopGathering(source);
      this.#due.add(source);
    } else if (!this.#due.has(source)) {
      this.#gathering.add(source);
      this.#startLinger();
    }
    this.#context.wake();
  }

  withdraw(source: BatchSource): void {
    this.#due.delete(source);
    this.#stopGathering(source);
  }

  /** Sends what is due. With `isHurried`, nothing lingers. */
  pump(isHurried: boolean): void {
    const { router, producerId, settings } = this.#context;
    // Only requests with unripe batches count, or one busy partition would keep the quiet ones waiting for ever.
    const isIdle = settings.lingerMs === 'auto' && this.#unripeInFlightCount === 0;
    if (isHurried || isIdle || settings.lingerMs === 0) this.#endLinger();
    if (this.#due.size === 0) return;

    const connection = router.openConnection(this.#address);
    if (!connection || producerId.current === undefined) {
      if (!this.#isPreparing) void this.#prepare();
      return;
    }
    while (this.#due.size > 0 && this.#inFlightCount < settings.maxInFlight) {
      void this.#send(connection, this.#fillRequest());
    }
  }

  #stopGathering(source: BatchSource): void {
    if (this.#gathering.delete(source) && this.#gathering.size === 0) this.#endLinger();
  }

  #startLinger(): void {
    const { lingerMs, platform } = this.#context.settings;
    if (lingerMs === 'auto' || lingerMs === 0) return;
    this.#lingerTimer ??= platform.clock.after(lingerMs, () => {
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
      const connection = await router.connection(this.#address);
      if (producerId.current === undefined) {
        const reply = await connection.call(DataCalls.producerId, {});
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
    const request: Request = { sources: [], batches: [], entries: [], hasUnripe: false };
    let roomBytes = this.#context.settings.maxRequestBytes - PRODUCE_OVERHEAD_BYTES;
    let turnsLeft = this.#due.size;
    for (const source of this.#due) {
      if (turnsLeft-- === 0 || PRODUCE_ENTRY_OVERHEAD_BYTES + source.nextSizeBytes > roomBytes) break;
      this.#due.delete(source);
      request.hasUnripe ||= !source.isNextRipe;
      const { batch, entry } = source.take();
      request.sources.push(source);
      request.batches.push(batch);
      request.entries.push(entry);
      roomBytes -= PRODUCE_ENTRY_OVERHEAD_BYTES + entry.batch.length;
    }
    return request;
  }

  async #send(connection: Connection, request: Request): Promise<void> {
    const { sources, batches, hasUnripe } = request;
    this.#inFlightCount++;
    if (hasUnripe) this.#unripeInFlightCount++;
    const reply = await this.#exchange(connection, request);
    this.#inFlightCount--;
    if (hasUnripe) this.#unripeInFlightCount--;

    sources.forEach((source, index) => {
      const batch = batches[index] as Batch;
      if (reply instanceof TailraceError) {
        source.onFailed(batch, reply, true);
        return;
      }
      const { baseOffset, error } = reply[index] as ProduceResult;
      // These two can follow an append that was not committed. Any other error means that nothing was appended.
      if (error) source.onFailed(batch, error, hasCode(error, 'NOT_LEADER', 'TIMEOUT'));
      else source.onWritten(batch, baseOffset);
    });
    this.#context.wake();
  }

  async #exchange(
    connection: Connection,
    { batches, entries }: Request,
  ): Promise<ProduceResult[] | TailraceError> {
    const body = encodeProduceRequest({ acks: this.#context.settings.acks, entries });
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
