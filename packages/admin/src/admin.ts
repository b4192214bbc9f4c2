import { type ClientSettings, checkOptions, clientSettings, Router } from '@tailrace/connection';
import { abortable, randomId } from '@tailrace/platform';
import { type AdminApi, checkTopicName } from '@tailrace/rpc';
import { ControllerLink } from './controller-link.js';
import {
  type ClusterDescription,
  clusterOf,
  present,
  summaryOf,
  type TopicDescription,
  type TopicSummary,
} from './descriptions.js';
import {
  ADMIN_RULES,
  type AdminCallOptions,
  type AdminOptions,
  CALL_RULES,
  CHANGE_RULES,
  splitConfig,
  TOPIC_RULES,
  type TopicChanges,
  type TopicSpec,
} from './options.js';
import { withOffsets } from './topic-offsets.js';

/** Manages topics and inspects the cluster. It connects on first use. A change resolves once the live brokers have it. */
export class Admin implements AsyncDisposable {
  readonly #settings: ClientSettings;
  readonly #router: Router;
  readonly #controller: ControllerLink;

  constructor(options: AdminOptions) {
    checkOptions('Admin', options, ADMIN_RULES);
    const { admin } = options;
    this.#settings = clientSettings(options);
    this.#router = new Router(this.#settings);
    const adminAddresses = admin === undefined ? undefined : clientSettings({ brokers: admin }).brokers;
    this.#controller = new ControllerLink(this.#router, this.#settings, adminAddresses);
  }

  /** Fails with `TOPIC_EXISTS`, unless `ifNotExists` is set: then `created` is false. */
  async createTopic(
    spec: TopicSpec,
    options: AdminCallOptions = {},
  ): Promise<TopicSummary & { created: boolean }> {
    checkOptions('createTopic', spec, TOPIC_RULES);
    const { name, partitions, replicas, config = {}, ifNotExists = false } = spec;
    checkTopicName(name);
    const requestId = randomId(this.#settings.platform.random);
    const request = { name, partitions, replicas, config: splitConfig(config).set, ifNotExists, requestId };
    const { topic, created } = await this.#call('createTopic', options, (api) =>
      api.createTopic(request, options),
    );
    return { ...summaryOf(topic), created };
  }

  /** In name order. */
  async listTopics(options: AdminCallOptions = {}): Promise<TopicSummary[]> {
    const { topics } = await this.#call('listTopics', options, (api) => api.listTopics({}, options));
    return topics.map(summaryOf);
  }

  /** Partitions whose broker is down are described too, without their offsets. */
  async describeTopic(name: string, options: AdminCallOptions = {}): Promise<TopicDescription> {
    checkTopicName(name);
    const response = await this.#call('describeTopic', options, (api) =>
      api.describeTopic({ name }, options),
    );
    return abortable(withOffsets(this.#router, this.#settings.platform.clock, response), options.signal);
  }

  async alterTopic(
    name: string,
    changes: TopicChanges,
    options: AdminCallOptions = {},
  ): Promise<TopicSummary> {
    checkTopicName(name);
    checkOptions('alterTopic', changes, CHANGE_RULES);
    const { set, reset } = splitConfig(changes.config);
    const request = { name, setConfig: set, resetConfig: reset };
    const { topic } = await this.#call('alterTopic', options, (api) => api.alterTopic(request, options));
    return summaryOf(topic);
  }

  /** Removes the topic and its records for good. */
  async deleteTopic(name: string, options: AdminCallOptions = {}): Promise<void> {
    checkTopicName(name);
    // By id, so that a repeated request neither fails nor hits a new topic of the same name.
    const { topic } = await this.#call('deleteTopic', options, (api) => api.describeTopic({ name }, options));
    const request = { name, topicId: present(topic).id };
    await this.#call('deleteTopic', options, (api) => api.deleteTopic(request, options));
  }

  async describeCluster(options: AdminCallOptions = {}): Promise<ClusterDescription> {
    return clusterOf(await this.#call('describeCluster', options, (api) => api.describeCluster({}, options)));
  }

  /** Fails the calls under way with `CLOSED`. */
  async close(): Promise<void> {
    this.#router.close();
    this.#controller.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #call<T>(method: string, options: AdminCallOptions, use: (api: AdminApi) => Promise<T>): Promise<T> {
    checkOptions(method, options, CALL_RULES);
    return this.#controller.call(options.signal, use);
  }
}
