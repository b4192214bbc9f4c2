import { CoordinatorRoute, failureFields, type RetryOptions, Router } from '@tailrace/connection';
import { hasCode } from '@tailrace/errors';
import { type DataCall, DataCalls, GROUPS_TOPIC, type GroupInspectResponse } from '@tailrace/rpc';
import { EVENTS } from '../events.js';
import type { ConsumerSettings } from '../options.js';
import type { GroupSettings } from './options.js';

/** A connection that has gone silent is replaced after this much of the session, in time for the member to stay. */
const PATIENCE_PER_SESSION = 0.4;
/** A commit on a busy cluster needs this much, however short the session. */
const MIN_PATIENCE_MS = 2000;

/** The way to one group's coordinator, wherever that is now. */
export class Coordinator {
  readonly group: string;
  readonly requestTimeoutMs: number;
  readonly #settings: ConsumerSettings;
  /** Not the consumer's router: this one creates what it looks up, and looks up only `GROUPS_TOPIC`. */
  readonly #router: Router;
  readonly #route: CoordinatorRoute;

  constructor({ name, terms }: GroupSettings, settings: ConsumerSettings) {
    const patienceMs = Math.max(MIN_PATIENCE_MS, Math.ceil(terms.sessionTimeoutMs * PATIENCE_PER_SESSION));
    const requestTimeoutMs = Math.min(settings.requestTimeoutMs, patienceMs);
    this.group = name;
    this.requestTimeoutMs = requestTimeoutMs;
    this.#settings = settings;
    // Heartbeats test the one connection that matters, so the shorter timeout need not bring more pings.
    const pingAfterMs = settings.requestTimeoutMs;
    this.#router = new Router({ ...settings, requestTimeoutMs, pingAfterMs }, { createTopics: true });
    this.#route = new CoordinatorRoute(this.#router, GROUPS_TOPIC, name, (error) => {
      const describe = () => ({ request: 'group', group: name, ...failureFields(error) });
      settings.diagnostics.report(EVENTS.requestRetry, describe);
    });
  }

  /** One attempt. It ends as soon as another shard is known to have taken over. */
  call<Request, Response>(
    call: DataCall<Request, Response>,
    request: Request,
    heldMs = 0,
  ): Promise<Response> {
    return this.#route.call(call, request, heldMs);
  }

  retry<T>(attempt: () => Promise<T>, options: Partial<RetryOptions> = {}): Promise<T> {
    return this.#router.retry({ timeoutMs: this.#settings.retryTimeoutMs, ...options }, attempt);
  }

  /** Gives undefined for a group that does not exist. */
  async inspect(signal: AbortSignal | undefined): Promise<GroupInspectResponse | undefined> {
    try {
      return await this.retry(() => this.call(DataCalls.groupInspect, { group: this.group }), { signal });
    } catch (error) {
      if (hasCode(error, 'UNKNOWN_GROUP')) return undefined;
      throw error;
    }
  }

  close(): void {
    this.#router.close();
  }
}
