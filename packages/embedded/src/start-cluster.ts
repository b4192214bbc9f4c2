import { createTopicRequest } from '@tailrace/admin/topic-request';
import { SMALL_STORAGE_LIMITS, startBroker } from '@tailrace/broker';
import { checkValue, is } from '@tailrace/connection';
import {
  type MetadataStore,
  openFileStore,
  type RunningController,
  startController,
} from '@tailrace/controller';
import { TailraceError } from '@tailrace/errors';
import { serverPlatform } from '@tailrace/linux';
import type { Monitored } from '@tailrace/metrics';
import type { Endpoint } from '@tailrace/metrics/endpoint';
import { deferred, sleep } from '@tailrace/platform';
import pino from 'pino';
import { BrokerSlot } from './broker-slot.js';
import type { Cluster, IssuedCertificate } from './cluster.js';
import { type ClusterSecurity, secureCluster } from './cluster-security.js';
import { DataFolder } from './data-folder.js';
import { type ClusterOptions, checkClusterOptions, MAX_SIZE } from './options.js';
import { watchForRecovery } from './recovery.js';

const HOST = '127.0.0.1';
const DEFAULT_REPLICAS = 3;

/** Starts a controller and brokers in this process, and resolves once they serve. */
export async function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  checkClusterOptions(options);
  const cluster = new EmbeddedCluster(options);
  try {
    await cluster.start();
  } catch (error) {
    await cluster.close().catch(() => {});
    throw error;
  }
  return cluster;
}

class EmbeddedCluster implements Cluster {
  admin = '';
  readonly #options: ClusterOptions;
  readonly #logger: pino.Logger;
  readonly #platform = serverPlatform();
  readonly #folder: DataFolder;
  readonly #stopped = deferred();
  /** A starting broker would wait forever for a failed controller, or for a recovery. */
  readonly #cannotStart = new AbortController();
  readonly #monitored = new Set<Monitored>();
  #endpoint: Endpoint | undefined;
  #security: ClusterSecurity | undefined;
  #controller: RunningController | undefined;
  #slots: BrokerSlot[] = [];
  #closed: Promise<void> | undefined;

  constructor(options: ClusterOptions) {
    this.#options = options;
    this.#logger = options.logger ?? pino({ enabled: false });
    this.#folder = new DataFolder(this.#platform, options.dataDirectory);
    // Watching `stopped` is optional.
    this.stopped.catch(() => {});
  }

  get stopped(): Promise<void> {
    return this.#stopped.promise;
  }

  get brokers(): string[] {
    return this.#slots.map((slot) => slot.address).filter((address) => address !== '');
  }

  get metrics(): string | undefined {
    return this.#endpoint?.address;
  }

  get clientOptions(): Cluster['clientOptions'] {
    return { brokers: this.brokers, ...this.#security?.client };
  }

  async start(): Promise<void> {
    this.#security = this.#options.security && (await secureCluster(this.#options.security, HOST));
    // Opening the store creates the folder, and locks it.
    const store = await openFileStore({ folder: this.#folder.controller, platform: this.#platform });
    const size = await this.#folder.clusterSize(this.#options.size).catch(async (error) => {
      await store.close();
      throw error;
    });
    const controller = await this.#startController(store, Math.min(DEFAULT_REPLICAS, size));
    this.#slots = Array.from({ length: size }, (_, index) => this.#slotFor(index + 1, controller));
    await this.#startBrokers(controller);
    await this.#createTopics(controller);
    await this.#serveMetrics();
  }

  async addBroker(): Promise<number> {
    this.#checkOpen();
    const id = this.#slots.length + 1;
    if (id > MAX_SIZE) {
      throw new TailraceError('INVALID_ARGUMENT', `An embedded cluster has at most ${MAX_SIZE} brokers.`);
    }
    this.#slots.push(this.#slotFor(id, this.#controller as RunningController));
    await this.startBroker(id);
    return id;
  }

  async stopBroker(id: number): Promise<void> {
    await this.#slot(id).stop();
  }

  async startBroker(id: number): Promise<void> {
    await this.#slot(id).start();
  }

  async issueCertificate(name: string): Promise<IssuedCertificate> {
    checkValue('The name in a certificate', name, is.text);
    if (this.#security?.issue) return this.#security.issue(name);
    throw new TailraceError(
      'INVALID_ARGUMENT',
      'This cluster has no authority of its own. Start it with the option security, and no tls in that.',
    );
  }

  close(): Promise<void> {
    this.#closed ??= this.#close().finally(this.#stopped.resolve);
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #startController(store: MetadataStore, defaultReplicas: number): Promise<RunningController> {
    const { adminPort = 0, autoCreateTopics = false } = this.#options;
    this.#controller = await startController({
      store,
      host: HOST,
      port: adminPort,
      defaultReplicas,
      autoCreateTopics,
      isEmbedded: true,
      monitored: this.#monitored,
      security: this.#security?.service,
      firstUser: this.#security?.firstUser,
      logger: this.#logger,
    });
    this.#controller.stopped.catch((error) => {
      this.#cannotStart.abort(error);
      this.#stopped.reject(error);
    });
    this.admin = this.#controller.address;
    return this.#controller;
  }

  async #startBrokers({ admin }: RunningController): Promise<void> {
    const started = new AbortController();
    watchForRecovery({
      admin,
      clock: this.#platform.clock,
      folder: this.#folder.controller,
      recover: this.#options.recover ?? false,
      starting: () => this.#slots.flatMap((slot, index) => (slot.address === '' ? index + 1 : [])),
      signal: started.signal,
    }).catch((error) => started.signal.aborted || this.#cannotStart.abort(error));
    try {
      await Promise.all(this.#slots.map((slot) => slot.start()));
    } catch (error) {
      this.#cannotStart.abort(error);
      throw error;
    } finally {
      started.abort();
    }
  }

  #slotFor(id: number, { control, admin, address }: RunningController): BrokerSlot {
    const { port: firstPort = 0, shards = 1, catchUpBytesPerSecond, storage } = this.#options;
    const ownPort = firstPort === 0 ? 0 : firstPort + (id - 1) * shards;
    // When all brokers stop there is nobody to hand over to, and each keeps its place for the next start.
    const unregister: typeof control.unregister = async (request, options) =>
      this.#closed ? {} : control.unregister(request, options);
    return new BrokerSlot(ownPort, this.#platform.random, async (port) => {
      const broker = await startBroker({
        id,
        dataDirectory: this.#folder.broker(id),
        host: HOST,
        port,
        shards,
        security: this.#security?.service,
        control: { ...control, unregister },
        admin,
        adminAddresses: [address],
        logger: this.#logger,
        monitored: this.#monitored,
        signal: this.#cannotStart.signal,
        catchUpBytesPerSecond,
        storage: { ...(this.#folder.temporary && SMALL_STORAGE_LIMITS), ...storage },
      });
      broker.stopped.catch(this.#stopped.reject);
      return broker;
    });
  }

  async #createTopics({ admin }: RunningController): Promise<void> {
    for (const topic of this.#options.topics ?? []) {
      const spec = { ...(typeof topic === 'string' ? { name: topic } : topic), ifNotExists: true };
      await admin.createTopic(createTopicRequest(spec, this.#platform.random));
    }
  }

  async #serveMetrics(): Promise<void> {
    const { metricsPort: port } = this.#options;
    if (port === undefined) return;
    const { openEndpoint } = await import('@tailrace/metrics/endpoint');
    const tls = this.#security?.service.tls;
    this.#endpoint = await openEndpoint({ host: HOST, port, monitored: this.#monitored, tls });
  }

  #checkOpen(): void {
    if (this.#closed) throw closedError();
  }

  #slot(id: number): BrokerSlot {
    this.#checkOpen();
    const slot = this.#slots[id - 1];
    if (slot) return slot;
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `There is no broker ${id}. Ids run from 1 to ${this.#slots.length}.`,
    );
  }

  /** Every step runs, whichever failed before it. */
  async #close(): Promise<void> {
    this.#cannotStart.abort(closedError());
    const outcomes = await Promise.allSettled([
      this.#endpoint?.close(),
      ...this.#slots.map((slot) => slot.stop()),
      // After the brokers have stopped following it, and before it takes them for dead.
      sleep(this.#platform.clock, 0).then(() => this.#controller?.close()),
    ]);
    await this.#folder.release();
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) throw failure.reason;
  }
}

function closedError(): TailraceError {
  return new TailraceError('CLOSED', 'The cluster is closed.');
}
