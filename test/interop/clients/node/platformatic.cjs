const { Admin, Consumer, ProduceAcks, Producer } = require('@platformatic/kafka');
const { brokers, end, outcomes, reportError, reportRecord, serve } = require('./serve.cjs');

const ISOLATION_LEVELS = { uncommitted: 0, committed: 1 };
/** Its one timeout, of 5 s by default, is also that of its transactions. Other clients give those a minute. */
const TRANSACTION_TIMEOUT_MS = 60_000;

const REQUIRED = { clientId: 'platformatic', bootstrapBrokers: brokers };
let settings = REQUIRED;
const admin = new Admin(settings);
let producer = new Producer(settings);
const transactional = new Map();
const transactions = new Map();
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

/** Left to itself it claims to be producer 0, and so cannot take over an id that has been used. */
const NO_PRODUCER = { producerId: -1n, producerEpoch: -1 };

const newTransactional = ({ transactionalId, timeoutMs = TRANSACTION_TIMEOUT_MS }) =>
  new Producer({ ...settings, ...NO_PRODUCER, idempotent: true, transactionalId, timeout: timeoutMs });

const openStream = (consumer, topic, options) =>
  consumer.consume({ topics: [topic], mode: 'committed', fallbackMode: 'earliest', ...options });

async function relay({ transactionalId, group, topic, to, count, commit }) {
  const consumer = new Consumer({ ...settings, groupId: group });
  const stream = await openStream(consumer, topic, { autocommit: false, maxWaitTime: 200 });
  const producer = newTransactional({ transactionalId });
  const transaction = await producer.beginTransaction();
  await transaction.addConsumer(consumer);
  for await (const message of stream.take(count)) {
    await transaction.send({ messages: [{ topic: to, key: message.key, value: message.value }] });
    await transaction.addOffset(message);
  }
  await end(transaction, commit);
  await Promise.all([producer.close(), consumer.close(true)]);
}

/** An error ends the stream, so an application that means to go on opens another. */
async function consume(member, consumer, topic) {
  const stream = await openStream(consumer, topic);
  members.set(member, { consumer, stream });
  stream.on('data', (message) => reportRecord(member, toRecord(message)));
  stream.once('error', (error) => {
    reportError(member, error);
    consume(member, consumer, topic).catch((failure) => reportError(member, failure));
  });
}

serve({
  configure({ settings: given }) {
    settings = { ...REQUIRED, ...given };
    producer = new Producer(settings);
  },
  produce({ topic, records, compression, producer: name }) {
    const sender = name ? transactions.get(name) : producer;
    const messages = records.map((each) => toMessage(topic, each));
    // Alone among the clients it defaults to acks=1, with which a change of leader may lose what was acknowledged.
    return outcomes(records, sender.send({ messages, compression, acks: ProduceAcks.ALL }));
  },
  async begin({ producer, ...options }) {
    if (!transactional.has(producer)) transactional.set(producer, newTransactional(options));
    transactions.set(producer, await transactional.get(producer).beginTransaction());
  },
  end: ({ producer, commit }) => end(transactions.get(producer), commit),
  relay,
  async join({ member, group, topic, isolation }) {
    const level = isolation && { isolationLevel: ISOLATION_LEVELS[isolation] };
    const consumer = new Consumer({ ...settings, groupId: group, ...level });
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
