import { fromWireError, TailraceError } from '@tailrace/errors';
import { randomId } from '@tailrace/platform';
import {
  type AlterTopicRequest,
  type AlterTopicResponse,
  CreateTopicRequest,
  type CreateTopicResponse,
  type DeleteRecordsRequest,
  type DeleteRecordsResponse,
  type DeleteTopicRequest,
  type DeleteTopicResponse,
  type EnsureTopicRequest,
  type EnsureTopicResponse,
  isInternalTopic,
} from '@tailrace/rpc';
import { askOffsets, type LeaderOffsets } from '../admin/leader-offsets.js';
import { type LeaderQueries, passedOn } from '../admin/leader-queries.js';
import type { BrokerManager } from '../brokers/broker-manager.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import type { MoveManager } from '../moves/move-manager.js';
import { keyOf } from '../partitions/names.js';
import { checkInternalAlteration, internalTopicRequest, refuseIfInternal } from './internal-topic.js';
import { existingPartition, existingTopic } from './look-up.js';
import { brokerShortage } from './new-partitions.js';
import { SharedWrites } from './shared-writes.js';
import {
  decideAlteration,
  decideCreation,
  decideDeletion,
  decideRecordDeletion,
  newTopic,
} from './topic-decisions.js';

interface Peers {
  readonly brokers: BrokerManager;
  readonly moves: MoveManager;
  readonly leaders: LeaderQueries;
}

/** The active controller's changes to topics. Each returns when a client can rely on it at any live broker. */
export class TopicManager {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #growth: SharedWrites;
  /** These are ways out of a full disk. */
  readonly #upkeep: SharedWrites;
  readonly #recordDeletions: SharedWrites;
  readonly #brokers: BrokerManager;
  readonly #moves: MoveManager;
  readonly #leaders: LeaderQueries;

  constructor(
    options: ControllerOptions,
    state: ClusterState,
    writer: MetadataWriter,
    { brokers, moves, leaders }: Peers,
  ) {
    this.#options = options;
    this.#state = state;
    this.#growth = new SharedWrites(writer, { essential: false });
    this.#upkeep = new SharedWrites(writer, { essential: true });
    this.#recordDeletions = new SharedWrites(writer, { essential: true });
    this.#brokers = brokers;
    this.#moves = moves;
    this.#leaders = leaders;
  }

  async create(request: CreateTopicRequest, signal: AbortSignal): Promise<CreateTopicResponse> {
    refuseIfInternal(request.name, 'it cannot be created by hand');
    return this.#create(request, signal);
  }

  async #create(request: CreateTopicRequest, signal: AbortSignal): Promise<CreateTopicResponse> {
    const { platform, defaultReplicas } = this.#options;
    const wanted = newTopic(request, randomId(platform.random), defaultReplicas);
    const { name } = wanted.topic;
    const canDecide = () =>
      !!this.#state.topicNamed(name) || !brokerShortage(this.#state, wanted.topic, wanted.countSource);
    await this.#brokers.awaitBrokers(canDecide, signal);
    const outcome = await this.#growth.submit(name, (state) => decideCreation(state, wanted), {
      validateOnly: request.validateOnly,
      signal,
    });
    if (request.validateOnly) return outcome;
    await this.#brokers.awaitApplied(signal);
    return outcome;
  }

  async ensure({ name }: EnsureTopicRequest, signal: AbortSignal): Promise<EnsureTopicResponse> {
    const isInternal = isInternalTopic(name);
    if (isInternal || this.#options.autoCreateTopics) {
      const request = isInternal
        ? internalTopicRequest(name)
        : CreateTopicRequest.create({ name, ifNotExists: true });
      const { topic, created } = await this.#create(request, signal);
      if (created) this.#options.logger.info({ topic: name, id: topic?.id }, 'Created a topic on first use');
    } else {
      existingTopic(this.#state, name);
      await this.#brokers.awaitApplied(signal);
    }
    return {};
  }

  async alter(request: AlterTopicRequest, signal: AbortSignal): Promise<AlterTopicResponse> {
    checkInternalAlteration(request);
    const writes = request.partitions === undefined ? this.#upkeep : this.#growth;
    const topic = await writes.submit(request.name, (state) => decideAlteration(state, request), {
      validateOnly: request.validateOnly,
      signal,
    });
    if (request.validateOnly) return { topic };
    if (request.replicas !== undefined) await this.#moves.advance(signal);
    await this.#brokers.awaitApplied(signal);
    return { topic };
  }

  async delete(request: DeleteTopicRequest, signal: AbortSignal): Promise<DeleteTopicResponse> {
    refuseIfInternal(request.name, 'it cannot be deleted');
    await this.#upkeep.submit(request.name, (state) => decideDeletion(state, request), {
      signal,
    });
    await this.#brokers.awaitApplied(signal);
    return {};
  }

  async deleteRecords(request: DeleteRecordsRequest, signal: AbortSignal): Promise<DeleteRecordsResponse> {
    const { topic, partition: number, beforeOffset } = request;
    refuseIfInternal(topic, 'its records cannot be deleted');
    const stored = existingPartition(this.#state, request);
    const [answer] = (await askOffsets(this.#leaders, [stored], signal)) as [LeaderOffsets];
    if (answer.failure) {
      const whenAway = `Nothing was deleted, because the end of ${topic}/${number} is not known.`;
      throw passedOn(fromWireError(answer.failure), whenAway);
    }
    if (beforeOffset < 0 || beforeOffset > answer.endOffset) {
      throw new TailraceError(
        'OFFSET_OUT_OF_RANGE',
        `Records of ${topic}/${number} cannot be deleted below offset ${beforeOffset}. Give one from 0 to its end, ${answer.endOffset}.`,
      );
    }
    const deletedBelow = await this.#recordDeletions.submit(
      keyOf(stored),
      (state) => decideRecordDeletion(state, answer.partition, beforeOffset),
      { signal },
    );
    await this.#brokers.awaitApplied(signal);
    return { startOffset: Math.max(deletedBelow, answer.startOffset) };
  }
}
