import { TailraceError } from '@tailrace/errors';
import { abortable, deferred, sleep } from '@tailrace/platform';
import { type AdminApi, type CallOptions, type Control, checkReplicaCount } from '@tailrace/rpc';
import { ActiveController } from './active-controller.js';
import { adminCalls } from './admin/admin-calls.js';
import type { ControllerOptions } from './controller-options.js';
import type { Term } from './store/metadata-store.js';

const ELECTION_INTERVAL_MS = 200;
const REPEAT_WARNING_AFTER_MS = 5_000;

/** A controller without its transport. It tries to lead until closed, and answers calls while it does. */
export class Controller {
  /** Resolves once this controller is active or has found that another is, and rejects if it stops before that. */
  readonly ready: Promise<void>;
  /** Settles when the store has been closed. Rejects on a fatal fault. */
  readonly stopped: Promise<void>;

  readonly control: Control = {
    register: this.#call(({ brokers }, request, signal) => brokers.register(request, signal)),
    heartbeat: this.#call(({ brokers }, { run }, signal) => brokers.heartbeat(run, signal)),
    followMetadata: this.#stream(({ brokers }, { run }, signal) => brokers.follow(run, signal)),
    unregister: this.#call(({ brokers }, { run }, signal) => brokers.unregister(run, signal)),
    ensureTopic: this.#call(({ topics }, request, signal) => topics.ensure(request, signal)),
    reportReplicas: this.#call(async ({ brokers, leaderships }, request) => {
      await brokers.guard.admitRun(request.run);
      return leaderships.report(request);
    }),
    abandonShard: this.#call(({ brokers }, request, signal) => brokers.abandonShard(request, signal)),
    offerRecovery: this.#call(({ recovery }, request) => recovery.offer(request)),
  };

  readonly admin: AdminApi = adminCalls(
    { call: (handle) => this.#call(handle), stream: (handle) => this.#stream(handle) },
    () => this.#options.address ?? '',
  );

  readonly #options: ControllerOptions;
  readonly #ready = deferred();
  readonly #closing = new AbortController();
  #term: Term | undefined;
  #active: ActiveController | undefined;
  #whyNotActive = 'This controller is starting.';
  #warnedAtMs = -Infinity;

  constructor(options: ControllerOptions) {
    this.#options = options;
    this.ready = this.#ready.promise;
    this.stopped = this.#run().finally(() => options.store.close());
    this.stopped.then(() => this.#ready.reject(this.#closing.signal.reason), this.#ready.reject);
    // A caller may watch either promise alone.
    this.ready.catch(() => {});
  }

  /** Gives up the term, so that a standby takes over at once. A fatal fault is reported by `stopped` alone. */
  async close(): Promise<void> {
    this.#closing.abort(new TailraceError('CLOSED', 'The controller has been closed.'));
    await Promise.allSettled([this.#term?.resign(), this.stopped]);
  }

  /** The `address` of whichever controller holds the term, as the store has it now. Undefined while none does. */
  activeAddress(): Promise<string | undefined> {
    return this.#options.store.leaderAddress();
  }

  async #run(): Promise<void> {
    const { platform, defaultReplicas } = this.#options;
    const { signal } = this.#closing;
    checkReplicaCount(defaultReplicas);
    try {
      for (;;) {
        await this.#tryToLead().catch((error) => this.#tolerate(error));
        await sleep(platform.clock, ELECTION_INTERVAL_MS, signal);
      }
    } catch (error) {
      if (error !== signal.reason) throw error;
    } finally {
      this.#whyNotActive = 'This controller has stopped.';
    }
  }

  async #tryToLead(): Promise<void> {
    const { store, logger } = this.#options;
    const term = await abortable(store.tryLead(this.#options.address), this.#closing.signal);
    if (!term) {
      const standby = 'This controller is on standby: another is active.';
      if (this.#whyNotActive !== standby) logger.info(standby);
      this.#whyNotActive = standby;
      this.#ready.resolve();
      return;
    }

    this.#term = term;
    try {
      this.#closing.signal.throwIfAborted();
      this.#whyNotActive = 'This controller is taking over.';
      this.#active = await ActiveController.takeOver(this.#options, term);
      const { id, version } = this.#active.state.cluster;
      logger.info({ cluster: id, version }, 'This controller is active');
      this.#ready.resolve();
      await this.#active.run();
    } finally {
      this.#active = undefined;
      await term.resign();
    }
  }

  /** Rethrows what trying again cannot cure. */
  #tolerate(error: unknown): void {
    if (!(error instanceof TailraceError && error.retriable)) throw error;
    this.#closing.signal.throwIfAborted();
    this.#whyNotActive = error.message;
    const nowMs = this.#options.platform.clock.monotonic();
    if (nowMs - this.#warnedAtMs < REPEAT_WARNING_AFTER_MS) return;
    this.#warnedAtMs = nowMs;
    this.#options.logger.warn({ reason: error.message }, 'This controller cannot lead, and keeps trying');
  }

  #activeNow(): ActiveController {
    if (!this.#active) throw new TailraceError('NOT_ACTIVE_CONTROLLER', this.#whyNotActive);
    return this.#active;
  }

  #call<Request, Response>(
    handle: (active: ActiveController, request: Request, signal: AbortSignal) => Promise<Response>,
  ): (request: Request, options?: CallOptions) => Promise<Response> {
    return async (request, options) => {
      const active = this.#activeNow();
      const { signal, end } = active.calls.begin(options?.signal);
      try {
        return await abortable(handle(active, request, signal), signal);
      } finally {
        end();
      }
    };
  }

  #stream<Request, Update>(
    handle: (active: ActiveController, request: Request, signal: AbortSignal) => AsyncIterable<Update>,
  ): (request: Request, options?: CallOptions) => AsyncIterable<{ update: Update }> {
    const activeNow = () => this.#activeNow();
    return async function* (request, options) {
      const active = activeNow();
      const { signal, end } = active.calls.begin(options?.signal);
      try {
        for await (const update of handle(active, request, signal)) yield { update };
      } finally {
        end();
      }
    };
  }
}
