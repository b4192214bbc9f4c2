import { kafkajs, MAX_WAIT_MS, serveNodeClient } from './node-client.js';

await serveNodeClient({
  async openProducer(topic) {
    const producer = kafkajs.producer();
    await producer.connect();
    return {
      send: (messages) => producer.send({ topic, messages, acks: -1 }),
      close: () => producer.disconnect(),
    };
  },

  async startReading({ topic, groupId, settings, joined, add }) {
    const consumer = kafkajs.consumer({ groupId, maxWaitTimeInMs: MAX_WAIT_MS, ...settings });
    consumer.on(consumer.events.GROUP_JOIN, joined);
    await consumer.connect();
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      async eachBatch({ batch }) {
        for (const { key, value } of batch.messages) add(key as Buffer, value as Buffer);
      },
    });
    return () => consumer.disconnect();
  },
});
