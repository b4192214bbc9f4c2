// Fine points of Kafka's replies, checked here without the real Kafka that the differential test needs.
import { ZERO_UUID } from '@tailrace/kafka-protocol';
import { BatchField, writeInt64 } from '@tailrace/records';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pairs, TOPIC } from './admin.fixture.js';
import { batchOf, errorOf, offsetsIn, type Rig, startRig } from './data.fixture.js';

const SUBTRACT = 3;

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

async function alter(resourceName, config, configOperation = 0) {
  const configs = pairs(config).map((each) => ({ ...each, configOperation }));
  const resources = [{ resourceType: TOPIC, resourceName, configs }];
  return errorOf((await rig.client.call('IncrementalAlterConfigs', { resources })).responses[0]);
}

test('a batch with a base offset is refused', async () => {
  const batch = batchOf(['a']);
  writeInt64(batch, BatchField.baseOffset, 7);
  expect(errorOf(await rig.client.produce(await rig.topic(), batch))).toBe('INVALID_RECORD');
});

test("a batch out of sequence is told the log's start", async () => {
  const topic = await rig.topic();
  await rig.client.produce(topic, batchOf(['a'], { producerId: 1 }));
  const refusal = await rig.client.produce(topic, batchOf(['b'], { producerId: 1, baseSequence: 5 }));
  expect([errorOf(refusal), refusal.logStartOffset]).toEqual(['OUT_OF_ORDER_SEQUENCE_NUMBER', 0]);
});

test('any negative leader epoch in a fetch means none', async () => {
  const topic = await rig.topic();
  await rig.client.produce(topic, batchOf(['a']));
  const [partition] = await rig.client.fetch(topic, [{ fetchOffset: 0, currentLeaderEpoch: -5 }]);
  expect(offsetsIn(partition)).toEqual([0]);
});

test('ListOffsets refuses a repeated partition once', async () => {
  const query = { partitionIndex: 0, timestamp: -1 };
  const topics = [{ name: await rig.topic(), partitions: [query, query] }];
  const reply = await rig.client.call('ListOffsets', { replicaId: -1, topics });
  expect(reply.topics[0].partitions.map(errorOf)).toEqual(['INVALID_REQUEST']);
});

test('Metadata gives the operations allowed on a topic that does not exist', async () => {
  const topics = [{ name: await rig.topic() }, { name: 'unknown' }];
  const reply = await rig.client.call('Metadata', { topics, includeTopicAuthorizedOperations: true });
  expect(reply.topics.map((topic) => topic.topicAuthorizedOperations)).toEqual([3576, 3576]);
});

test('Metadata gives no operations for an unknown topic id', async () => {
  const topics = [{ name: null, topicId: 'f'.repeat(32) }];
  const reply = await rig.client.call('Metadata', { topics, includeTopicAuthorizedOperations: true });
  expect(reply.topics[0].topicAuthorizedOperations).toBe(-(2 ** 31));
});

test('a topic that is named by both name and id is not deleted', async () => {
  const name = await rig.topic();
  const { topicId } = await rig.client.describe(name);
  const topics = [{ name, topicId: ZERO_UUID }, { topicId }];
  const { responses } = await rig.client.call('DeleteTopics', { topics, timeoutMs: 30_000 });
  expect(responses.map((each) => [each.name, each.topicId, errorOf(each)])).toEqual([
    [name, topicId, 'INVALID_REQUEST'],
  ]);
  expect(errorOf(await rig.client.describe(name))).toBe('NONE');
});

test("altering an illegal name's settings says that it is illegal", async () => {
  expect(await alter('a b', { 'retention.ms': '1' })).toBe('INVALID_TOPIC_EXCEPTION');
});

test('the least compaction lag cannot pass the greatest', async () => {
  const topic = await rig.topic({ config: { 'max.compaction.lag.ms': '1000' } });
  expect(await alter(topic, { 'min.compaction.lag.ms': '1001' })).toBe('INVALID_CONFIG');
  expect(await alter(topic, { 'min.compaction.lag.ms': '1000' })).toBe('NONE');
});

test('a topic can be left with no cleanup policy', async () => {
  const topic = await rig.topic({ config: { 'cleanup.policy': 'compact' } });
  expect(await alter(topic, { 'cleanup.policy': 'compact' }, SUBTRACT)).toBe('NONE');
  expect(errorOf(await rig.client.produce(topic, batchOf(['has no key'])))).toBe('NONE');
});
