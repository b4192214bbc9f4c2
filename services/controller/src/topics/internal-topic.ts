import {
  type AlterTopicRequest,
  CreateTopicRequest,
  invalidTopicField,
  isInternalTopic,
  MAX_MESSAGE_BYTES_CEILING,
  type TopicField,
} from '@tailrace/rpc';

const PARTITION_COUNT = 16;

/** The brokers rely on these. A change to a group is one batch, however large. */
const FIXED_CONFIG = {
  'cleanup.policy': 'compact',
  'max.message.bytes': String(MAX_MESSAGE_BYTES_CEILING),
};

/** Only sealed segments are compacted, and a new coordinator replays all that is left. */
const INITIAL_CONFIG = { 'segment.bytes': '4MiB', 'delete.retention.ms': '1h' };

export function internalTopicRequest(name: string): CreateTopicRequest {
  const config = { ...FIXED_CONFIG, ...INITIAL_CONFIG };
  return CreateTopicRequest.create({ name, partitions: PARTITION_COUNT, config, ifNotExists: true });
}

export function refuseIfInternal(name: string, refused: string, field: TopicField = 'name'): void {
  if (!isInternalTopic(name)) return;
  throw invalidTopicField(
    field,
    `"${name}" is an internal topic, which the brokers create and keep, so ${refused}.`,
  );
}

export function checkInternalAlteration({
  name,
  partitions,
  setConfig,
  resetConfig,
}: AlterTopicRequest): void {
  if (partitions !== undefined && partitions !== PARTITION_COUNT)
    refuseIfInternal(name, 'its partition count cannot be changed', 'partitions');
  for (const [setting, value] of Object.entries(FIXED_CONFIG)) {
    if (resetConfig.includes(setting) || (setConfig[setting] ?? value) !== value)
      refuseIfInternal(name, `its ${setting} cannot be changed`, 'config');
  }
}
