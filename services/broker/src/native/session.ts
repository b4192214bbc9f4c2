import { setMaxListeners } from 'node:events';
import { TailraceError } from '@tailrace/errors';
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
  type DataCall,
  DataCalls,
  decodeBody,
  decodeRequestBody,
  encodeMessage,
  type OffsetsAnswer,
} from '@tailrace/rpc';
import type { Core } from '../core/core.js';
import type { Guard } from '../core/guard.js';
import { inTurns } from '../core/in-turns.js';
import type { Intake } from '../core/intake.js';
import { produce } from '../core/produce.js';
import type { ListenerName } from '../core/routes.js';
import { Inbound } from '../replication/inbound.js';
import type { FrontEnd } from '../shard/connection.js';
import { identify, principalOf } from '../shard/peer.js';
import { type Link, MAX_UNANSWERED, RequestQueue, type Taking } from '../shard/request-queue.js';
import { needlessSignIn } from '../sign-in/authenticator.js';
import { GroupCalls } from './group-calls.js';
import { kindOfFrame } from './request-kinds.js';
import { refusalOfFrame, serveIfAllowed } from './rights.js';
import { Subscription } from './subscription.js';
import { LISTINGS, throttleNotifier, trafficOf } from './traffic.js';

/** Each is built before its size is known. */
const MAX_LISTINGS_AT_ONCE = 16;

/** One connection that speaks Tailrace's own protocol. Requests start in order, and are answered as they finish. */
export class Session implements FrontEnd {
  readonly sink: FrameDecoder;
  readonly #core: Core;
  readonly #link: Link;
  readonly #listener: ListenerName;
  readonly #requests: RequestQueue<Frame>;
  /** Each answers a heartbeat that is being held. Those keep no other request waiting, and a member has only one. */
  readonly #holds = new Set<() => void>();
  readonly #guard: Guard;
  readonly #groups: GroupCalls;
  readonly #ending = new AbortController();
  #listingCount = 0;
  #inbound: Inbound | undefined;
  #subscription: Subscription | undefined;

  constructor(link: Link) {
    const { core, socket, listener, inlet } = link;
    this.#core = core;
    this.#link = link;
    this.#listener = listener;
    setMaxListeners(0, this.#ending.signal);
    this.#requests = new RequestQueue(link, {
      mayStart: ({ type }) =>
        this.#requests.unanswered - this.#holds.size < MAX_UNANSWERED &&
        (this.#listingCount < MAX_LISTINGS_AT_ONCE || !LISTINGS.has(type)),
      isReplication: ({ type }) => type === FrameType.replicate,
      start: (frame) => this.#start(frame),
    });
    this.#guard = core.guardFor(principalOf(link.peer));
    this.#groups = new GroupCalls(core.groups, this.#guard, {
      address: socket.remote,
      hold: (answerNow) => {
        this.#holds.add(answerNow);
        return () => this.#holds.delete(answerNow);
      },
    });
    const allocate = (sizeBytes: number, type: number) => inlet.take(sizeBytes, trafficOf(link, type));
    this.sink = new FrameDecoder(this.#requests.push, allocate, inlet.scratch);
    inlet.reader = { resume: () => this.sink.resume(), onThrottled: throttleNotifier(link) };
  }

  end(): void {
    this.#subscription?.close();
    this.#requests.end();
    this.#ending.abort(new TailraceError('UNAVAILABLE', 'The connection is closing.'));
    for (const answerNow of this.#holds) answerNow();
  }

  #start(frame: Frame): Taking | undefined {
    const core = this.#core;
    const guard = this.#guard;
    const refusal = refusalOfFrame(guard, frame.type);
    if (refusal) {
      this.#requests.oweReply();
      this.#refuse(frame, refusal);
      return undefined;
    }
    switch (frame.type) {
      case FrameType.produce:
        this.#link.quotaIn.charge(frame.body.length);
        return this.#take(frame, (reply) => produce(core, guard, decodeProduceRequest(frame.body), reply));
      case FrameType.replicate:
        return this.#take(frame, (reply) => this.#following().replicate(decodeDeliver(frame.body), reply));
      case FrameType.reconcile:
        return this.#call(frame, DataCalls.reconcile, (request) => this.#following().reconcile(request));
      case FrameType.verify:
        return this.#call(frame, DataCalls.verify, (request) => core.verify(request));
      case FrameType.credit:
        this.#subscribed().grant(decodeBody(Credit, frame.body).bytes);
        return undefined;
      case FrameType.subscribe:
        return this.#call(frame, DataCalls.subscribe, async (request) => {
          this.#subscribed().change(request);
          return {};
        });
      case FrameType.ping:
        return this.#call(frame, DataCalls.ping, async () => ({}));
      case FrameType.health:
        return this.#call(frame, DataCalls.health, async () => ({ whyNotReady: await core.whyNotReady() }));
      case FrameType.authenticate:
        return this.#call(frame, DataCalls.authenticate, () => Promise.reject(needlessSignIn(core)));
      case FrameType.identify:
        return this.#call(frame, DataCalls.identify, async ({ clientId }) => {
          identify(this.#link.peer, clientId);
          return {};
        });
      case FrameType.metadata:
        return this.#call(frame, DataCalls.metadata, (request) =>
          core.metadata(request, this.#listener, guard),
        );
      case FrameType.producerId:
        return this.#call(frame, DataCalls.producerId, async () => ({ producerId: core.mintProducerId() }));
      case FrameType.offsets:
        return this.#call(frame, DataCalls.offsets, async (request) => {
          const partitions: OffsetsAnswer[] = [];
          // One by one, since each may read the disk.
          for await (const part of inTurns(core.clock, request.partitions, this.#ending.signal))
            for (const query of part) partitions.push(await core.offsets(query, guard));
          return { partitions };
        });
      case FrameType.groupHeartbeat:
        return this.#call(frame, DataCalls.groupHeartbeat, (request) => this.#groups.heartbeat(request));
      case FrameType.groupCommit:
        return this.#call(frame, DataCalls.groupCommit, (request) => this.#groups.commit(request));
      case FrameType.groupList:
        return this.#call(frame, DataCalls.groupList, (request) => core.groups.list(request));
      case FrameType.groupInspect:
        return this.#call(frame, DataCalls.groupInspect, (request) => this.#groups.inspect(request));
      case FrameType.groupForget:
        return this.#call(frame, DataCalls.groupForget, (request) => core.groups.forget(request));
      case FrameType.transactionInit:
        return this.#call(frame, DataCalls.transactionInit, (request) => core.transactions.init(request));
      case FrameType.transactionEnd:
        return this.#call(frame, DataCalls.transactionEnd, (request) => core.transactions.end(request));
      case FrameType.transactionOffsets:
        return this.#call(frame, DataCalls.transactionOffsets, (request) =>
          this.#groups.commitInTransaction(request),
        );
      case FrameType.transactionEnlist:
        return this.#call(frame, DataCalls.transactionEnlist, (request) => core.transactions.enlist(request));
      case FrameType.transactionMark:
        return this.#call(frame, DataCalls.transactionMark, (request) => core.transactions.mark(request));
      case FrameType.transactionList:
        return this.#call(frame, DataCalls.transactionList, (request) => core.transactions.list(request));
      case FrameType.transactionInspect:
        return this.#call(frame, DataCalls.transactionInspect, (request) =>
          core.transactions.inspect(request),
        );
      case FrameType.transactionAbort:
        return this.#call(frame, DataCalls.transactionAbort, (request) => core.transactions.abort(request));
      case FrameType.openTransactions:
        return this.#call(frame, DataCalls.openTransactions, (request) => core.transactions.open(request));
      default:
        throw violation(`there is no request of type ${frame.type}`);
    }
  }

  #take<Entry>(
    { type, requestId }: Frame,
    begin: (reply: (results: ProduceResult[]) => void) => Intake<Entry>,
  ): Taking {
    const { clock, tallies } = this.#core;
    const startedMs = clock.monotonic();
    const intake = begin((results) => {
      for (const { error } of results) if (error) tallies.noteError(error.code);
      tallies.noteRequest(kindOfFrame(type), startedMs);
      this.#reply({ type, requestId, flags: FrameFlag.reply }, encodeProduceReply(results));
    });
    this.#requests.oweReply();
    return intake;
  }

  #call<Request, Response>(
    { type, requestId, body }: Frame,
    call: DataCall<Request, Response>,
    handle: (request: Request) => Promise<Response>,
  ): undefined {
    const request = decodeRequestBody(call.request, body);
    this.#requests.oweReply();
    void this.#answer({ type, requestId, flags: FrameFlag.reply }, async () =>
      encodeMessage(call.response, await serveIfAllowed(this.#guard, call, request, handle)),
    );
  }

  async #answer(head: FrameHead, makeBody: () => Promise<Buffer>): Promise<void> {
    const startedMs = this.#core.clock.monotonic();
    const kept = this.#requests.keepHold();
    const isListing = LISTINGS.has(head.type);
    if (isListing) this.#listingCount++;
    try {
      if (isListing) {
        const { parts, hold } = await this.#link.account.fit(async () =>
          encodeFrame(head, [await makeBody()]),
        );
        this.#requests.reply(parts, undefined, hold);
      } else {
        this.#reply(head, await makeBody());
      }
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#refuse(head, error);
    } finally {
      this.#core.tallies.noteRequest(kindOfFrame(head.type), startedMs);
      kept?.release();
      if (isListing) this.#listingCount--;
    }
  }

  #refuse({ type, requestId }: Omit<FrameHead, 'flags'>, error: TailraceError): void {
    this.#core.tallies.noteError(error.code);
    this.#reply({ type, requestId, flags: FrameFlag.reply | FrameFlag.error }, encodeErrorBody(error));
  }

  #reply(head: FrameHead, body: Buffer): void {
    this.#requests.reply(encodeFrame(head, [body]));
  }

  #following(): Inbound {
    this.#inbound ??= new Inbound(this.#core);
    return this.#inbound;
  }

  #subscribed(): Subscription {
    this.#subscription ??= new Subscription(this.#link, this.#guard);
    return this.#subscription;
  }
}
