import type {
  AbandonShardRequest,
  AbandonShardResponse,
  Broker,
  BrokerRun,
  HeartbeatResponse,
  MetadataUpdate,
  RegisterRequest,
  RegisterResponse,
  UnregisterResponse,
} from '@tailrace/rpc';
import { Conditions } from '../conditions.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import { checkNotBehind, currentTermId } from '../metadata/history.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import type { ReplicaEnds } from '../partitions/replica-ends.js';
import { StoreGuard } from '../recovery/store-guard.js';
import { Backlog } from './backlog.js';
import { BrokerSessions, HEARTBEAT_INTERVAL_MS } from './broker-sessions.js';
import { currentRun, decideLiveness, type Liveness } from './liveness.js';
import { decideAbandonment, decideRegistration } from './registration.js';
import { checkAuthentication, checkRegistrationFields } from './registration-fields.js';
import { decideUpkeep } from './upkeep.js';

const BROKER_WAIT_MS = 3_000;
const APPLY_WAIT_MS = 10_000;

/** The active controller's dealings with brokers: who is live, and what each has been told and has applied. */
export class BrokerManager {
  readonly guard: StoreGuard;
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #ends: ReplicaEnds;
  readonly #sessions: BrokerSessions;
  readonly #backlogs = new Set<Backlog>();
  readonly #conditions: Conditions;

  constructor(options: ControllerOptions, state: ClusterState, writer: MetadataWriter, ends: ReplicaEnds) {
    const { clock } = options.platform;
    this.guard = new StoreGuard(state, writer, options.logger);
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#ends = ends;
    this.#conditions = new Conditions(clock);
    this.#sessions = new BrokerSessions(clock, () => this.#conditions.recheck());
  }

  async register(request: RegisterRequest, signal: AbortSignal): Promise<RegisterResponse> {
    checkRegistrationFields(request);
    checkAuthentication(request, this.#options.security?.authenticates ?? false);
    await this.guard.admitDirectory(request);
    const context = { ends: this.#ends, isFollowing: (broker: Broker) => this.#sessions.isFollowing(broker) };
    const { id, epoch, shards } = await this.#writer.submit(
      (state) => decideRegistration(state, request, context),
      {
        essential: true,
        signal,
      },
    );
    this.#options.logger.info({ broker: id, epoch, shards: shards.length }, 'A broker registered');
    return {
      clusterId: this.#state.cluster.id,
      brokerEpoch: epoch,
      heartbeatIntervalMs: HEARTBEAT_INTERVAL_MS,
      autoCreateTopics: this.#options.autoCreateTopics,
      defaultReplicas: this.#options.defaultReplicas,
    };
  }

  async abandonShard(request: AbandonShardRequest, signal: AbortSignal): Promise<AbandonShardResponse> {
    await this.guard.admitDirectory(request);
    await this.#writer.submit((state) => decideAbandonment(state, request, this.#ends), {
      essential: true,
      signal,
    });
    this.#options.logger.warn(
      { broker: request.brokerId, shard: request.shard },
      'A shard is starting empty',
    );
    return {};
  }

  async heartbeat(run: BrokerRun | undefined, signal: AbortSignal): Promise<HeartbeatResponse> {
    await this.guard.admitRun(run);
    const broker = currentRun(this.#state, run);
    this.#sessions.heard(broker, run?.applied?.version ?? 0);
    this.#conditions.recheck();
    // Without a stream, the heartbeat may be a late one from a process that has died.
    if (!broker.live && !broker.stopped && this.#sessions.isFollowing(broker)) {
      const revived = await this.#setLiveness(() => [currentRun(this.#state, run)], 'live', signal);
      for (const { id } of revived) this.#options.logger.info({ broker: id }, 'A broker is live again');
    }
    return { termId: currentTermId(this.#state.cluster) };
  }

  async unregister(run: BrokerRun | undefined, signal: AbortSignal): Promise<UnregisterResponse> {
    await this.guard.admitRun(run);
    const stopped = await this.#setLiveness(() => [currentRun(this.#state, run)], 'stopped', signal);
    for (const { id } of stopped) this.#options.logger.info({ broker: id }, 'A broker stopped');
    await this.awaitApplied(signal);
    return {};
  }

  async *follow(run: BrokerRun | undefined, signal: AbortSignal): AsyncGenerator<MetadataUpdate> {
    await this.guard.admitRun(run);
    signal.throwIfAborted();
    const closed = this.#sessions.streamOpened(currentRun(this.#state, run));
    // A reader that has stopped reading leaves this generator at its `yield`.
    signal.addEventListener('abort', closed);
    try {
      for await (const update of this.updates(signal)) {
        currentRun(this.#state, run);
        yield update;
      }
    } finally {
      closed();
    }
  }

  /** A snapshot, then every change. */
  async *updates(signal: AbortSignal): AsyncGenerator<MetadataUpdate> {
    const backlog = new Backlog();
    this.#backlogs.add(backlog);
    try {
      for (;;) {
        await this.#conditions.until(
          () => !backlog.isEmpty || this.#state.cluster.behind !== undefined,
          signal,
        );
        checkNotBehind(this.#state.cluster);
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
    this.#sessions.tick(this.#state.brokers, intervalMs);
    this.#conditions.recheck();
    await this.#writer.submit((state) => decideUpkeep(state, this.#sessions), { essential: true });
  }

  /** Waits for live brokers to fall out of touch, and fences them together. */
  async fenceWhenLost(signal: AbortSignal): Promise<void> {
    const lost = () => this.#state.liveBrokers().filter((broker) => this.#sessions.whyLost(broker));
    await this.#conditions.until(() => lost().length > 0, signal);
    for (const broker of await this.#setLiveness(lost, 'lost', signal)) {
      const reason = this.#sessions.whyLost(broker);
      this.#options.logger.warn({ broker: broker.id, reason }, 'A broker is not live');
    }
  }

  /** Waits briefly: a cluster that is starting has its controller before its brokers. */
  async awaitBrokers(areEnough: () => boolean, signal: AbortSignal): Promise<void> {
    await this.#conditions.until(areEnough, signal, BROKER_WAIT_MS);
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

  /** `select` runs in the decision's turn. */
  #setLiveness(select: () => Broker[], liveness: Liveness, signal: AbortSignal): Promise<Broker[]> {
    return this.#writer.submit((state) => decideLiveness(state, select(), liveness, this.#ends), {
      essential: true,
      signal,
    });
  }
}
