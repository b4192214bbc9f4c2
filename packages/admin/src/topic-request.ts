import { checkOptions } from '@tailrace/connection';
import { type Random, randomId } from '@tailrace/platform';
import { type CreateTopicRequest, checkTopicName } from '@tailrace/rpc';
import { splitConfig, TOPIC_RULES, type TopicSpec } from './options.js';

/** Throws `INVALID_ARGUMENT`. The embedded cluster uses it too, to create its topics without a connection. */
export function createTopicRequest(spec: TopicSpec, random: Random): CreateTopicRequest {
  checkOptions('createTopic', spec, TOPIC_RULES);
  const { name, partitions, replicas, config = {}, ifNotExists = false } = spec;
  checkTopicName(name);
  return {
    name,
    partitions,
    replicas,
    config: splitConfig(config).set,
    ifNotExists,
    requestId: randomId(random),
  };
}
