// What a change of rights does to work that is under way, and how our clients report a refusal.
import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { describe, expect, onTestFinished, test } from 'vitest';
import { errorOf, fetchRequest } from '../kafka/data.fixture.js';
import { beatOf, errorIn, joinOf } from './kafka-rows.fixture.js';
import { termsOf, until, useRights } from './rights.fixture.js';

const rig = useRights();
const REFUSED = { code: 'NOT_AUTHORIZED' };

function kept(client) {
  onTestFinished(() => client.close()?.catch(() => {}));
  return client;
}
const producerOf = (options) => kept(new Producer({ ...rig.clientOptions, ...options }));
const consumerOf = (options) => kept(new Consumer({ ...rig.clientOptions, ...options }));
const caught = (work) => work.catch((error) => error);
const inspect = (group) => rig.service.call('groupInspect', { group });

async function heldTopics(group) {
  return (await inspect(group)).partitions.filter(({ ownerId }) => ownerId).map(({ topic }) => topic);
}

/** Reads until it fails, which `ended` then gives. */
function reading(consumer) {
  const topics = [];
  const read = async () => {
    for await (const batch of consumer.batches()) for (const record of batch) topics.push(record.topic);
  };
  return { topics, ended: caught(read()) };
}

describe('removing a right', () => {
  test('ends a stream before a later record, and leaves the other streams', async () => {
    const [lost, other] = [await rig.scene(), await rig.scene()];
    await rig.grant('read topic *');
    const client = kept(await rig.native());
    await client.subscribe(lost.at, other.at);
    await until(() => expect(client.deliveries).toHaveLength(2));
    await rig.add(`deny all topic ${lost.topic}`);
    for (const { at } of [lost, other]) await rig.service.produce(at);
    await until(() => expect(client.deliveries).toHaveLength(4));
    const [ending, next] = client.deliveries.slice(2);
    expect([ending, next]).toMatchObject([
      { streamId: 0, error: REFUSED },
      { streamId: 1, baseOffset: 1 },
    ]);
    expect(ending.error.message).not.toContain(lost.topic);
  });

  test('answers a held fetch, and reaches the later fetches of its session', async () => {
    const { topic, at } = await rig.scene();
    await rig.grant('read topic *');
    const client = kept(await rig.kafka());
    const { sessionId } = await client.call('Fetch', fetchRequest(topic, [1], { sessionEpoch: 0 }), 12);
    const fetch = async (sessionEpoch) => {
      const request = { sessionId, sessionEpoch, topics: [], minBytes: 1, maxWaitMs: 300_000 };
      const [partition] = (await client.call('Fetch', request, 12)).responses[0].partitions;
      return [errorOf(partition), partition.records?.length > 0];
    };
    const held = fetch(1);
    await rig.grant();
    expect(await held).toEqual(['TOPIC_AUTHORIZATION_FAILED', false]);
    await rig.service.produce(at);
    expect(await fetch(2)).toEqual(['TOPIC_AUTHORIZATION_FAILED', false]);
    await rig.grant('read topic *');
    expect(await fetch(3)).toEqual(['NONE', true]);
    await rig.grant();
    expect(await fetch(4)).toEqual(['TOPIC_AUTHORIZATION_FAILED', false]);
  });

  test.each(['group', 'topic'])('on the %s refuses a heartbeat that was being held', async (kind) => {
    const { group, topic } = await rig.scene();
    await rig.grant('read topic *', 'read group *');
    const client = kept(await rig.native());
    const member = { group, memberId: 'm' };
    const { memberEpoch } = await client.call('groupHeartbeat', {
      ...member,
      terms: termsOf({ topics: [topic] }),
    });
    const beat = () => caught(client.call('groupHeartbeat', { ...member, knownEpoch: memberEpoch }));
    const held = beat();
    await rig.add(`deny read ${kind} *`);
    expect([await held, await beat()]).toMatchObject([REFUSED, REFUSED]);
  });

  test('refuses a JoinGroup that waits for other members', async () => {
    const scene = await rig.scene();
    await rig.grant('read group *');
    const { memberId } = await rig.serviceKafka.call('JoinGroup', joinOf(scene), 3);
    const held = kept(await rig.kafka()).call('JoinGroup', joinOf(scene), 3);
    await until(async () => expect((await inspect(scene.group)).members).toHaveLength(2));
    await rig.grant();
    await rig.serviceKafka.call('JoinGroup', { ...joinOf(scene), memberId }, 3);
    expect(errorIn(await held)).toBe('GROUP_AUTHORIZATION_FAILED');
  });
});

describe('a pattern matches only what the user may read', () => {
  test('for our consumer, as its rights change', async () => {
    const [first, second] = [await rig.scene(), await rig.scene()];
    const group = 'by-pattern';
    await rig.grant(`read group ${group}`, `read topic ${first.topic}`, 'describe topic *');
    const { topics, ended } = reading(consumerOf({ group, topics: [/^topic-/] }));
    await until(() => expect(topics).toEqual([first.topic]));
    expect(await heldTopics(group)).toEqual([first.topic]);

    await rig.add(`read topic ${second.topic}`, `deny all topic ${first.topic}`);
    await until(async () => expect(await heldTopics(group)).toEqual([second.topic]));
    await until(() => expect(topics).toEqual([first.topic, second.topic]));
    await rig.add('deny read group *');
    expect(await ended).toMatchObject(REFUSED);
  });

  test("for Kafka's", async () => {
    const scene = await rig.scene();
    await rig.scene();
    await rig.grant('read group *', `read topic ${scene.topic}`);
    const beat = { ...beatOf(scene), subscribedTopicNames: null, subscribedTopicRegex: 'topic-.*' };
    const { assignment } = await kept(await rig.kafka()).call('ConsumerGroupHeartbeat', beat);
    expect(assignment.topicPartitions).toEqual([{ topicId: scene.at.topicId, partitions: [0] }]);
  });
});

describe('our clients', () => {
  test('a producer needs only write, is told when it lacks that, and goes on once it has it again', async () => {
    const { topic } = await rig.scene();
    const producer = producerOf();
    const send = () => caught(producer.send({ topic, value: 'x' }));
    const refused = { ...REFUSED, mayHaveBeenWritten: false };
    for (const acls of [[], ['describe topic *']]) {
      await rig.grant(...acls);
      expect(await send()).toMatchObject(refused);
    }
    for (const offset of [1, 2]) {
      await rig.grant(`write topic ${topic}`);
      expect(await send()).toMatchObject({ offset });
      await rig.grant();
      expect(await send()).toMatchObject(refused);
    }
  });

  test.each([undefined, 'readers'])(
    'a consumer needs only read, and fails when that goes (group: %s)',
    async (group) => {
      const { topic } = await rig.scene();
      const options = { topics: [topic], group, metadataRefreshMs: 5 };
      await rig.grant('describe topic *', 'read group *');
      expect(await reading(consumerOf(options)).ended).toMatchObject(REFUSED);

      await rig.grant(`read topic ${topic}`, 'read group readers');
      const { topics, ended } = reading(consumerOf(options));
      await until(() => expect(topics).toEqual([topic]));
      await rig.add(`deny all topic ${topic}`);
      expect(await ended).toMatchObject(REFUSED);
    },
  );

  test('a commit that is refused is not made later', async () => {
    const { topic, id } = await rig.scene();
    const producer = producerOf({ transactionalId: id });
    const write = (value, then = () => {}) =>
      producer.transaction((tx) => tx.send({ topic, value }).then(then));
    const acls = [`write topic ${topic}`, `write transactional-id ${id}`];
    await rig.grant(acls[0]);
    await expect(write('never begun')).rejects.toMatchObject(REFUSED);
    await rig.grant(...acls);
    await expect(write('refused', () => rig.grant(acls[0]))).rejects.toMatchObject(REFUSED);
    await rig.grant(...acls);
    await write('committed');

    await rig.grant('read topic *');
    const values = [];
    for await (const batch of consumerOf({ topics: [topic] }).batches({ untilEnd: true }))
      for (const { value } of batch) values.push(String(value));
    expect(values).toEqual(['x', 'committed']);
  });

  test("an exactly-once run needs the transactional ids that start with its group's name", async () => {
    const [input, output] = [await rig.scene(), await rig.scene()];
    const group = 'g'.repeat(200);
    await rig.grant(
      `read topic ${input.topic}`,
      `write topic ${output.topic}`,
      `read group ${group}`,
      `write transactional-id ${group}*`,
    );
    const copy = ({ value }, { send }) => send({ topic: output.topic, value });
    const ended = caught(consumerOf({ group, topics: [input.topic] }).run(copy, { exactlyOnce: true }));
    await until(async () => expect((await inspect(group)).partitions[0].committed.offset).toBe(1));
    await rig.add('deny write transactional-id *');
    await rig.service.produce(input.at);
    expect(await ended).toMatchObject(REFUSED);
  });
});
