import { TOPIC_SETTINGS } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { BROKER, failure, pairs, TOPIC, topic, useCluster } from './admin.fixture.js';

const rig = useCluster({ size: 1 });
const [SET, DELETE, APPEND, SUBTRACT] = [0, 1, 2, 3];
const MAX_LONG = '9223372036854775807';

const configOf = async (name) => (await rig.admin.describeTopic(name)).config;

async function describe(resourceType, resourceName, { configurationKeys = null, ...request } = {}) {
  const resources = [{ resourceType, resourceName, configurationKeys }];
  return (await rig.kafka.call('DescribeConfigs', { resources, ...request })).results[0];
}

async function replace(resourceType, resourceName, configs) {
  return (await rig.kafka.call('AlterConfigs', { resources: [{ resourceType, resourceName, configs }] }))
    .responses[0];
}

async function edit(resourceName, edits, { resourceType = TOPIC, validateOnly = false } = {}) {
  const configs = edits.map(([configOperation, name, value]) => ({ name, configOperation, value }));
  const resources = [{ resourceType, resourceName, configs }];
  return (await rig.kafka.call('IncrementalAlterConfigs', { resources, validateOnly })).responses[0];
}

test('a setting is described with its source, synonyms and type', async () => {
  await rig.create(topic('described', { configs: pairs({ 'retention.ms': '1s' }) }));
  const configurationKeys = ['retention.ms', 'cleanup.policy', 'unknown'];
  expect(
    (await describe(TOPIC, 'described', { configurationKeys, includeSynonyms: true })).configs,
  ).toMatchObject([
    {
      name: 'retention.ms',
      value: '1000',
      configSource: 1,
      configType: 5,
      synonyms: [
        { name: 'retention.ms', value: '1000', source: 1 },
        { name: 'log.retention.ms', value: '-1', source: 5 },
      ],
    },
    { name: 'cleanup.policy', value: 'delete', configSource: 5, configType: 7 },
  ]);
  expect((await describe(TOPIC, 'described')).configs).toMatchObject(
    Array.from(TOPIC_SETTINGS.keys(), (name) => ({ name, synonyms: [] })),
  );
});

test.each([
  [TOPIC, 'nope', 'UNKNOWN_TOPIC_OR_PARTITION'],
  [TOPIC, 'a b', 'INVALID_TOPIC_EXCEPTION'],
  [BROKER, '2', 'INVALID_REQUEST'],
  [32, 'a-group', 'INVALID_REQUEST'],
])('the resource %d %s is refused with %s', async (type, name, code) => {
  expect(await describe(type, name)).toMatchObject(failure(code));
  expect(await replace(type, name, [])).toMatchObject(failure(code));
});

test('all that is described is accepted back, and then described the same', async () => {
  await rig.create(topic('echo', { configs: pairs({ 'max.compaction.lag.ms': MAX_LONG }) }));
  // Asking for a group creates the internal topic.
  await rig.admin.resetGroup({ group: 'g', topic: 'echo', to: 'earliest', execute: true });
  for (const [type, name] of [
    [TOPIC, 'echo'],
    [TOPIC, '__groups'],
    [BROKER, '1'],
  ]) {
    const values = async () =>
      (await describe(type, name)).configs.map(({ name, value }) => ({ name, value }));
    const before = await values();
    expect(before.length).toBeGreaterThan(10);
    expect(await replace(type, name, before)).toMatchObject({ errorCode: 0, errorMessage: null });
    expect(await values()).toEqual(before);
  }
  expect(await configOf('echo')).toMatchObject({ 'max.compaction.lag.ms': MAX_LONG });
  expect(await replace(TOPIC, '__groups', [])).toMatchObject(failure('INVALID_CONFIG', 'internal'));
});

test('AlterConfigs resets what it does not name', async () => {
  await rig.create(topic('replaced', { configs: pairs({ 'retention.ms': '5', 'segment.ms': '5' }) }));
  await replace(TOPIC, 'replaced', pairs({ 'segment.ms': '6' }));
  expect(await configOf('replaced')).toEqual({ 'segment.ms': '6' });
});

test('settings are set, deleted, appended to and subtracted from', async () => {
  await rig.create(topic('edited', { configs: pairs({ 'retention.ms': '5', 'segment.ms': '5' }) }));
  const edits = [
    [SET, 'retention.bytes', ' 7 '],
    [DELETE, 'retention.ms'],
    [DELETE, 'message.format.version'],
    [APPEND, 'cleanup.policy', 'compact'],
  ];
  expect(await edit('edited', edits, { validateOnly: true })).toMatchObject({ errorCode: 0 });
  expect(await configOf('edited')).toEqual({ 'retention.ms': '5', 'segment.ms': '5' });
  await edit('edited', edits);
  expect(await configOf('edited')).toEqual({
    'segment.ms': '5',
    'retention.bytes': '7',
    'cleanup.policy': 'compact,delete',
  });
  await edit('edited', [[SUBTRACT, 'cleanup.policy', 'delete']]);
  expect(await configOf('edited')).toMatchObject({ 'cleanup.policy': 'compact' });
});

test.each([
  [[SET, 'retention.ms', 'soon'], 'INVALID_CONFIG', 'not a duration'],
  [[SET, 'nope', '1'], 'INVALID_CONFIG', '"nope"'],
  [[SET, 'message.timestamp.type', 'LogAppendTime'], 'INVALID_CONFIG', 'message.timestamp.type'],
  [[APPEND, 'retention.ms', '1'], 'INVALID_CONFIG', 'not a list'],
  [[SET, 'retention.ms', null], 'INVALID_REQUEST', 'needs a value'],
  [[DELETE, 'segment.ms'], 'INVALID_REQUEST', 'more than once'],
  [[4, 'retention.ms', '1'], 'INVALID_REQUEST', 'unknown operation'],
])('the edit %j is refused with %s, and so is the rest', async (bad, code, message) => {
  await rig.admin.createTopic({ name: 'untouched', ifNotExists: true });
  expect(await edit('untouched', [[SET, 'segment.ms', '1'], bad])).toMatchObject(failure(code, message));
  expect(await configOf('untouched')).toEqual({});
});

test("a broker's settings can only be read", async () => {
  const { configs } = await describe(BROKER, '1');
  expect(configs.filter(({ readOnly }) => !readOnly)).toEqual([]);
  expect(Object.fromEntries(configs.map(({ name, value }) => [name, value]))).toMatchObject({
    'node.id': '1',
    'default.replication.factor': '1',
    'auto.create.topics.enable': 'false',
    'log.retention.ms': '-1',
  });
  expect(await describe(BROKER, '')).toMatchObject({ errorCode: 0, configs: [] });
  for (const name of ['1', '']) {
    expect(await edit(name, [[SET, 'log.retention.ms', '5']], { resourceType: BROKER })).toMatchObject(
      failure('INVALID_REQUEST', 'log.retention.ms'),
    );
  }
});
