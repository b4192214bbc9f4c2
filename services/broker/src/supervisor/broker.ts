import { setMaxListeners } from 'node:events';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Address, abortable, deferred, formatAddress, randomId } from '@tailrace/platform';
import type { CallOptions, RegisterResponse } from '@tailrace/rpc';
import { DataDirectory } from '@tailrace/storage/directory';
import type { AdminMethod, AdminRequest, AdminResponse, AdminTerms } from '../core/admin-call.js';
import { BrokerMonitor } from './broker-monitor.js';
import type { BrokerEnvironment, BrokerOptions } from './broker-options.js';
import { ControlLink } from './control-link.js';
import { ControlSession } from './control-session.js';
import { REGISTER_TIMEOUT_MS, register } from './registration.js';
import { ShardSet, type StartedShards } from './shard-set.js';

export interface RunningBroker {
  /** Of each shard, as `host:port`. */
  readonly addresses: string[];
  /** Settles when the broker has stopped, and rejects if a fault stopped it. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Supervises a broker's shards, and links them to the controller. No record passes through it. */
export class Broker implements RunningBroker {
  addresses: string[] = [];
  readonly #options: BrokerOptions;
  readonly #environment: BrokerEnvironment;
  readonly #directory: DataDirectory;
  readonly #link: ControlLink;
  readonly #monitor: BrokerMonitor;
  readonly #shards: ShardSet;
  readonly #serving = deferred();
  readonly #stopping = new AbortController();
  readonly #stopped = deferred();
  #session: ControlSession | undefined;
  #writingIdentity: Promise<void> | undefined;
  #fault: unknown;

  /** Resolves once the broker has registered and is serving. */
  static async start(options: BrokerOptions, environment: BrokerEnvironment): Promise<RunningBroker> {
    const { platform, defaultShards } = environment;
    const directory = await DataDirectory.open({
      disk: platform.disk,
      random: platform.random,
      path: options.dataDirectory,
      journalPath: options.journalDirectory,
      brokerId: options.id,
      shards: options.shards,
      defaultShards,
      limits: environment.limits(options.shards ?? defaultShards),
    });
    const broker = new Broker(options, environment, directory);
    try {
      broker.#run().catch((error) => broker.#fail(error));
      await abortable(broker.#serving.promise, options.signal);
    } catch (error) {
      broker.#fail(error);
      await broker.stopped;
    }
    return broker;
  }

  private constructor(options: BrokerOptions, environment: BrokerEnvironment, directory: DataDirectory) {
    const { control, logger } = options;
    const { signal } = this.#stopping;
    // Each call that the shards have under way listens.
    setMaxListeners(0, signal);
    this.#options = options;
    this.#environment = environment;
    this.#directory = directory;
    this.#link = new ControlLink({ ...environment.platform, logger });
    this.#monitor = new BrokerMonitor(options.id, environment.platform.clock, this.#link);
    options.monitored?.add(this.#monitor);
    this.#shards = new ShardSet(options, environment, directory, {
      onCreated: (shard) => this.#monitor.addShard(shard),
      whyNotReady: () => this.#monitor.whyNotReady(),
      ensureTopic: async (name) => void (await control.ensureTopic({ name }, { signal })),
      callAdmin: (method, request, terms) => this.#callAdmin(method, request, terms),
      report: async (report) => this.#session?.report(report),
      askToAbandon: (shard, damage) => this.#askToAbandon(shard, damage),
      fail: (error) => {
        this.#fault ??= error;
        this.#fail(error);
      },
    });
    // A caller that only ever calls `close` hears of a fault from that.
    this.stopped.catch(() => {});
  }

  get stopped(): Promise<void> {
    return this.#stopped.promise;
  }

  close(): Promise<void> {
    if (!this.#stopping.signal.aborted) {
      const reason = new TailraceError('CLOSED', 'The broker is stopping.');
      this.#monitor.enter('stopping');
      this.#stopping.abort(reason);
      this.#session?.end(reason);
      this.#serving.reject(reason);
      this.#stop().then(this.#stopped.resolve, this.#stopped.reject);
    }
    return this.stopped;
  }

  /** Registers, and does so again whenever the controller no longer knows this run. The shards serve throughout. */
  async #run(): Promise<never> {
    let started = await this.#shards.start();
    this.#monitor.enter('joining');
    this.addresses = started.endpoints.map(({ main }) => formatAddress(main as Address));
    const runId = randomId(this.#environment.platform.random);
    for (;;) {
      const session = this.#openSession(await this.#register(runId, started));
      await session.run().catch((error) => {
        if (!hasCode(error, 'STALE_BROKER_EPOCH', 'NEEDS_RECOVERY')) throw error;
        this.#options.logger.warn(`This broker has to register again. ${messageOf(error)}`);
      });
      // What was dropped at start-up has been made known only if that registration held.
      const tornShards = session.applied ? [] : started.tornShards;
      started = { ...started, tornShards, seen: session.applied ?? started.seen };
    }
  }

  async #register(runId: string, { endpoints, tornShards, seen }: StartedShards): Promise<RegisterResponse> {
    const { id: brokerId, rack = '', control, security } = this.#options;
    const { clusterId, directoryId, brokerEpoch: previousEpoch } = this.#directory.identity;
    const { signal } = this.#stopping;
    const registration = await register({
      control,
      link: this.#link,
      clock: this.#environment.platform.clock,
      signal,
      request: {
        brokerId,
        clusterId,
        directoryId,
        rack,
        shards: endpoints,
        runId,
        previousEpoch,
        seen,
        tornShards,
        authenticates: security?.authenticates,
      },
      inventory: () => this.#shards.inventory(),
    });
    signal.throwIfAborted();
    this.#writingIdentity = this.#directory.noteRegistration(
      registration.clusterId,
      registration.brokerEpoch,
    );
    await this.#writingIdentity;
    signal.throwIfAborted();
    return registration;
  }

  #openSession(registration: RegisterResponse): ControlSession {
    const { id, control, logger, adminAddresses, external } = this.#options;
    const addresses = { main: adminAddresses, external: external?.adminAddresses ?? adminAddresses };
    let joined = false;
    this.#session = new ControlSession({
      control,
      link: this.#link,
      clock: this.#environment.platform.clock,
      logger,
      brokerId: id,
      registration,
      isMakingProgress: () => this.#shards.isMakingProgress(),
      apply: async (update) => {
        this.#monitor.hear(update);
        await this.#shards.apply(update);
        if (joined) return;
        joined = true;
        await this.#shards.join({ ...registration, adminAddresses: addresses });
        logger.info(
          { brokerEpoch: registration.brokerEpoch },
          `Broker ${id} is serving on ${this.addresses.join(', ')}.`,
        );
        this.#monitor.enter('serving');
        this.#serving.resolve();
      },
    });
    return this.#session;
  }

  #callAdmin<Method extends AdminMethod>(
    method: Method,
    request: AdminRequest<Method>,
    { timeoutMs, onBehalfOf }: AdminTerms,
  ): Promise<AdminResponse<Method>> {
    const admin: {
      [M in AdminMethod]: (request: AdminRequest<M>, options: CallOptions) => Promise<AdminResponse<M>>;
    } = this.#options.admin;
    return this.#link.call(timeoutMs, this.#stopping.signal, (options) =>
      admin[method](request, { ...options, onBehalfOf }),
    );
  }

  async #askToAbandon(shard: number, damage: Error): Promise<void> {
    const { control } = this.#options;
    const { clusterId, brokerId, directoryId, brokerEpoch: previousEpoch } = this.#directory.identity;
    const request = { clusterId, brokerId, directoryId, shard, previousEpoch };
    const { signal } = this.#stopping;
    try {
      await this.#link.persist(signal, () =>
        this.#link.call(REGISTER_TIMEOUT_MS, signal, (options) => control.abandonShard(request, options)),
      );
    } catch (refusal) {
      throw new TailraceError('CORRUPT_DATA', `${damage.message} ${messageOf(refusal)}`, { cause: damage });
    }
  }

  /** Once the broker is stopping, calls fail because of that, and are no fault. */
  #fail(error: unknown): void {
    if (!this.#stopping.signal.aborted) this.#fault ??= error;
    void this.close();
  }

  async #stop(): Promise<void> {
    // The shards serve until their partitions have other leaders.
    await this.#session?.unregister();
    const [closing] = await Promise.allSettled([this.#shards.close(), this.#writingIdentity]);
    this.#options.monitored?.delete(this.#monitor);
    await this.#directory.close();
    const fault = this.#fault ?? (closing.status === 'rejected' ? closing.reason : undefined);
    if (fault) throw fault;
  }
}
