import { TailraceError } from '@tailrace/errors';
import { Queue, type SendPart, type Socket, sleep } from '@tailrace/platform';
import {
  decodeDeliver,
  decodeProduceRequest,
  encodeErrorBody,
  encodeFrame,
  encodeProduceReply,
  type Frame,
  FrameDecoder,
  FrameFlag,
  type FrameHead,
  FrameType,
  type ProduceResult,
  violation,
} from '@tailrace/protocol';
import {
  Credit,
  checkFieldCount,
  type DataCall,
  DataCalls,
  decodeBody,
  encodeMessage,
  type OffsetsAnswer,
} from '@tailrace/rpc';
import type { Core } from '../core/core.js';
import type { Intake } from '../core/intake.js';
import type { ListenerName } from '../core/routes.js';
import type { Caller } from '../groups/member-session.js';
import { Inbound } from '../replication/inbound.js';
import type { FrontEnd } from '../shard/connection.js';
import type { BodyPool } from './body-pool.js';
import { Subscription } from './subscription.js';

/** Requests whose replies have not left yet. At this many the socket is not read, so a client that never reads stalls. */
const MAX_UNANSWERED = 256;
/** A long request lets others have the shard this often. */
const QUERIES_PER_TURN = 1000;

/** One connection that speaks Tailrace's own protocol. Requests start in order, and are answered as they finish. */
export class Session implements FrontEnd {
  readonly sink: FrameDecoder;
  readonly #core: Core;
  readonly #socket: Socket;
  readonly #listener: ListenerName;
  readonly #bodies: BodyPool;
  readonly #frames = new Queue<Frame>();
  /** Each answers a heartbeat that is being held. Those keep no other request waiting, and a member has only one. */
  readonly #holds = new Set<() => void>();
  readonly #caller: Caller;
  /** The request at the front of the queue, while it waits for the disk. */
  #intake: Pick<Intake<unknown>, 'advance'> | undefined;
  #inbound: Inbound | undefined;
  #subscription: Subscription | undefined;
  #unanswered = 0;
  #waitingForDisk = false;
  #paused = false;
  #ending = false;

  constructor(core: Core, socket: Socket, listener: ListenerName, bodies: BodyPool) {
    this.#core = core;
    this.#socket = socket;
    this.#listener = listener;
    this.#bodies = bodies;
    this.#caller = {
      address: socket.remote,
      hold: (answerNow) => {
        this.#holds.add(answerNow);
        return () => this.#holds.delete(answerNow);
      },
    };
    this.sink = new FrameDecoder((frame) => {
      this.#frames.push(frame);
      this.#work();
    }, bodies.take);
  }

  end(): void {
    this.closed();
    // The rest of a half-taken request is dropped with the connection, and the client sends it again.
    if (this.#intake) this.#unanswered--;
    this.#intake = undefined;
    this.#work();
  }

  closed(): void {
    this.#ending = true;
    this.#subscription?.close();
    for (const answerNow of this.#holds) answerNow();
  }

  #work(): void {
    if (this.#ending) {
      this.#frames.drain();
      if (this.#unanswered === 0) this.#socket.end();
      return;
    }
    try {
      while (this.#canStartNext() && this.#start(this.#frames.at(0) as Frame)) {
        this.#bodies.give((this.#frames.shift() as Frame).body);
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.closed();
      this.#socket.destroy(error);
    }

    // This is how a slow disk reaches the producer: its socket fills.
    const paused = this.#frames.length > 0;
    if (paused === this.#paused) return;
    this.#paused = paused;
    if (paused) this.#socket.pause();
    else this.#socket.resume();
  }

  #canStartNext(): boolean {
    if (this.#frames.length === 0 || this.#waitingForDisk) return false;
    return this.#intake !== undefined || this.#unanswered - this.#holds.size < MAX_UNANSWERED;
  }

  /** True when the frame's body is no longer needed. */
  #start(frame: Frame): boolean {
    const core = this.#core;
    switch (frame.type) {
      case FrameType.produce:
        return this.#take(frame, (reply) => core.produce(decodeProduceRequest(frame.body), reply));
      case FrameType.replicate:
        return this.#take(frame, (reply) => this.#following().replicate(decodeDeliver(frame.body), reply));
      case FrameType.reconcile:
        return this.#call(frame, DataCalls.reconcile, (request) => this.#following().reconcile(request));
      case FrameType.verify:
        return this.#call(frame, DataCalls.verify, (request) => core.verify(request));
      case FrameType.credit:
        this.#subscribed().grant(decodeBody(Credit, frame.body).bytes);
        return true;
      case FrameType.subscribe:
        return this.#call(frame, DataCalls.subscribe, async (request) => {
          this.#subscribed().change(request);
          return {};
        });
      case FrameType.ping:
        return this.#call(frame, DataCalls.ping, async () => ({}));
      case FrameType.metadata:
        return this.#call(frame, DataCalls.metadata, (request) => core.metadata(request, this.#listener));
      case FrameType.producerId:
        return this.#call(frame, DataCalls.producerId, async () => ({ producerId: core.mintProducerId() }));
      case FrameType.offsets:
        return this.#call(frame, DataCalls.offsets, async (request) => {
          const partitions: OffsetsAnswer[] = [];
          for (const query of request.partitions) {
            if (partitions.push(await core.offsets(query)) % QUERIES_PER_TURN === 0)
              await sleep(core.clock, 0);
          }
          return { partitions };
        });
      case FrameType.groupHeartbeat:
        return this.#call(frame, DataCalls.groupHeartbeat, (request) =>
          core.groups.heartbeat(request, this.#caller),
        );
      case FrameType.groupCommit:
        return this.#call(frame, DataCalls.groupCommit, (request) => core.groups.commit(request));
      case FrameType.groupList:
        return this.#call(frame, DataCalls.groupList, (request) => core.groups.list(request));
      case FrameType.groupInspect:
        return this.#call(frame, DataCalls.groupInspect, (request) => core.groups.inspect(request));
      case FrameType.groupForget:
        return this.#call(frame, DataCalls.groupForget, (request) => core.groups.forget(request));
      default:
        throw violation(`there is no request of type ${frame.type}`);
    }
  }

  #take<Entry>(
    { type, requestId }: Frame,
    begin: (reply: (results: ProduceResult[]) => void) => Intake<Entry>,
  ): boolean {
    if (!this.#intake) {
      this.#intake = begin((results) =>
        this.#reply({ type, requestId, flags: FrameFlag.reply }, encodeProduceReply(results)),
      );
      this.#unanswered++;
    }
    if (this.#intake.advance()) {
      this.#intake = undefined;
      return true;
    }
    this.#waitingForDisk = true;
    void this.#core.store.roomChanged().then(() => {
      this.#waitingForDisk = false;
      this.#work();
    });
    return false;
  }

  #call<Request, Response>(
    { type, requestId, body }: Frame,
    call: DataCall<Request, Response>,
    handle: (request: Request) => Promise<Response>,
  ): true {
    checkFieldCount(body);
    const request = decodeBody(call.request, body);
    this.#unanswered++;
    handle(request).then(
      (response) =>
        this.#reply({ type, requestId, flags: FrameFlag.reply }, encodeMessage(call.response, response)),
      (error) => {
        if (!(error instanceof TailraceError)) throw error;
        this.#reply({ type, requestId, flags: FrameFlag.reply | FrameFlag.error }, encodeErrorBody(error));
      },
    );
    return true;
  }

  #reply(head: FrameHead, body: Buffer): void {
    this.#socket.send(encodeFrame(head, [body]), this.#replySent);
  }

  readonly #replySent = (): void => {
    this.#unanswered--;
    this.#work();
  };

  #following(): Inbound {
    this.#inbound ??= new Inbound(this.#core);
    return this.#inbound;
  }

  #subscribed(): Subscription {
    this.#subscription ??= new Subscription(this.#core, (parts: SendPart[], done) =>
      this.#socket.send(encodeFrame({ type: FrameType.deliver, flags: 0, requestId: 0 }, parts), done),
    );
    return this.#subscription;
  }
}
