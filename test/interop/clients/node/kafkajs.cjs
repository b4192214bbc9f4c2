const { CompressionTypes, Kafka } = require('kafkajs');
const { brokers, end, outcomes, reportError, reportRecord, serve } = require('./serve.cjs');

const CODECS = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP };
/** A consumer does not close until its fetch is answered, which takes 5 s by default. */
const RELAY_WAIT_MS = 200;

// Its log would otherwise go to standard output, among the replies.
const logCreator = () => (entry) => console.error(JSON.stringify(entry));
let kafka = new Kafka({ brokers, logCreator });
const shared = new Map();
const transactional = new Map();
const transactions = new Map();
const members = new Map();

/** The one `admin` or `producer`. */
function connected(kind) {
  if (!shared.has(kind)) {
    const client = kafka[kind]();
    shared.set(
      kind,
      client.connect().then(() => client),
    );
  }
  return shared.get(kind);
}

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
async function produce({ topic, records, compression, producer: name }) {
  const sender = name ? transactions.get(name) : await connected('producer');
  const errors = new Map();
  const sends = Map.groupBy(records, ({ partition, key }) => partition ?? `${key}`).values();
  await Promise.all(
    sends.map(async (together) => {
      const sending = sender.send({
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

async function connectTransactional({ transactionalId, timeoutMs }) {
  const producer = kafka.producer({ transactionalId, transactionTimeout: timeoutMs, idempotent: true });
  await producer.connect();
  return producer;
}

async function subscribe(consumer, topic) {
  await consumer.connect();
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
}

async function relay({ transactionalId, group, topic, to, count, commit }) {
  const consumer = kafka.consumer({ groupId: group, maxWaitTimeInMs: RELAY_WAIT_MS });
  await subscribe(consumer, topic);
  const read = [];
  const { promise: hasAll, resolve } = Promise.withResolvers();
  await consumer.run({
    autoCommit: false,
    eachMessage: async (each) => read.push(each) === count && resolve(),
  });
  await hasAll;

  const producer = await connectTransactional({ transactionalId });
  const transaction = await producer.transaction();
  await transaction.send({
    topic: to,
    messages: read.map(({ message: { key, value } }) => ({ key, value })),
  });
  const partitions = [...Map.groupBy(read, ({ partition }) => partition)].map(([partition, all]) => ({
    partition,
    offset: `${Number(all.at(-1).message.offset) + 1}`,
  }));
  await transaction.sendOffsets({ consumerGroupId: group, topics: [{ topic, partitions }] });
  await end(transaction, commit);
  await Promise.all([producer.disconnect(), consumer.disconnect()]);
}

serve({
  configure({ settings }) {
    kafka = new Kafka({ brokers, logCreator, ...settings });
    shared.clear();
  },
  produce,
  async begin({ producer, ...options }) {
    if (!transactional.has(producer)) transactional.set(producer, await connectTransactional(options));
    transactions.set(producer, await transactional.get(producer).transaction());
  },
  end: ({ producer, commit }) => end(transactions.get(producer), commit),
  relay,
  async join({ member, group, topic, isolation }) {
    const consumer = kafka.consumer({ groupId: group, readUncommitted: isolation === 'uncommitted' });
    members.set(member, consumer);
    consumer.on(
      consumer.events.CRASH,
      ({ payload }) => payload.restart || reportError(member, payload.error),
    );
    await subscribe(consumer, topic);
    await consumer.run({
      eachMessage: async ({ partition, message }) => reportRecord(member, toRecord(partition, message)),
    });
  },
  leave: ({ member }) => members.get(member).disconnect(),
  async createTopic({ topic, partitions, replicas }) {
    const topics = [{ topic, numPartitions: partitions, replicationFactor: replicas }];
    if (!(await (await connected('admin')).createTopics({ topics })))
      throw new Error('The topic already exists.');
  },
  growTopic: async ({ topic, partitions }) =>
    (await connected('admin')).createPartitions({ topicPartitions: [{ topic, count: partitions }] }),
  deleteTopic: async ({ topic }) => (await connected('admin')).deleteTopics({ topics: [topic] }),
  listTopics: async () => (await connected('admin')).listTopics(),
  countPartitions: async ({ topic }) =>
    (await (await connected('admin')).fetchTopicMetadata({ topics: [topic] })).topics[0].partitions.length,
});
