import { setMaxListeners } from 'node:events';
import { messageOf, TailraceError } from '@tailrace/errors';
import { type Clock, sleep } from '@tailrace/platform';
import type { BrokerRun, Control, MetadataUpdate, MetadataVersion, RegisterResponse } from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { Report } from '../core/reporter.js';
import type { ControlLink } from './control-link.js';

const HEARTBEAT_TIMEOUT_MS = 1000;
const REPORT_TIMEOUT_MS = 2000;
const UNREGISTER_TIMEOUT_MS = 3000;

export interface ControlSessionOptions {
  readonly control: Control;
  readonly link: ControlLink;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly brokerId: number;
  readonly registration: RegisterResponse;
  apply(update: MetadataUpdate): Promise<void>;
  isMakingProgress(): Promise<boolean>;
}

/** One registration of a broker. It outlasts any outage or change of the controllers, and the shards serve meanwhile. */
export class ControlSession {
  /** The last update that every shard has applied. */
  applied: MetadataVersion | undefined;
  readonly #options: ControlSessionOptions;
  readonly #ending = new AbortController();
  #stream: { readonly closing: AbortController; termId: string | undefined; silentBeats: number } | undefined;

  constructor(options: ControlSessionOptions) {
    this.#options = options;
    // Each update starts a heartbeat, and they overlap until their deadline while a controller is slow.
    setMaxListeners(0, this.#ending.signal);
  }

  /** Follows metadata and sends heartbeats. It rejects on `end`, or on a refusal that is final, with nothing running. */
  async run(): Promise<never> {
    const loops = [this.#followMetadata(), this.#beat()];
    await Promise.all(loops.map((loop) => loop.catch((error) => this.end(error))));
    throw this.#ending.signal.reason;
  }

  end(reason: unknown): void {
    this.#ending.abort(reason);
    this.#stream?.closing.abort(reason);
  }

  /** Never rejects: a shard repeats what was not heard. */
  async report(report: Report): Promise<void> {
    const { control, link, logger } = this.#options;
    try {
      await link.call(REPORT_TIMEOUT_MS, this.#ending.signal, (options) =>
        control.reportReplicas({ run: this.#identity, ...report }, options),
      );
    } catch (error) {
      logger.debug(`A report did not reach the controller: ${messageOf(error)}`);
    }
  }

  /** Has this broker's leaderships moved before it stops. Without a controller it stops all the same. */
  async unregister(): Promise<void> {
    const { control, link, logger } = this.#options;
    try {
      await link.call(UNREGISTER_TIMEOUT_MS, undefined, (options) =>
        control.unregister({ run: this.#identity }, options),
      );
    } catch (error) {
      logger.debug(`The controller was not told of this stop: ${messageOf(error)}`);
    }
  }

  get #identity(): BrokerRun {
    const { clusterId, brokerEpoch } = this.#options.registration;
    return { clusterId, brokerId: this.#options.brokerId, brokerEpoch, applied: this.applied };
  }

  async #followMetadata(): Promise<never> {
    const { control, link, apply } = this.#options;
    for (let failures = 1; ; failures++) {
      this.#ending.signal.throwIfAborted();
      const stream = {
        closing: new AbortController(),
        termId: undefined as string | undefined,
        silentBeats: 0,
      };
      this.#stream = stream;
      try {
        const { signal } = stream.closing;
        for await (const { update } of control.followMetadata({ run: this.#identity }, { signal })) {
          if (!update) continue;
          failures = 1;
          stream.termId = update.termId;
          link.reached();
          await apply(update);
          this.applied = { termId: update.termId, version: update.version };
          // The controller holds its reply to an admin call until it hears this.
          this.#heartbeat().catch((error) => this.end(error));
        }
        throw new TailraceError('UNAVAILABLE', 'The controller ended the metadata stream.');
      } catch (error) {
        await link.backOff(error, failures, this.#ending.signal);
      }
    }
  }

  async #beat(): Promise<never> {
    const { clock, registration } = this.#options;
    for (;;) {
      await sleep(clock, registration.heartbeatIntervalMs, this.#ending.signal);
      const stream = this.#stream;
      const termId = await this.#heartbeat();
      if (!stream || termId === undefined || termId === stream.termId) continue;
      // The stream hangs on a controller that has been replaced. One that is merely new gets time for its snapshot.
      if (stream.termId !== undefined || ++stream.silentBeats > 10) {
        stream.closing.abort(new TailraceError('UNAVAILABLE', 'Another controller has become active.'));
      }
    }
  }

  /** Resolves to the term of the controller that answered, if one did. */
  async #heartbeat(): Promise<string | undefined> {
    const { control, link, isMakingProgress } = this.#options;
    const { signal } = this.#ending;
    try {
      if (!(await isMakingProgress())) return undefined;
      const reply = await link.call(HEARTBEAT_TIMEOUT_MS, signal, (options) =>
        control.heartbeat({ run: this.#identity }, options),
      );
      link.reached();
      return reply.termId;
    } catch (error) {
      link.endure(error, signal);
      return undefined;
    }
  }
}
