import { setMaxListeners } from 'node:events';
import { TailraceError } from '@tailrace/errors';
import { MessageDecoder } from '@tailrace/protocol';
import type { FrontEnd } from '../shard/connection.js';
import { type Link, RequestQueue } from '../shard/request-queue.js';
import type { Dispatcher } from './dispatcher.js';
import { type RawRequest, requestFraming } from './framing.js';

/** One connection that speaks Kafka's protocol. Its requests wait while the code that serves them is first loaded. */
export class KafkaSession implements FrontEnd {
  readonly sink: MessageDecoder<RawRequest>;
  readonly #requests: RequestQueue<RawRequest>;
  readonly #ending = new AbortController();
  #dispatcher: Dispatcher | undefined;

  /** `firstBytes` have been read from the socket already. */
  constructor(link: Link, firstBytes: Buffer) {
    this.#requests = new RequestQueue(link, {
      mayStart: (request) => this.#dispatcher?.mayStart(request) ?? false,
      start: (request) => this.#dispatcher?.start(request),
    });
    const { inlet } = link;
    // A request's size comes before its kind, so as in Kafka, all of a producer's requests wait for its quota.
    const framing = requestFraming((sizeBytes) =>
      inlet.take(sizeBytes, this.#dispatcher?.hasProduced ? 'metered' : 'client'),
    );
    this.sink = new MessageDecoder(framing, this.#requests.push, inlet.scratch);
    inlet.reader = this.sink;
    this.sink.received(firstBytes.copy(this.sink.space()));
    setMaxListeners(0, this.#ending.signal);
    void import('./dispatcher.js').then(({ Dispatcher }) => {
      this.#dispatcher = new Dispatcher(link, this.#requests, this.#ending.signal);
      this.#requests.work();
    });
  }

  end(): void {
    this.#requests.end();
    this.#ending.abort(new TailraceError('CLOSED', 'The connection is closing.'));
  }
}
