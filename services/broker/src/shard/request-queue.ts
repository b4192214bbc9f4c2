import { TailraceError } from '@tailrace/errors';
import { lengthOf, Queue, type SendPart, type Socket } from '@tailrace/platform';
import type { Core } from '../core/core.js';
import type { Intake } from '../core/intake.js';
import type { ListenerName } from '../core/routes.js';
import { type DiskQueue, REPLICATION_TURN } from './disk-queue.js';
import type { Inlet } from './inlet.js';
import { type Account, SMALL_BYTES } from './memory/account.js';
import type { Hold } from './memory/hold.js';
import type { Peer } from './peer.js';
import type { Meter } from './quotas/meter.js';
import type { Seat } from './seats.js';
import type { Turn } from './turns.js';

/** Requests whose replies have not left yet. At this many the socket is not read, so a client that never reads stalls. */
export const MAX_UNANSWERED = 256;
/** Likewise for the replies that it has not read. While memory is short, a small one is enough. */
const MAX_UNSENT_BYTES = 2 ** 20;
/** After this much work a connection lets others have the shard. A few kilobytes can take as long to decompress. */
const SLICE_MS = 50;

/** What a front end is given for one connection. */
export interface Link {
  readonly core: Core;
  readonly socket: Socket;
  readonly listener: ListenerName;
  readonly account: Account;
  readonly seat: Seat;
  readonly inlet: Inlet;
  readonly diskQueue: DiskQueue;
  readonly quotaIn: Meter;
  readonly quotaOut: Meter;
  readonly peer: Peer;
}

/** A request whose batches are on their way into the logs. */
export type Taking = Pick<Intake<unknown>, 'advance' | 'pending'>;

export interface RequestRules<Request> {
  mayStart(request: Request): boolean;
  isReplication?(request: Request): boolean;
  /** The body is reused once this has returned, or its intake has finished. A `TailraceError` closes the connection. */
  start(request: Request): Taking | undefined;
}

interface Waiting<Request> {
  readonly request: Request;
  hold: Hold | undefined;
}

/** Starts a connection's requests in order, and stops reading its socket while one has to wait. */
export class RequestQueue<Request extends { readonly body: Buffer }> {
  readonly #link: Link;
  readonly #rules: RequestRules<Request>;
  readonly #waiting = new Queue<Waiting<Request>>();
  /** The request at the front of the queue, while it waits for the disk or for its turn. */
  #taking: Taking | undefined;
  /** Its place among those that wait for the disk, once it has had to. */
  #diskTurn: Turn | undefined;
  #unanswered = 0;
  #unsentBytes = 0;
  /** Whether the request that started last has batches for the logs. */
  #isWriting = false;
  #isHeldUp = false;
  /** What is left of the slice, and while it is being used, when it ends. */
  #sliceLeftMs = SLICE_MS;
  #sliceEndMs = 0;
  #ending = false;

  constructor(link: Link, rules: RequestRules<Request>) {
    this.#link = link;
    this.#rules = rules;
  }

  get unanswered(): number {
    return this.#unanswered;
  }

  readonly push = (request: Request): void => {
    this.#waiting.push({ request, hold: this.#link.inlet.arrived() });
    this.work();
  };

  /** Each call is followed by one of `reply`. */
  oweReply(): void {
    this.#unanswered++;
  }

  /** For `start`, where what it decodes outlives it. The caller then releases the request's part of the budget. */
  keepHold(): Hold | undefined {
    const front = this.#waiting.at(0);
    const hold = front?.hold;
    if (front) front.hold = undefined;
    return hold;
  }

  reply(parts: readonly SendPart[], onSent?: () => void, reserved?: Hold): void {
    const sizeBytes = lengthOf(parts);
    const done = () => {
      onSent?.();
      this.#unsentBytes -= sizeBytes;
      this.#unanswered--;
      this.work();
    };
    this.#unsentBytes += sizeBytes;
    if (this.#unsentBytes > SMALL_BYTES) this.#link.account.isWaitingForLogs = false;
    this.#link.account.send(parts, done, reserved);
  }

  /** Starts no more requests, and ends the connection once the replies that are owed have left. */
  end(): void {
    this.#ending = true;
    // The rest of a half-taken request is dropped with the connection, and the client sends it again.
    if (this.#taking) this.#unanswered--;
    this.#stopTaking();
    this.work();
  }

  fail(error: unknown): void {
    if (!(error instanceof TailraceError)) throw error;
    this.#ending = true;
    this.#link.socket.destroy(error);
  }

  /** Starts what can be started. */
  work(): void {
    const { socket, account, inlet, core } = this.#link;
    if (this.#ending) {
      for (const { hold } of this.#waiting.drain()) hold?.release();
      if (this.#unanswered === 0) socket.end();
      return;
    }
    if (this.#waiting.length === 0) return;
    this.#sliceEndMs = core.clock.monotonic() + this.#sliceLeftMs;
    try {
      while (!this.#ending && this.#takeNext()) {
        const { request, hold } = this.#waiting.shift() as Waiting<Request>;
        hold?.release();
        account.budget.bodies.give(request.body);
      }
    } catch (error) {
      this.fail(error);
    }
    this.#sliceLeftMs = this.#sliceEndMs - core.clock.monotonic();

    // This is how a slow disk reaches the producer: its socket fills.
    const hasBacklog = this.#waiting.length > 0;
    account.isWaitingForLogs = hasBacklog && this.#isWriting && this.#unsentBytes <= SMALL_BYTES;
    inlet.setBacklog(hasBacklog);
  }

  /** True when the body of the request at the front is no longer needed. */
  #takeNext(): boolean {
    const request = this.#waiting.at(0)?.request;
    if (!request || this.#isHeldUp) return false;
    if (!this.#taking && !(this.#isReadingReplies && this.#rules.mayStart(request))) return false;
    this.#taking ??= this.#rules.start(request);
    this.#isWriting = this.#taking !== undefined;
    if (this.#advance(request)) {
      this.#stopTaking();
      return true;
    }
    const { core, diskQueue } = this.#link;
    const pending = this.#taking?.pending;
    this.#isHeldUp = true;
    if (!this.#hasTime()) core.clock.defer(this.#beginSlice);
    else if (pending) void pending.then(this.#goOn);
    else diskQueue.wait(this.#diskTurn as Turn, this.#goOn);
    return false;
  }

  /** A request takes a turn when it is first held up, and that may let it go on at once. */
  #advance(request: Request): boolean {
    if (this.#taking?.advance(this.#mayWrite) ?? true) return true;
    if (this.#diskTurn || this.#taking?.pending) return false;
    this.#diskTurn = this.#rules.isReplication?.(request)
      ? REPLICATION_TURN
      : this.#link.diskQueue.turns.take(this, request.body.length);
    return this.#advance(request);
  }

  #stopTaking(): void {
    if (this.#diskTurn) this.#link.diskQueue.turns.end(this.#diskTurn);
    this.#taking = this.#diskTurn = undefined;
  }

  get #isReadingReplies(): boolean {
    if (this.#unsentBytes <= SMALL_BYTES) return true;
    return this.#unsentBytes <= MAX_UNSENT_BYTES && !this.#link.account.budget.isShort;
  }

  readonly #hasTime = (): boolean => this.#link.core.clock.monotonic() < this.#sliceEndMs;

  readonly #mayWrite = (): boolean => this.#hasTime() && this.#link.diskQueue.admits(this.#diskTurn);

  readonly #beginSlice = (): void => {
    this.#sliceLeftMs = SLICE_MS;
    this.#goOn();
  };

  readonly #goOn = (): void => {
    this.#isHeldUp = false;
    this.work();
  };
}
