import type { Connection, Router } from '@tailrace/connection';
import { type Delivery, decodeDeliver, type Frame, FrameType, violation } from '@tailrace/protocol';
import { Credit, DataCalls, encodeMessage, type StreamStart } from '@tailrace/rpc';
import type { FramePool } from './frame-pool.js';
import type { ConsumerSettings } from './options.js';

/** So that a tiny `maxBytes` does not cost a round trip for each batch. */
const MIN_WINDOW_BYTES = 256 * 1024;

export interface SubscriptionEvents {
  onDelivery(delivery: Delivery): void;
  /** The shard has taken these streams on. Any of them can still fail. */
  onAccepted(streams: readonly StreamStart[]): void;
  /** The shard has delivered all that it will on these streams. */
  onRemoved(streamIds: readonly number[]): void;
  /** Called at most once, and not after `close`. Every stream has ended. */
  onFailure(error: unknown): void;
}

/**
 * The streams from one shard, over a connection of their own. The shard may send a window of bytes ahead of the
 * application, and gets credit back only for what `release` reports.
 */
export class Subscription {
  readonly address: string;
  readonly #settings: ConsumerSettings;
  readonly #frames: FramePool;
  readonly #events: SubscriptionEvents;
  readonly #windowBytes: number;
  readonly #ending = new AbortController();
  readonly #toAdd = new Map<number, StreamStart>();
  #toRemove: number[] = [];
  #connection: Connection | undefined;
  #owedBytes: number;

  constructor(
    router: Router,
    address: string,
    settings: ConsumerSettings,
    frames: FramePool,
    events: SubscriptionEvents,
  ) {
    this.address = address;
    this.#settings = settings;
    this.#frames = frames;
    this.#events = events;
    // Room for one frame to travel while the application reads the one before it.
    this.#windowBytes = Math.max(MIN_WINDOW_BYTES, 2 * settings.limits.maxBytes);
    this.#owedBytes = this.#windowBytes;
    void this.#connect(router);
  }

  add(stream: StreamStart): void {
    this.#sendChangesSoon();
    this.#toAdd.set(stream.streamId, stream);
  }

  remove(streamId: number): void {
    if (this.#toAdd.delete(streamId)) return;
    this.#sendChangesSoon();
    this.#toRemove.push(streamId);
  }

  /** Reports a delivery that has been read or dropped. Its memory is used again, unless the pool was told to keep it. */
  release({ batches, sizeBytes }: Delivery): void {
    this.#frames.release(batches);
    this.#owedBytes += sizeBytes;
    if (this.#owedBytes >= this.#windowBytes / 4) this.#sendCredit();
  }

  close(): void {
    this.#ending.abort();
    this.#connection?.close();
  }

  async #connect(router: Router): Promise<void> {
    try {
      this.#connection = await router.dedicatedConnection(this.address, {
        signal: this.#ending.signal,
        allocate: this.#frames.take,
        onPush: (frame) => this.#receive(frame),
        onClose: (error) => this.#fail(error),
      });
    } catch (error) {
      this.#fail(error);
      return;
    }
    if (this.#ending.signal.aborted) this.#connection.close();
    this.#sendChanges();
    this.#sendCredit();
  }

  #sendChangesSoon(): void {
    if (!this.#hasChanges) queueMicrotask(() => this.#sendChanges());
  }

  get #hasChanges(): boolean {
    return this.#toAdd.size > 0 || this.#toRemove.length > 0;
  }

  #sendChanges(): void {
    if (!this.#connection || !this.#hasChanges) return;
    const add = [...this.#toAdd.values()];
    const request = { limits: this.#settings.limits, removeStreamIds: this.#toRemove, add };
    this.#toAdd.clear();
    this.#toRemove = [];
    this.#connection.call(DataCalls.subscribe, request).then(
      () => {
        this.#events.onAccepted(add);
        this.#events.onRemoved(request.removeStreamIds);
      },
      (error) => this.#fail(error),
    );
  }

  #sendCredit(): void {
    this.#connection?.notify(FrameType.credit, [encodeMessage(Credit, { bytes: this.#owedBytes })]);
    this.#owedBytes = 0;
  }

  #receive({ type, body }: Frame): void {
    if (type !== FrameType.deliver) throw violation(`it sent a frame of type ${type} unasked`);
    const deliveries = decodeDeliver(body);
    this.#frames.lend(
      body,
      deliveries.map(({ batches }) => batches),
    );
    for (const delivery of deliveries) this.#events.onDelivery(delivery);
  }

  #fail(error: unknown): void {
    if (this.#ending.signal.aborted) return;
    this.close();
    this.#events.onFailure(error);
  }
}
