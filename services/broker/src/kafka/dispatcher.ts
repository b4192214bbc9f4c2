import { TailraceError } from '@tailrace/errors';
import {
  APIS,
  type ApiName,
  apiByKey,
  decodeRequestHeader,
  encodeResponse,
  type RequestHeader,
} from '@tailrace/kafka-protocol';
import { Queue, type SendPart } from '@tailrace/platform';
import type { Guard } from '../core/guard.js';
import { principalOf } from '../shard/peer.js';
import {
  type Link,
  MAX_UNANSWERED,
  type RequestQueue,
  type RequestRules,
  type Taking,
} from '../shard/request-queue.js';
import { HANDLERS, UNSUPPORTED_API_VERSIONS } from './apis.js';
import type { DataContext } from './data/context.js';
import { FetchSession } from './data/fetch-session.js';
import { firstFailure, Production, weightOf } from './data/produce.js';
import { RefusedBatches } from './data/refused-batches.js';
import { decodeWithinLimit } from './entry-limit.js';
import type { RawRequest } from './framing.js';
import type { Handler } from './handler.js';
import { labelOf } from './label.js';
import { kindOfApi } from './request-kinds.js';
import { throttleTimeOf } from './throttle-time.js';

type Request = RequestHeader & RawRequest;

/** Produce requests stop overlapping when those that are unanswered weigh this much. */
const MAX_UNANSWERED_WEIGHT = 100_000;

/** Their responses can be far larger than their requests, and asking again does no harm. */
const LISTINGS = /^(Metadata|OffsetFetch|(List|Describe)\w+|ConsumerGroupDescribe)$/;

interface ProduceReply {
  readonly weight: number;
  parts?: SendPart[];
}

/**
 * Serves one connection's requests so that they take effect, and are answered, in order. Produce requests overlap, so
 * that they can share a sync. Any other runs alone, from when the replies before it have left until its own has.
 */
export class Dispatcher implements RequestRules<RawRequest> {
  hasProduced = false;
  readonly #link: Link;
  readonly #guard: Guard;
  readonly #requests: RequestQueue<RawRequest>;
  readonly #signal: AbortSignal;
  readonly #fetchSession = new FetchSession();
  readonly #refused = new RefusedBatches();
  /** A place for the reply to each produce request that is under way, oldest first. */
  readonly #replies = new Queue<ProduceReply>();
  #unansweredWeight = 0;
  #isOneAlone = false;

  constructor(link: Link, requests: RequestQueue<RawRequest>, signal: AbortSignal) {
    this.#link = link;
    this.#guard = link.core.guardFor(principalOf(link.peer));
    this.#requests = requests;
    this.#signal = signal;
  }

  mayStart({ body }: RawRequest): boolean {
    const overlaps =
      body.readInt16BE() === APIS.Produce.key &&
      !this.#isOneAlone &&
      this.#unansweredWeight < MAX_UNANSWERED_WEIGHT;
    return this.#requests.unanswered < (overlaps ? MAX_UNANSWERED : 1);
  }

  start({ body }: RawRequest): Taking | undefined {
    const request = decodeRequestHeader(body);
    const { api, apiKey, apiVersion, correlationId } = request;
    this.#link.peer.clientId = labelOf(request.clientId ?? '');
    if (api?.name === 'Produce') return this.#produce(request);
    const handler = api && (HANDLERS[api.name] as Handler<ApiName, DataContext> | undefined);
    if (api && handler && apiVersion >= handler.versions[0] && apiVersion <= handler.versions[1]) {
      this.#serveAlone(api.name, handler, request).catch((error) => this.#requests.fail(error));
    } else if (apiKey === APIS.ApiVersions.key) {
      this.#requests.oweReply();
      this.#requests.reply(
        encodeResponse('ApiVersions', { apiVersion: 0, correlationId }, UNSUPPORTED_API_VERSIONS),
      );
    } else {
      const name = apiByKey(apiKey)?.name ?? `API ${apiKey}`;
      throw new TailraceError(
        'PROTOCOL_VIOLATION',
        `It asked for version ${apiVersion} of Kafka's ${name}, which is not served.`,
      );
    }
    return undefined;
  }

  async #serveAlone(name: ApiName, handler: Handler<ApiName, DataContext>, request: Request): Promise<void> {
    const { core, listener, socket, peer, account } = this.#link;
    const startedMs = core.clock.monotonic();
    const releases: (() => void)[] = [];
    this.#isOneAlone = true;
    this.#requests.oweReply();
    const decoded = decodeWithinLimit(core, name, request.apiVersion, request.body);
    const context: DataContext = {
      link: this.#link,
      core,
      listener,
      version: request.apiVersion,
      principal: principalOf(peer),
      guard: this.#guard,
      clientId: peer.clientId,
      remote: socket.remote,
      signal: this.#signal,
      fetchSession: this.#fetchSession,
      releases,
    };
    const respond = async () => encodeResponse(name, request, await handler.handle(decoded, context));
    const onSent = () => {
      for (const release of releases) release();
      this.#isOneAlone = false;
    };
    const kept = this.#requests.keepHold();
    try {
      const { parts, hold } = LISTINGS.test(name)
        ? await account.fit(respond)
        : { parts: await respond(), hold: context.reserved };
      this.#requests.reply(parts, onSent, hold);
    } catch (error) {
      context.reserved?.release();
      throw error;
    } finally {
      core.tallies.noteRequest(kindOfApi(name), startedMs);
      kept?.release();
    }
  }

  #produce({ apiVersion, correlationId, body }: Request): Taking {
    const { core, listener } = this.#link;
    const startedMs = core.clock.monotonic();
    const request = decodeWithinLimit(core, 'Produce', apiVersion, body);
    const { acks } = request;
    const { quotaIn } = this.#link;
    this.hasProduced = true;
    quotaIn.charge(body.length);
    const reply: ProduceReply = { weight: weightOf(request) };
    this.#unansweredWeight += reply.weight;
    this.#replies.push(reply);
    this.#requests.oweReply();
    const context = { core, guard: this.#guard, listener, version: apiVersion };
    return new Production(request, context, this.#refused, (response) => {
      core.tallies.noteRequest(kindOfApi('Produce'), startedMs);
      const failure = acks === 0 && firstFailure(response);
      // Closing is the only way to tell such a producer, which then looks up its leaders again.
      if (failure)
        this.#requests.fail(
          new TailraceError('CLOSED', `It produced with acks=0, and was refused. ${failure}`),
        );
      const throttled = { ...response, throttleTimeMs: throttleTimeOf(quotaIn) };
      reply.parts = acks === 0 ? [] : encodeResponse('Produce', { apiVersion, correlationId }, throttled);
      for (let next = this.#replies.at(0); next?.parts; next = this.#replies.at(0)) {
        this.#replies.shift();
        const { weight } = next;
        this.#requests.reply(next.parts, () => {
          this.#unansweredWeight -= weight;
        });
      }
    });
  }
}
