const { Admin, Consumer, Producer } = require('@platformatic/kafka');
const { brokers, outcomes, reportError, reportRecord, serve } = require('./serve.cjs');

const settings = { clientId: 'platformatic', bootstrapBrokers: brokers };
const admin = new Admin(settings);
const producer = new Producer(settings);
const members = new Map();

function toMessage(topic, { timestamp, headers, ...record }) {
  return {
    ...record,
    topic,
    timestamp: timestamp && BigInt(timestamp),
    headers: new Map(headers.map(({ key, value }) => [Buffer.from(key), value])),
  };
}

function toRecord({ partition, offset, timestamp, key, value, headerEntries }) {
  const headers = headerEntries.map(([key, value]) => ({ key: `${key}`, value }));
  return { partition, offset: Number(offset), timestamp: Number(timestamp), key, value, headers };
}

/** An error ends the stream, so an application that means to go on opens another. */
async function consume(member, consumer, topic) {
  const stream = await consumer.consume({ topics: [topic], mode: 'committed', fallbackMode: 'earliest' });
  members.set(member, { consumer, stream });
  stream.on('data', (message) => reportRecord(member, toRecord(message)));
  stream.once('error', (error) => {
    reportError(member, error);
    consume(member, consumer, topic).catch((failure) => reportError(member, failure));
  });
}

serve({
  produce: ({ topic, records, compression }) =>
    outcomes(
      records,
      producer.send({ messages: records.map((each) => toMessage(topic, each)), compression }),
    ),
  async join({ member, group, topic }) {
    const consumer = new Consumer({ ...settings, groupId: group });
    consumer.on('error', (error) => reportError(member, error));
    await consume(member, consumer, topic);
  },
  async leave({ member }) {
    const { consumer, stream } = members.get(member);
    await stream.close();
    await consumer.close();
  },
  createTopic: async ({ topic, partitions, replicas }) =>
    void (await admin.createTopics({ topics: [topic], partitions, replicas })),
  growTopic: ({ topic, partitions }) =>
    admin.createPartitions({ topics: [{ name: topic, count: partitions, assignments: null }] }),
  deleteTopic: ({ topic }) => admin.deleteTopics({ topics: [topic] }),
  listTopics: () => admin.listTopics(),
  countPartitions: async ({ topic }) =>
    (await admin.metadata({ topics: [topic], forceUpdate: true })).topics.get(topic).partitionsCount,
});
