import type { Connection } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Clock, Timer } from '@tailrace/platform';
import { decodeProduceReply, FrameType, violation } from '@tailrace/protocol';
import type { LogPoint } from '@tailrace/storage';
import { DeliverFrame } from '../native/deliver-frame.js';
import type { BodyPool } from '../shard/body-pool.js';
import type { RemoteReplica } from './remote-replica.js';
import type { Throttle } from './throttle.js';

const FRAME_BYTES = 2 * 2 ** 20;
/** A follower commits about half of what is in flight at a time, and large commits cost it least. */
const LIVE_WINDOW_BYTES = 32 * 2 ** 20;
/** Live batches queue behind these on the connection. */
const BACKLOG_WINDOW_BYTES = 8 * 2 ** 20;
/** Small frames are few, so that batches gather while they are in flight. */
const SMALL_FRAME_BYTES = 256 * 1024;
const MAX_SMALL_FRAMES_IN_FLIGHT = 4;
/** A pause for the throttle is cut this short, since producers' batches add to what it allows. */
const MAX_PAUSE_MS = 50;

interface Pushed {
  readonly remote: RemoteReplica;
  readonly streamId: number;
  readonly end: LogPoint;
  readonly round: number;
}

/** Packs partitions' new batches into replicate frames on one connection, without waiting for the leader's own sync. */
export class Pusher {
  readonly #connection: Connection;
  readonly #clock: Clock;
  readonly #bodies: BodyPool;
  readonly #throttle: Throttle | undefined;
  /** In turn. */
  readonly #ready = new Set<RemoteReplica>();
  #bytesInFlight = 0;
  #smallFramesInFlight = 0;
  #pumping = false;
  #pause: Timer | undefined;

  constructor(connection: Connection, clock: Clock, bodies: BodyPool, throttle?: Throttle) {
    this.#connection = connection;
    this.#clock = clock;
    this.#bodies = bodies;
    this.#throttle = throttle;
  }

  add(remote: RemoteReplica): void {
    this.#ready.add(remote);
    this.#wake();
  }

  remove(remote: RemoteReplica): void {
    this.#ready.delete(remote);
  }

  get #hasRoom(): boolean {
    const windowBytes = this.#throttle ? BACKLOG_WINDOW_BYTES : LIVE_WINDOW_BYTES;
    return this.#bytesInFlight < windowBytes && this.#smallFramesInFlight < MAX_SMALL_FRAMES_IN_FLIGHT;
  }

  readonly #wake = (): void => {
    if (this.#pumping) return;
    this.#pumping = true;
    // After the current task, so that all the partitions of one produce request share a frame.
    queueMicrotask(() => void this.#pump());
  };

  async #pump(): Promise<void> {
    while (this.#connection.isOpen && this.#ready.size > 0 && this.#hasRoom) {
      const waitMs = this.#throttle?.waitMs ?? 0;
      if (waitMs > 0) {
        this.#pause?.cancel();
        this.#pause = this.#clock.after(Math.min(waitMs, MAX_PAUSE_MS), this.#wake, { background: true });
        break;
      }
      const frame = new DeliverFrame(this.#bodies);
      const [pushed, visited] = await this.#gather(frame);
      if (!frame.isEmpty) void this.#send(frame, pushed);
      for (const remote of visited) {
        remote.isGathering = false;
        remote.peer.offer(remote);
      }
    }
    this.#pumping = false;
  }

  async #gather(frame: DeliverFrame): Promise<[Pushed[], RemoteReplica[]]> {
    const frameBytes = Math.min(FRAME_BYTES, this.#throttle?.stepBytes ?? Infinity);
    const pushed: Pushed[] = [];
    const visited: RemoteReplica[] = [];
    for (const remote of this.#ready) {
      // Once the connection has gone, these followers' streams belong to the next one's pusher.
      if (!this.#connection.isOpen || frame.isFull || frame.batchBytes >= frameBytes) break;
      this.#ready.delete(remote);
      if (!remote.hasNews) continue;
      remote.isGathering = true;
      visited.push(remote);
      const { streamId } = remote;
      // A frame goes over its size by at most one batch.
      const run = await remote.read(frameBytes - frame.batchBytes, frame.memory);
      if (!run) continue;
      frame.addRun(streamId, remote.leader, run);
      pushed.push({ remote, streamId, end: run.end, round: remote.sentRound });
    }
    return [pushed, visited];
  }

  async #send(frame: DeliverFrame, pushed: readonly Pushed[]): Promise<void> {
    this.#throttle?.spend(frame.batchBytes);
    const isSmall = frame.batchBytes < SMALL_FRAME_BYTES;
    this.#bytesInFlight += frame.batchBytes;
    if (isSmall) this.#smallFramesInFlight++;
    try {
      const reply = await this.#connection.request(FrameType.replicate, frame.body(), () => frame.release());
      const results = decodeProduceReply(reply);
      if (results.length !== pushed.length) throw violation('its reply does not match the request');
      for (const [index, { baseOffset, error }] of results.entries()) {
        const { remote, streamId, end, round } = pushed[index] as Pushed;
        if (error) remote.onRefused(streamId, error, baseOffset);
        else remote.onSynced(streamId, end, round);
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#connection.close(error);
    }
    this.#bytesInFlight -= frame.batchBytes;
    if (isSmall) this.#smallFramesInFlight--;
    this.#wake();
  }
}
