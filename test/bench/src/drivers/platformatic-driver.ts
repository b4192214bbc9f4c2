import { Consumer, ProduceAcks, Producer } from '@platformatic/kafka';
import { brokers, MAX_WAIT_MS, serveNodeClient } from './node-client.js';

const connection = { clientId: 'bench', bootstrapBrokers: brokers };

await serveNodeClient({
  async openProducer() {
    const producer = new Producer(connection);
    return {
      send: (messages) => producer.send({ messages, acks: ProduceAcks.ALL }),
      close: () => producer.close(),
    };
  },

  async startReading({ topic, groupId, settings, joined, add }) {
    const consumer = new Consumer({ ...connection, groupId });
    const stream = await consumer.consume({
      topics: [topic],
      mode: 'earliest',
      autocommit: false,
      maxWaitTime: MAX_WAIT_MS,
      ...settings,
    });
    joined();
    stream.on('data', ({ key, value }) => add(key, value));
    return async () => {
      await stream.close();
      await consumer.close();
    };
  },
});
