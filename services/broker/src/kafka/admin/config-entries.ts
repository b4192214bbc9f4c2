import { minInSyncOf, type SettingType, TOPIC_SETTINGS, type Topic } from '@tailrace/rpc';
import type { Core } from '../../core/core.js';
import { ID_LIFETIME_MS, MAX_TRANSACTION_TIMEOUT_MS } from '../../transactions/limits.js';
import { KafkaRefusal } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { Nodes } from '../nodes.js';

export const ResourceType = { topic: 2, broker: 4 } as const;
const Source = { topic: 1, staticBroker: 4, default: 5 } as const;
const TYPE_NUMBERS: Record<SettingType, number> = {
  boolean: 1,
  string: 2,
  int: 3,
  long: 5,
  double: 6,
  list: 7,
};

/** UIs take the broker's version from it, and choose their requests by that. */
const KAFKA_VERSION = '4.4';

/** Kafka's names for the broker settings that are the defaults of topic settings. */
const BROKER_NAMES: Readonly<Record<string, string>> = {
  'retention.ms': 'log.retention.ms',
  'retention.bytes': 'log.retention.bytes',
  'segment.ms': 'log.roll.ms',
  'segment.bytes': 'log.segment.bytes',
  'max.message.bytes': 'message.max.bytes',
  'cleanup.policy': 'log.cleanup.policy',
  'delete.retention.ms': 'log.cleaner.delete.retention.ms',
  'min.compaction.lag.ms': 'log.cleaner.min.compaction.lag.ms',
  'max.compaction.lag.ms': 'log.cleaner.max.compaction.lag.ms',
  'min.cleanable.dirty.ratio': 'log.cleaner.min.cleanable.ratio',
  'min.insync.replicas': 'min.insync.replicas',
  'compression.type': 'compression.type',
  'message.timestamp.type': 'log.message.timestamp.type',
  'unclean.leader.election.enable': 'unclean.leader.election.enable',
};

export interface Resource {
  readonly resourceType: number;
  readonly resourceName: string;
}

export interface ConfigEntry {
  readonly name: string;
  readonly value: string;
  readonly readOnly: boolean;
  readonly configSource: number;
  readonly isSensitive: boolean;
  readonly configType: number;
  /** Where the value could have come from, the source in effect first. */
  readonly synonyms: readonly { name: string; value: string; source: number }[];
  readonly documentation: string | null;
}

export function keyOfResource({ resourceType, resourceName }: Resource): string {
  return `${resourceType}/${resourceName}`;
}

export function topicEntries({
  config,
  replicaCount,
}: Pick<Topic, 'config' | 'replicaCount'>): ConfigEntry[] {
  return Array.from(TOPIC_SETTINGS, ([name, { type, reason, defaultValue }]) => {
    const usual = {
      name: BROKER_NAMES[name] ?? name,
      value: defaultValue ?? String(minInSyncOf({}, replicaCount)),
      source: Source.default,
    };
    const given = config[name];
    const inEffect = given === undefined ? usual : { name, value: given, source: Source.topic };
    return {
      name,
      value: inEffect.value,
      readOnly: false,
      configSource: inEffect.source,
      isSensitive: false,
      configType: TYPE_NUMBERS[type],
      synonyms: inEffect === usual ? [usual] : [inEffect, usual],
      documentation: reason ?? null,
    };
  });
}

/** Of a resource that is not a topic. The broker with no name stands for settings changed cluster-wide: there are none. */
export function brokerEntries({ core, listener }: RequestContext, resource: Resource): ConfigEntry[] {
  if (resource.resourceType !== ResourceType.broker) {
    throw new KafkaRefusal(
      'INVALID_REQUEST',
      `Only topics and brokers have settings, and not resources of type ${resource.resourceType}.`,
    );
  }
  if (resource.resourceName === '') return [];
  const node = new Nodes(core.partitions.cluster, listener).of(core);
  if (!node || resource.resourceName !== String(node.nodeId))
    throw new KafkaRefusal(
      'INVALID_REQUEST',
      `This is broker ${node?.nodeId}. Ask each about its own settings.`,
    );

  const { autoCreateTopics, defaultReplicas } = core.membership;
  return [
    brokerEntry('broker.id', 'int', node.nodeId),
    brokerEntry('node.id', 'int', node.nodeId),
    ...(node.rack ? [brokerEntry('broker.rack', 'string', node.rack)] : []),
    brokerEntry('log.dirs', 'list', core.dataFolder),
    brokerEntry('inter.broker.protocol.version', 'string', KAFKA_VERSION),
    brokerEntry('auto.create.topics.enable', 'boolean', autoCreateTopics),
    brokerEntry('delete.topic.enable', 'boolean', true),
    brokerEntry('num.partitions', 'int', 1),
    brokerEntry('default.replication.factor', 'int', defaultReplicas),
    brokerEntry('transaction.max.timeout.ms', 'int', MAX_TRANSACTION_TIMEOUT_MS),
    brokerEntry('transactional.id.expiration.ms', 'int', ID_LIFETIME_MS),
    ...topicDefaults(core),
  ];
}

function brokerEntry(name: string, type: SettingType, given: string | number | boolean): ConfigEntry {
  const value = String(given);
  return {
    name,
    value,
    readOnly: true,
    configSource: Source.staticBroker,
    isSensitive: false,
    configType: TYPE_NUMBERS[type],
    synonyms: [{ name, value, source: Source.staticBroker }],
    documentation: null,
  };
}

function topicDefaults(core: Core): ConfigEntry[] {
  return topicEntries({ config: {}, replicaCount: core.membership.defaultReplicas }).flatMap((entry) => {
    const name = BROKER_NAMES[entry.name];
    return name ? { ...entry, name, readOnly: true } : [];
  });
}
