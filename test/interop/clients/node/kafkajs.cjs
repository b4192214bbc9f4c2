const { CompressionTypes, Kafka } = require('kafkajs');
const { brokers, outcomes, reportError, reportRecord, serve } = require('./serve.cjs');

const CODECS = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP };

// Its log would otherwise go to standard output, among the replies.
const logCreator = () => (entry) => console.error(JSON.stringify(entry));
const kafka = new Kafka({ brokers, logCreator });
const admin = kafka.admin();
const producer = kafka.producer();
const connected = Promise.all([admin.connect(), producer.connect()]);
const members = new Map();

function toMessage({ headers, ...record }) {
  const byKey = Object.entries(Object.groupBy(headers, ({ key }) => key));
  return {
    ...record,
    headers: Object.fromEntries(byKey.map(([key, all]) => [key, all.map(({ value }) => value)])),
  };
}

function toRecord(partition, { offset, timestamp, key, value, headers }) {
  const list = Object.entries(headers).flatMap(([key, values]) =>
    [values].flat().map((value) => ({ key, value })),
  );
  return { partition, offset: Number(offset), timestamp: Number(timestamp), key, value, headers: list };
}

/**
 * A send keeps to one partition. When kafkajs retries a wider one it passes over the brokers that have answered, and so
 * resolves without ever sending the records of a partition that has moved to one of them.
 */
async function produce({ topic, records, compression }) {
  const errors = new Map();
  const sends = Map.groupBy(records, ({ partition, key }) => partition ?? `${key}`).values();
  await Promise.all(
    sends.map(async (together) => {
      const sending = producer.send({
        topic,
        messages: together.map(toMessage),
        compression: CODECS[compression],
      });
      for (const [index, error] of (await outcomes(together, sending)).entries())
        errors.set(together[index], error);
    }),
  );
  return records.map((record) => errors.get(record));
}

connected.then(() =>
  serve({
    produce,
    async join({ member, group, topic }) {
      const consumer = kafka.consumer({ groupId: group });
      members.set(member, consumer);
      consumer.on(
        consumer.events.CRASH,
        ({ payload }) => payload.restart || reportError(member, payload.error),
      );
      await consumer.connect();
      await consumer.subscribe({ topics: [topic], fromBeginning: true });
      await consumer.run({
        eachMessage: async ({ partition, message }) => reportRecord(member, toRecord(partition, message)),
      });
    },
    leave: ({ member }) => members.get(member).disconnect(),
    async createTopic({ topic, partitions, replicas }) {
      const topics = [{ topic, numPartitions: partitions, replicationFactor: replicas }];
      if (!(await admin.createTopics({ topics }))) throw new Error('The topic already exists.');
    },
    growTopic: ({ topic, partitions }) =>
      admin.createPartitions({ topicPartitions: [{ topic, count: partitions }] }),
    deleteTopic: ({ topic }) => admin.deleteTopics({ topics: [topic] }),
    listTopics: () => admin.listTopics(),
    countPartitions: async ({ topic }) =>
      (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0].partitions.length,
  }),
);
