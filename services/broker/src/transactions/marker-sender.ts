import { backoffMs } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import {
  GROUPS_TOPIC,
  type MarkerDelivery,
  type Partition,
  type TransactionMarkRequest,
  type TransactionMarkResponse,
} from '@tailrace/rpc';
import type { Logger } from 'pino';
import { append } from '../core/maps.js';
import type { LinkContext, ShardLinks } from './shard-links.js';

const MAX_MARKERS_PER_REQUEST = 10_000;
/** By then a failover would be over. */
const FAILURES_BEFORE_WARNING = 50;

/** A marker that has to reach one partition or group. */
export interface Errand {
  readonly marker: MarkerDelivery;
  /** Metadata this new that lacks the partition means that it has been deleted, and not that it is news. */
  readonly metadataVersion: number;
  failureCount: number;
  isCancelled: boolean;
  onDone(): void;
}

export interface SenderContext extends Pick<LinkContext, 'platform' | 'cluster'> {
  readonly logger: Logger;
  readonly links: ShardLinks<TransactionMarkRequest, TransactionMarkResponse>;
  /** Never rejects. */
  createGroupsTopic(): Promise<unknown>;
}

/** Takes the markers of all of a shard's coordinators to their leaders, and keeps trying. */
export class MarkerSender {
  readonly #context: SenderContext;
  #due: Errand[] = [];

  constructor(context: SenderContext) {
    this.#context = context;
  }

  send(errand: Errand): void {
    // After the current task, so that the transactions of one commit share requests.
    if (this.#due.push(errand) === 1) queueMicrotask(this.#dispatch);
  }

  readonly #dispatch = (): void => {
    const { cluster, links } = this.#context;
    const due = this.#due;
    this.#due = [];
    const byLeader = new Map<string | undefined, Errand[]>();
    for (const errand of due) {
      if (errand.isCancelled) continue;
      const partition = this.#partitionOf(errand.marker);
      if (!partition && errand.marker.partition && cluster.version >= errand.metadataVersion) {
        errand.onDone();
        continue;
      }
      append(byLeader, partition && links.leaderOf(partition), errand);
    }

    for (const [address, errands] of byLeader) {
      if (address === undefined) this.#retryLater(errands, 'It has no leader.');
      else {
        for (let start = 0; start < errands.length; start += MAX_MARKERS_PER_REQUEST)
          void this.#deliver(address, errands.slice(start, start + MAX_MARKERS_PER_REQUEST));
      }
    }
  };

  #partitionOf({ partition, group }: MarkerDelivery): Partition | undefined {
    const { cluster, createGroupsTopic } = this.#context;
    if (partition) return cluster.topics.get(partition.topicId)?.partitions[partition.partition];
    const ofGroup = cluster.partitionCoordinating(GROUPS_TOPIC, group);
    // Kafka's older clients can add a group before anything has asked for its coordinator.
    if (!ofGroup) void createGroupsTopic();
    return ofGroup;
  }

  async #deliver(address: string, errands: readonly Errand[]): Promise<void> {
    let results: TransactionMarkResponse['markers'];
    try {
      results = (await this.#context.links.call(address, { markers: errands.map(({ marker }) => marker) }))
        .markers;
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#retryLater(errands, error.message);
      return;
    }
    const refused: Errand[] = [];
    for (const [index, errand] of errands.entries()) {
      const result = results[index];
      if (result && !result.failure) errand.onDone();
      else refused.push(errand);
    }
    if (refused.length > 0)
      this.#retryLater(refused, results.find(({ failure }) => failure)?.failure?.message);
  }

  #retryLater(errands: readonly Errand[], reason = ''): void {
    const { platform, logger } = this.#context;
    let fewestFailures = Infinity;
    for (const errand of errands) fewestFailures = Math.min(fewestFailures, ++errand.failureCount);
    const stuck = errands.find(({ failureCount }) => failureCount === FAILURES_BEFORE_WARNING);
    if (stuck)
      logger.warn(stuck.marker, `A transaction cannot end, since a partition takes no marker. ${reason}`);
    const sendAgain = () => {
      for (const errand of errands) this.send(errand);
    };
    platform.clock.after(backoffMs(fewestFailures, platform.random), sendAgain, { background: true });
  }
}
