import type { Sequence } from '../sequence.js';
import { createTopic, settingList } from './known-topics.js';

const [TOPIC, BROKER] = [2, 4];
const [SET, DELETE, APPEND, SUBTRACT] = [0, 1, 2, 3];

const VALUES: Record<string, string[]> = {
  'retention.ms': ['-1', '0', '86400000', '9223372036854775807'],
  'retention.bytes': ['-1', '1073741824'],
  'segment.ms': ['3600000'],
  'segment.bytes': ['1048576', '1073741824'],
  'max.message.bytes': ['1000', '10485760'],
  'cleanup.policy': ['delete', 'compact', 'compact,delete', 'delete,compact'],
  'delete.retention.ms': ['0', '1000'],
  'min.compaction.lag.ms': ['0', '1000'],
  'max.compaction.lag.ms': ['86400000', '9223372036854775807'],
  'min.cleanable.dirty.ratio': ['0.1', '0.75'],
  'min.insync.replicas': ['1'],
  'compression.type': ['producer'],
  'message.timestamp.type': ['CreateTime'],
  'unclean.leader.election.enable': ['false'],
  'flush.ms': ['1000'],
  preallocate: ['true', 'false'],
  'segment.index.bytes': ['1048576'],
};

const WRONG_SETTINGS: Record<string, Record<string, string | null>> = {
  'an unknown setting': { 'no.such.setting': '1' },
  'a malformed number': { 'retention.ms': 'soon' },
  'an empty number': { 'retention.bytes': '' },
  'a null value': { 'retention.ms': null },
  'a negative size': { 'max.message.bytes': '-5' },
  'a ratio above one': { 'min.cleanable.dirty.ratio': '1.5' },
  'an unknown policy': { 'cleanup.policy': 'shred' },
  'a malformed flag': { preallocate: 'perhaps' },
  'no in-sync replicas': { 'min.insync.replicas': '0' },
  'lags in the wrong order': { 'min.compaction.lag.ms': '2000', 'max.compaction.lag.ms': '1000' },
  'a unit': { 'retention.ms': '7d' },
  'a small segment': { 'segment.bytes': '4096' },
  'a huge batch limit': { 'max.message.bytes': '1000000000' },
  'more in sync than replicas': { 'min.insync.replicas': '2' },
  'compression by the broker': { 'compression.type': 'gzip' },
  'timestamps by the broker': { 'message.timestamp.type': 'LogAppendTime' },
  'unclean elections': { 'unclean.leader.election.enable': 'true' },
};

/** Changes one topic's settings by both APIs, and reads them back. */
export async function configs(s: Sequence): Promise<void> {
  const someSettings = () =>
    Object.fromEntries(
      s
        .some(Object.entries(VALUES))
        .slice(0, 3)
        .map(([name, values]) => [name, s.pick(values)]),
    );
  const { name: resourceName } = await createTopic(s, 'a', 1, someSettings());
  const topic = { resourceType: TOPIC, resourceName };
  const wrongResources = {
    'an unknown topic': { resourceName: s.name('unknown') },
    'an illegal name': { resourceName: 'a b' },
    'an unknown resource type': { resourceType: 99 },
    'another broker': { resourceType: BROKER, resourceName: '7' },
    'a broker that is no number': { resourceType: BROKER, resourceName: 'seven' },
  };

  function describe() {
    const [mistake, change] = s.mistake<object>(0.25, {
      ...wrongResources,
      'an unknown setting': { configurationKeys: ['no.such.setting', 'segment.ms'] },
    });
    const resource = s.random.chance(0.9)
      ? { ...topic, configurationKeys: s.pick([null, [], s.some(Object.keys(VALUES))]) }
      : { resourceType: BROKER, resourceName: '1', configurationKeys: ['broker.id', 'num.partitions'] };
    const request = {
      resources: [{ ...resource, ...change }],
      includeSynonyms: s.random.chance(0.3),
      includeDocumentation: s.random.chance(0.3),
    };
    return s.call('DescribeConfigs', request, { mistake });
  }

  function alter(api: 'AlterConfigs' | 'IncrementalAlterConfigs') {
    const withOperation = (settings: Record<string, string | null>, configOperation = SET) =>
      settingList(settings).map((setting) => ({ ...setting, configOperation }));
    const once = withOperation({ 'segment.ms': '60000' });
    const [mistake, change] = s.mistake<object>(0.6, {
      ...wrongResources,
      ...Object.fromEntries(
        Object.entries(WRONG_SETTINGS).map(([name, settings]) => [
          name,
          { configs: withOperation(settings) },
        ]),
      ),
      'a repeated setting': { configs: [...once, ...once] },
      "a broker's setting": {
        resourceType: BROKER,
        resourceName: '1',
        configs: withOperation({ 'log.retention.ms': '1' }),
      },
      ...(api === 'IncrementalAlterConfigs' && {
        // Kafka never answers this in the older API.
        'a repeated resource': {},
        'an unknown operation': { configs: withOperation({ 'segment.ms': '60000' }, 9) },
        'appending to a number': { configs: withOperation({ 'segment.ms': '60000' }, APPEND) },
        'deleting an unknown setting': { configs: withOperation({ 'no.such.setting': null }, DELETE) },
      }),
    });
    const policy = { 'cleanup.policy': 'compact' };
    const configs = s.pick([
      withOperation(someSettings()),
      withOperation(someSettings(), s.pick([SET, DELETE])),
      withOperation(policy, s.pick([APPEND, SUBTRACT])),
    ]);
    const resource = { ...topic, configs, ...change };
    const resources = mistake === 'a repeated resource' ? [resource, resource] : [resource];
    // A broker's setting would reach the other sequences.
    const validateOnly = s.random.chance(mistake ? 0.9 : 0.2) || resource.resourceType === BROKER;
    return s.call(api, { resources, validateOnly }, { mistake });
  }

  await s.repeat(40, [describe, () => alter('AlterConfigs'), () => alter('IncrementalAlterConfigs')]);
}
