import { TailraceError } from '@tailrace/errors';
import type { Timer } from '@tailrace/platform';
import { encodeFrame, FrameType } from '@tailrace/protocol';
import { MAX_BATCH_BYTES } from '@tailrace/records';
import type { FetchLimits, StreamStart, SubscribeRequest } from '@tailrace/rpc';
import type { Core } from '../core/core.js';
import type { Guard } from '../core/guard.js';
import { LogStream } from '../core/log-stream.js';
import type { Room } from '../shard/memory/account.js';
import { RECHECK_MS } from '../shard/quotas/meter.js';
import type { Link } from '../shard/request-queue.js';
import { DeliverFrame } from './deliver-frame.js';

const MAX_STREAMS = 200_000;
/** One frame is gathered while another leaves. More would only hold memory and files for a slow client. */
const MAX_FRAMES_IN_FLIGHT = 2;
const DELIVER = { type: FrameType.deliver, flags: 0, requestId: 0 };

interface Stream {
  readonly id: number;
  /** An error where the stream could not start. */
  readonly source: LogStream | TailraceError;
  readonly watcher: () => void;
}

/** Pushes a connection's partitions to it as they commit, within its credit and its quota. An idle one costs nothing. */
export class Subscription {
  readonly #core: Core;
  readonly #link: Link;
  readonly #guard: Guard;
  readonly #stopWatchingRights: () => void;
  readonly #streams = new Map<number, Stream>();
  readonly #unopened = new Set<Stream>();
  readonly #failed = new Set<Stream>();
  /** Streams with batches to send, and since when. Each goes to the back after its turn. */
  readonly #ready = new Map<Stream, number>();
  #limits: FetchLimits | undefined;
  #creditBytes = 0;
  #framesInFlight = 0;
  #pumping = false;
  #timer: Timer | undefined;

  constructor(link: Link, guard: Guard) {
    this.#core = link.core;
    this.#link = link;
    this.#guard = guard;
    this.#stopWatchingRights = guard.watch(() => this.#stopRefused());
  }

  change({ limits = this.#limits, removeStreamIds, add }: SubscribeRequest): void {
    if (!limits || limits.maxBytes < 1 || limits.maxBytes > MAX_BATCH_BYTES || limits.maxPartitionBytes < 1) {
      throw invalid(
        `A subscription needs limits of at least 1 byte, and at most ${MAX_BATCH_BYTES} a frame.`,
      );
    }
    for (const id of removeStreamIds) this.#remove(id);
    if (this.#streams.size + add.length > MAX_STREAMS) {
      throw invalid(`A connection can read at most ${MAX_STREAMS} partitions at once.`);
    }
    this.#limits = limits;
    for (const start of add) this.#add(start);
    this.#link.seat.setStreamCount(this.#streams.size);
    this.#wake();
  }

  grant(bytes: number): void {
    this.#creditBytes += bytes;
    this.#wake();
  }

  close(): void {
    for (const id of this.#streams.keys()) this.#remove(id);
    this.#timer?.cancel();
    this.#stopWatchingRights();
  }

  #stopRefused(): void {
    for (const stream of this.#streams.values()) {
      if (!(stream.source instanceof LogStream)) continue;
      const refusal = this.#guard.refusalById('read', stream.source.leader.state.topicId);
      if (!refusal) continue;
      stream.source.stop(refusal);
      this.#review(stream);
    }
  }

  #add({ streamId, topicId, partition, leaderEpoch, offset, lastEpoch, uncommitted }: StreamStart): void {
    this.#remove(streamId);
    let source: LogStream | TailraceError;
    try {
      this.#guard.requireById('read', topicId);
      source = new LogStream(this.#core.partitions.leader(topicId, partition, leaderEpoch), offset, {
        lastEpoch,
        committedOnly: !uncommitted,
      });
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      source = error;
    }
    const stream: Stream = { id: streamId, source, watcher: () => this.#review(stream) };
    this.#streams.set(streamId, stream);
    if (source instanceof LogStream) source.leader.watch(stream.watcher);
    (source instanceof LogStream ? this.#unopened : this.#failed).add(stream);
  }

  #remove(id: number): void {
    const stream = this.#streams.get(id);
    if (!stream) return;
    if (stream.source instanceof LogStream) stream.source.leader.unwatch(stream.watcher);
    this.#streams.delete(id);
    this.#unopened.delete(stream);
    this.#failed.delete(stream);
    this.#ready.delete(stream);
  }

  /** Files a stream by what it has to say. */
  #review(stream: Stream, sinceMs?: number): void {
    const source = stream.source as LogStream;
    if (this.#streams.get(stream.id) !== stream) return;
    if (source.failure) {
      this.#ready.delete(stream);
      this.#failed.add(stream);
    } else if (source.readableBytes === 0) {
      return;
    } else if (!this.#ready.has(stream)) {
      this.#ready.set(stream, sinceMs ?? this.#core.clock.monotonic());
    }
    this.#wake();
  }

  readonly #wake = (): void => {
    if (this.#pumping) return;
    this.#pumping = true;
    // After the current task, so that all the partitions of one commit share a frame.
    queueMicrotask(() => void this.#pump());
  };

  async #pump(): Promise<void> {
    const { account, quotaOut } = this.#link;
    while (this.#limits && this.#framesInFlight < (account.budget.isShort ? 1 : MAX_FRAMES_IN_FLIGHT)) {
      for (const stream of this.#unopened) {
        this.#unopened.delete(stream);
        await (stream.source as LogStream).open();
        this.#review(stream);
      }
      const frame = new DeliverFrame(this.#core.bodies);
      const room = this.#isDue(this.#limits) ? await this.#makeRoom(this.#limits) : undefined;
      if (room) await this.#gather(frame, room.maxBytes, this.#limits);
      else if (this.#failed.size === 0) break;
      this.#reportFailures(frame);
      if (frame.isEmpty) {
        room?.hold.release();
        continue;
      }
      quotaOut.charge(frame.batchBytes);
      this.#creditBytes -= frame.batchBytes;
      this.#framesInFlight++;
      const done = () => {
        frame.release();
        this.#framesInFlight--;
        this.#wake();
      };
      account.send(encodeFrame(DELIVER, frame.body()), done, room?.hold);
    }
    this.#pumping = false;
  }

  /** Sets a timer when it is only a matter of time. */
  #isDue({ minBytes, maxBytes, maxWaitMs }: FetchLimits): boolean {
    this.#timer?.cancel();
    this.#timer = undefined;
    if (this.#creditBytes <= 0 || this.#ready.size === 0) return false;
    const { clock } = this.#core;
    const { waitMs } = this.#link.quotaOut;
    if (waitMs > 0) {
      this.#timer = clock.after(Math.min(waitMs, RECHECK_MS), this.#wake);
      return false;
    }
    let missingBytes = Math.min(minBytes, maxBytes, this.#creditBytes);
    let oldestMs = Infinity;
    for (const [{ source }, sinceMs] of this.#ready) {
      missingBytes -= (source as LogStream).readableBytes;
      if (missingBytes <= 0) return true;
      oldestMs = Math.min(oldestMs, sinceMs);
    }
    const leftMs = oldestMs + maxWaitMs - clock.monotonic();
    if (leftMs > 0) this.#timer = clock.after(leftMs, this.#wake);
    return leftMs <= 0;
  }

  #makeRoom({ maxBytes, maxPartitionBytes }: FetchLimits): Room | Promise<Room | undefined> {
    const { account, quotaOut } = this.#link;
    const frameBytes = Math.min(maxBytes, this.#creditBytes, quotaOut.stepBytes);
    let readyBytes = 0;
    let firstBatchBytes = 0;
    for (const stream of this.#ready.keys()) {
      const source = stream.source as LogStream;
      firstBatchBytes ||= source.nextBatchBoundBytes;
      readyBytes += Math.min(source.readableBytes, maxPartitionBytes);
      if (readyBytes >= frameBytes) break;
    }
    return account.roomFor({ maxBytes: frameBytes, readyBytes, firstBatchBytes });
  }

  async #gather(frame: DeliverFrame, frameBytes: number, { maxPartitionBytes }: FetchLimits): Promise<void> {
    let turns = this.#ready.size;
    for (const [stream, sinceMs] of this.#ready) {
      if (turns-- === 0 || frame.isFull || frame.batchBytes >= frameBytes) return;
      const source = stream.source as LogStream;
      const before = frame.batchBytes;
      const waitingBytes = source.readableBytes;
      const endBytes = Math.min(frameBytes, before + maxPartitionBytes);
      while (!frame.isFull && frame.batchBytes < endBytes) {
        const run = await source.read({
          maxBytes: endBytes - frame.batchBytes,
          maxFirstBatchBytes: frame.isEmpty ? Infinity : 0,
          memory: frame.memory,
        });
        if (!run) break;
        frame.addRun(stream.id, source.leader, run, source.readableEnd);
      }
      // A stream whose next batch did not fit keeps its place at the front, where any size does.
      if (frame.batchBytes === before && !source.failure && waitingBytes > 0) return;
      this.#ready.delete(stream);
      this.#review(stream, frame.batchBytes - before < waitingBytes ? sinceMs : undefined);
    }
  }

  #reportFailures(frame: DeliverFrame): void {
    for (const { id, source } of this.#failed) {
      if (frame.isFull) return;
      if (source instanceof LogStream) frame.addError(id, source, source.failure as TailraceError);
      else frame.addError(id, undefined, source);
      this.#remove(id);
    }
  }
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message);
}
