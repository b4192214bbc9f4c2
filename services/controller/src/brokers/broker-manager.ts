import type {
  HeartbeatRequest,
  HeartbeatResponse,
  MetadataUpdate,
  RegisterRequest,
  RegisterResponse,
  UnregisterResponse,
} from '@tailrace/rpc';
import { Conditions } from '../conditions.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import { Backlog } from './backlog.js';
import { BrokerSessions, HEARTBEAT_INTERVAL_MS, SILENCE_LIMIT_MS } from './broker-sessions.js';
import { type BrokerRun, currentRun, decideLiveness, decideRegistration } from './registration.js';
import { decideUpkeep } from './upkeep.js';

const BROKER_WAIT_MS = 3_000;
const APPLY_WAIT_MS = 10_000;

/** The active controller's dealings with brokers: who is live, and what each has been told and has applied. */
export class BrokerManager {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #sessions = new BrokerSessions();
  readonly #backlogs = new Set<Backlog>();
  readonly #conditions: Conditions;

  constructor(options: ControllerOptions, state: ClusterState, writer: MetadataWriter) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#conditions = new Conditions(options.platform.clock);
  }

  async register(request: RegisterRequest, signal: AbortSignal): Promise<RegisterResponse> {
    const { id, epoch, shards } = await this.#writer.submit((state) => decideRegistration(state, request), {
      essential: true,
      signal,
    });
    this.#options.logger.info({ broker: id, epoch, shards: shards.length }, 'A broker registered');
    return {
      clusterId: this.#state.cluster.id,
      brokerEpoch: epoch,
      heartbeatIntervalMs: HEARTBEAT_INTERVAL_MS,
      autoCreateTopics: this.#options.autoCreateTopics,
    };
  }

  async heartbeat(request: HeartbeatRequest, signal: AbortSignal): Promise<HeartbeatResponse> {
    const broker = currentRun(this.#state, request);
    this.#sessions.heard(request, request.appliedVersion);
    this.#conditions.recheck();
    if (!broker.live) await this.#setLive(request, true, signal);
    return {};
  }

  async unregister(run: BrokerRun, signal: AbortSignal): Promise<UnregisterResponse> {
    await this.#setLive(run, false, signal);
    return {};
  }

  async *follow(run: BrokerRun, signal: AbortSignal): AsyncGenerator<MetadataUpdate> {
    const backlog = new Backlog();
    this.#backlogs.add(backlog);
    try {
      for (;;) {
        await this.#conditions.until(() => !backlog.isEmpty, signal);
        currentRun(this.#state, run);
        yield backlog.take(() => this.#state.snapshot());
      }
    } finally {
      this.#backlogs.delete(backlog);
    }
  }

  publish(update: MetadataUpdate): void {
    for (const backlog of this.#backlogs) backlog.add(update);
    this.#conditions.recheck();
  }

  /** Called every `intervalMs`, but not while the last call's write is under way. */
  async tick(intervalMs: number): Promise<void> {
    this.#sessions.tick(this.#state.brokers.values(), intervalMs);
    const silent = await this.#writer.submit((state) => decideUpkeep(state, this.#sessions), {
      essential: true,
    });
    for (const { id } of silent) {
      this.#options.logger.warn(
        { broker: id },
        `A broker has been silent for ${SILENCE_LIMIT_MS} ms and is not live`,
      );
    }
  }

  /** Waits briefly: a cluster that is starting has its controller before its brokers. */
  async awaitLiveBroker(signal: AbortSignal): Promise<void> {
    await this.#conditions.until(() => this.#state.liveBrokers().length > 0, signal, BROKER_WAIT_MS);
  }

  /** Waits for every live broker to apply the metadata as it is now. One that lags cannot undo a change, so no error. */
  async awaitApplied(signal: AbortSignal): Promise<void> {
    const { version } = this.#state.cluster;
    const lagging = () =>
      this.#state.liveBrokers().filter((broker) => !this.#sessions.hasApplied(broker, version));
    if (await this.#conditions.until(() => lagging().length === 0, signal, APPLY_WAIT_MS)) return;
    this.#options.logger.warn(
      { brokers: lagging().map(({ id }) => id), version },
      `Some brokers have not applied a change within ${APPLY_WAIT_MS} ms`,
    );
  }

  async #setLive(run: BrokerRun, live: boolean, signal: AbortSignal): Promise<void> {
    const changed = await this.#writer.submit((state) => decideLiveness(state, run, live), {
      essential: true,
      signal,
    });
    if (changed)
      this.#options.logger.info(
        { broker: run.brokerId },
        live ? 'A broker is live again' : 'A broker stopped',
      );
  }
}
