import { sleep } from '@tailrace/platform';
import type {
  CancelReassignmentRequest,
  CancelReassignmentResponse,
  DrainBrokerRequest,
  DrainBrokerResponse,
  MetadataUpdate,
  ReassignRequest,
  ReassignResponse,
  RebalanceResponse,
  RemoveBrokerRequest,
  RemoveBrokerResponse,
} from '@tailrace/rpc';
import { Conditions } from '../conditions.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision, MetadataWriter } from '../metadata/metadata-writer.js';
import { decidePreferredLeaders } from '../partitions/preferred-leaders.js';
import { hasReplica } from '../partitions/transitions.js';
import { isMoving } from '../placement/cluster-load.js';
import {
  decideCancellation,
  decideDrain,
  decideMoves,
  decideReassignment,
  decideRebalance,
} from './move-decisions.js';
import { canFinish } from './moves.js';
import { decideRemoval } from './removal.js';

/** A plan visits every partition, so a large cluster rests between plans. */
const PARTITIONS_PER_MS_OF_REST = 250;

/** The active controller's moves of replicas. They live in the metadata alone, so the next term carries them on. */
export class MoveManager {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #conditions: Conditions;
  #isDue = true;

  constructor(options: ControllerOptions, state: ClusterState, writer: MetadataWriter) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#conditions = new Conditions(options.platform.clock);
  }

  /** Only these changes can give a plan something to do, so a cluster at rest makes none. */
  observe({ brokers, topics, deletedTopicIds, removedBrokerIds, partitions }: MetadataUpdate): void {
    this.#isDue ||=
      brokers.length + topics.length + deletedTopicIds.length + removedBrokerIds.length > 0 ||
      partitions.some((partition) => isMoving(partition) && canFinish(this.#state, partition));
    this.#conditions.recheck();
  }

  async advanceWhenDue(signal: AbortSignal): Promise<void> {
    await this.#conditions.until(() => this.#isDue, signal);
    await this.advance(signal);
    await sleep(
      this.#options.platform.clock,
      Math.floor(this.#state.partitionCount / PARTITIONS_PER_MS_OF_REST),
      signal,
    );
  }

  /** Ends and starts moves now. */
  async advance(signal: AbortSignal, options: { balanceFully?: boolean } = {}): Promise<void> {
    const { moving } = this.#state.load;
    const wasMoving = await this.#submit((state) => {
      this.#isDue = false;
      return { change: decideMoves(state, options), result: moving.size > 0 };
    }, signal).catch((error) => {
      this.#isDue = true;
      throw error;
    });
    if (wasMoving === moving.size > 0) return;
    this.#options.logger.info(
      wasMoving ? 'Every move of replicas has ended' : 'Replicas have started to move',
    );
  }

  async reassign(request: ReassignRequest, signal: AbortSignal): Promise<ReassignResponse> {
    const partition = await this.#submit((state) => decideReassignment(state, request), signal);
    await this.advance(signal);
    return { partition };
  }

  async cancel(request: CancelReassignmentRequest, signal: AbortSignal): Promise<CancelReassignmentResponse> {
    const outcome = await this.#submit((state) => decideCancellation(state, request), signal);
    await this.advance(signal);
    return outcome;
  }

  async rebalance(signal: AbortSignal): Promise<RebalanceResponse> {
    const preferredLeadersChanged = await this.#submit(decideRebalance, signal);
    await this.advance(signal, { balanceFully: true });
    while ((await this.#submit(decidePreferredLeaders, signal)) > 0) {}
    return { movingPartitionCount: this.#state.load.moving.size, preferredLeadersChanged };
  }

  async drain(request: DrainBrokerRequest, signal: AbortSignal): Promise<DrainBrokerResponse> {
    const { brokerId } = request;
    await this.#submit((state) => decideDrain(state, request), signal);
    await this.advance(signal);
    return { replicaCount: this.#state.partitions().filter((each) => hasReplica(each, brokerId)).length };
  }

  async remove(request: RemoveBrokerRequest, signal: AbortSignal): Promise<RemoveBrokerResponse> {
    const outcome = await this.#submit((state) => decideRemoval(state, request), signal);
    await this.advance(signal);
    return outcome;
  }

  /** None of these makes the metadata much larger, and each may be what an operator needs in a crisis. */
  #submit<T>(decide: (state: ClusterState) => Decision<T>, signal: AbortSignal): Promise<T> {
    return this.#writer.submit(decide, { essential: true, signal });
  }
}
