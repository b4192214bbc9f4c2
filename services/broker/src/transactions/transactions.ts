import { retry } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import {
  DataCalls,
  GROUPS_TOPIC,
  type OpenTransactionsRequest,
  type OpenTransactionsResponse,
  quote,
  TRANSACTIONS_TOPIC,
  type TransactionAbortRequest,
  type TransactionAbortResponse,
  type TransactionalProducer,
  type TransactionEndRequest,
  type TransactionEndResponse,
  type TransactionEnlistRequest,
  type TransactionEnlistResponse,
  type TransactionInitRequest,
  type TransactionInitResponse,
  type TransactionInspectRequest,
  type TransactionListRequest,
  type TransactionListResponse,
  type TransactionMarkRequest,
  type TransactionMarkResponse,
  type TransactionStatus,
} from '@tailrace/rpc';
import { SERVICE } from '@tailrace/security';
import type { Core } from '../core/core.js';
import { checkName } from '../groups/limits.js';
import { Machines } from '../machines/machines.js';
import { type CoordinatorContext, TransactionCoordinator } from './coordinator.js';
import { MarkerSender } from './marker-sender.js';
import { openTransactionsOf, takeMarkers } from './marking.js';
import { type LinkContext, ShardLinks } from './shard-links.js';
import { TRANSACTION_RECORD_CODEC, type TransactionRecord, TransactionTable } from './state.js';

/** A produce request holds up its connection while it waits, so after this long the client is told to try again. */
const ENLIST_RETRY_MS = 1000;

/** A shard's part in transactions: it takes each call to the id's coordinator, if that is here, and takes markers. */
export class Transactions {
  readonly #core: Core;
  readonly #platform: LinkContext['platform'];
  readonly #coordinators: Machines<TransactionRecord, TransactionTable, TransactionCoordinator>;
  readonly #enlistLinks: ShardLinks<TransactionEnlistRequest, TransactionEnlistResponse>;
  readonly #markLinks: ShardLinks<TransactionMarkRequest, TransactionMarkResponse>;

  constructor(core: Core, platform: LinkContext['platform']) {
    const { brokerId, shard, clock, logger, partitions } = core;
    const { cluster } = partitions;
    const linking = { platform, cluster, brokerId, shard };
    this.#core = core;
    this.#platform = platform;
    this.#enlistLinks = new ShardLinks(linking, DataCalls.transactionEnlist, (request) =>
      this.enlist(request),
    );
    this.#markLinks = new ShardLinks(linking, DataCalls.transactionMark, (request) => this.mark(request));

    const createGroupsTopic = () =>
      Promise.allSettled([core.createMissing([GROUPS_TOPIC], core.guardFor(SERVICE))]);
    const mintProducerId = () => core.mintProducerId();
    const context: CoordinatorContext = {
      clock,
      logger,
      markers: new MarkerSender({ platform, cluster, logger, links: this.#markLinks, createGroupsTopic }),
      surroundings: () => ({ nowMs: clock.now(), metadataVersion: cluster.version, mintProducerId }),
    };
    this.#coordinators = new Machines(
      {
        topic: TRANSACTIONS_TOPIC,
        codec: TRANSACTION_RECORD_CODEC,
        emptyState: () => new TransactionTable(),
        serve: (table, log) => new TransactionCoordinator(context, table, log),
      },
      partitions,
      clock,
    );
  }

  /** Called once the shard's partitions have followed an update. */
  follow(): void {
    this.#coordinators.follow();
  }

  close(): void {
    this.#enlistLinks.close();
    this.#markLinks.close();
  }

  async init(request: TransactionInitRequest): Promise<TransactionInitResponse> {
    checkName("a producer's instance", request.instance, 0);
    return this.#coordinatorOf(request.transactionalId).init(request);
  }

  async enlist(request: TransactionEnlistRequest): Promise<TransactionEnlistResponse> {
    const producer = producerIn(request);
    for (const group of request.groups) checkName("a group's name", group);
    for (const { topicId } of request.partitions) checkName("a topic's id", topicId);
    return this.#coordinatorOf(producer.transactionalId).enlist(producer, request);
  }

  async end(request: TransactionEndRequest): Promise<TransactionEndResponse> {
    const producer = producerIn(request);
    return this.#coordinatorOf(producer.transactionalId).end(producer, request);
  }

  async abort({ transactionalId }: TransactionAbortRequest): Promise<TransactionAbortResponse> {
    return this.#coordinatorOf(transactionalId).abort(transactionalId);
  }

  async inspect({ transactionalId }: TransactionInspectRequest): Promise<TransactionStatus> {
    return this.#coordinatorOf(transactionalId).inspect(transactionalId);
  }

  async list({ partitions }: TransactionListRequest): Promise<TransactionListResponse> {
    const coordinators = [...new Set(partitions)].map((partition) => this.#coordinators.serviceOf(partition));
    return { transactions: await listAll(coordinators) };
  }

  /** Fails while any of this shard's coordinators is replaying. */
  async listHere(): Promise<TransactionStatus[]> {
    return listAll(this.#coordinators.allServices());
  }

  async mark({ markers }: TransactionMarkRequest): Promise<TransactionMarkResponse> {
    return { markers: await takeMarkers(this.#core, markers) };
  }

  async open({ partitions }: OpenTransactionsRequest): Promise<OpenTransactionsResponse> {
    return { partitions: partitions.map((partition) => openTransactionsOf(this.#core, partition)) };
  }

  /** As `enlist`, wherever the coordinator is. Failing to reach it is `UNAVAILABLE`. */
  async askToEnlist(request: TransactionEnlistRequest): Promise<TransactionEnlistResponse> {
    const id = producerIn(request).transactionalId;
    const { cluster } = this.#core.partitions;
    const links = this.#enlistLinks;
    try {
      return await retry(this.#platform, { timeoutMs: ENLIST_RETRY_MS }, () => {
        const partition = cluster.partitionCoordinating(TRANSACTIONS_TOPIC, id);
        const address = partition && links.leaderOf(partition);
        if (address === undefined) throw new TailraceError('UNAVAILABLE', 'It has none.');
        return links.call(address, { ...request, metadataVersion: cluster.version });
      });
    } catch (error) {
      if (!(error instanceof TailraceError) || !error.retriable || hasCode(error, 'TRANSACTION_ENDING'))
        throw error;
      throw new TailraceError(
        'UNAVAILABLE',
        `The coordinator of ${quote(id)} is not available. ${error.message}`,
      );
    }
  }

  #coordinatorOf(id: string): TransactionCoordinator {
    checkName('a transactional id', id);
    return this.#coordinators.serviceFor(id);
  }
}

function producerIn({ producer }: { producer: TransactionalProducer | undefined }): TransactionalProducer {
  if (producer) return producer;
  throw new TailraceError('INVALID_ARGUMENT', 'The request does not name its producer.');
}

async function listAll(coordinators: readonly TransactionCoordinator[]): Promise<TransactionStatus[]> {
  return (await Promise.all(coordinators.map((coordinator) => coordinator.list()))).flat();
}
