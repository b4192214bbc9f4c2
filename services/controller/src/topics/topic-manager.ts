import { randomId } from '@tailrace/platform';
import {
  type AlterTopicRequest,
  type AlterTopicResponse,
  CreateTopicRequest,
  type CreateTopicResponse,
  type DeleteTopicRequest,
  type DeleteTopicResponse,
  type EnsureTopicRequest,
  type EnsureTopicResponse,
} from '@tailrace/rpc';
import type { BrokerManager } from '../brokers/broker-manager.js';
import type { ControllerOptions } from '../controller-options.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { MetadataWriter } from '../metadata/metadata-writer.js';
import {
  decideAlteration,
  decideCreation,
  decideDeletion,
  existingTopic,
  newTopic,
} from './topic-decisions.js';

/** The active controller's changes to topics. Each returns when a client can rely on it at any live broker. */
export class TopicManager {
  readonly #options: ControllerOptions;
  readonly #state: ClusterState;
  readonly #writer: MetadataWriter;
  readonly #brokers: BrokerManager;

  constructor(
    options: ControllerOptions,
    state: ClusterState,
    writer: MetadataWriter,
    brokers: BrokerManager,
  ) {
    this.#options = options;
    this.#state = state;
    this.#writer = writer;
    this.#brokers = brokers;
  }

  async create(request: CreateTopicRequest, signal: AbortSignal): Promise<CreateTopicResponse> {
    const { platform, defaultReplicas, logger } = this.#options;
    const wanted = newTopic(request, randomId(platform.random), defaultReplicas);
    const { id, name, partitionCount } = wanted.topic;
    if (!this.#state.topicNamed(name)) await this.#brokers.awaitLiveBroker(signal);
    const outcome = await this.#writer.submit((state) => decideCreation(state, wanted), {
      essential: false,
      signal,
    });
    if (outcome.topic.id === id)
      logger.info({ topic: name, id, partitions: partitionCount }, 'Created a topic');
    await this.#brokers.awaitApplied(signal);
    return outcome;
  }

  async ensure({ name }: EnsureTopicRequest, signal: AbortSignal): Promise<EnsureTopicResponse> {
    if (this.#options.autoCreateTopics) {
      await this.create(CreateTopicRequest.create({ name, ifNotExists: true }), signal);
    } else {
      existingTopic(this.#state, name);
      await this.#brokers.awaitApplied(signal);
    }
    return {};
  }

  async alter(request: AlterTopicRequest, signal: AbortSignal): Promise<AlterTopicResponse> {
    // Shortening retention is a way out of a full disk.
    const topic = await this.#writer.submit((state) => decideAlteration(state, request), {
      essential: true,
      signal,
    });
    this.#options.logger.info({ topic: topic.name, config: topic.config }, "Changed a topic's settings");
    await this.#brokers.awaitApplied(signal);
    return { topic };
  }

  async delete(request: DeleteTopicRequest, signal: AbortSignal): Promise<DeleteTopicResponse> {
    const topic = await this.#writer.submit((state) => decideDeletion(state, request), {
      essential: true,
      signal,
    });
    if (topic) this.#options.logger.info({ topic: topic.name, id: topic.id }, 'Deleted a topic');
    await this.#brokers.awaitApplied(signal);
    return {};
  }
}
