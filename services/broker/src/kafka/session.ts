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
    this.sink = new MessageDecoder(requestFraming(link.bodies), this.#requests.push);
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
