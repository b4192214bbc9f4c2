import { TailraceError } from '@tailrace/errors';
import type { Sample } from '@tailrace/metrics';
import { abortable, deferred, sleep } from '@tailrace/platform';
import {
  type AdminApi,
  AdminServiceDefinition,
  type Control,
  ControlServiceDefinition,
  checkReplicaCount,
} from '@tailrace/rpc';
import { checkFirstUser } from './access/access-manager.js';
import { ActiveController } from './active-controller.js';
import { ADMIN_CALLS } from './admin/admin-calls.js';
import { CONTROL_CALLS } from './control-calls.js';
import type { ControllerOptions } from './controller-options.js';
import { ADMIN_RULES, CONTROL_RULES } from './guard/rules.js';
import type { Term } from './store/metadata-store.js';
import { termService } from './term-service.js';

const ELECTION_INTERVAL_MS = 200;
const REPEAT_WARNING_AFTER_MS = 5_000;

/** A controller without its transport. It tries to lead until closed, and answers calls while it does. */
export class Controller {
  /** Resolves once this controller is active or has found that another is, and rejects if it stops before that. */
  readonly ready: Promise<void>;
  /** Settles when the store has been closed. Rejects on a fatal fault. */
  readonly stopped: Promise<void>;

  readonly control: Control = termService(ControlServiceDefinition, CONTROL_CALLS, CONTROL_RULES, () =>
    this.#activeNow(),
  );
  readonly admin: AdminApi = termService(AdminServiceDefinition, ADMIN_CALLS, ADMIN_RULES, () =>
    this.#activeNow(),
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

  /** Undefined unless this controller is the active one. */
  async clusterSamples(): Promise<Sample[] | undefined> {
    return this.#active?.samples();
  }

  async #run(): Promise<void> {
    const { platform, defaultReplicas } = this.#options;
    const { signal } = this.#closing;
    checkReplicaCount(defaultReplicas);
    checkFirstUser(this.#options);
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
}
