import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { Kafka, logLevel } from 'kafkajs';
import type { Protocol } from './requests.js';

/** Just under a megabyte, which is the most that Kafka's clients put in a request. */
const KAFKA_BATCH_RECORDS = 1000;

export interface Reach {
  readonly brokers: string;
  readonly tls: { readonly ca: string } | undefined;
}

export interface Message {
  readonly key: string;
  readonly value: Buffer;
}

export interface Listener {
  onRecord(key: string): void;
  /** The clients logged a warning or an error, or failed. */
  complain(trouble: unknown): void;
}

/** A producer and a consumer of one topic. */
export interface Clients extends AsyncDisposable {
  send(messages: Message[]): void;
}

type Connect = (reach: Reach, topic: string, listener: Listener) => Promise<Clients>;

const connectOurs: Connect = async (reach, topic, { onRecord, complain }) => {
  const log = (_fields: object, message: string) => complain(message);
  const logger = { debug() {}, info() {}, warn: log, error: log };
  const producer = new Producer({ ...reach, logger, compression: 'none' });
  const consumer = new Consumer({ ...reach, logger, topics: [topic] });
  const read = async () => {
    for await (const batch of consumer.batches()) for (const { key } of batch) onRecord(String(key));
  };
  read().catch(complain);
  return {
    send: (messages) => void producer.sendMany(topic, messages).catch(complain),
    [Symbol.asyncDispose]: async () => void (await Promise.all([producer.close(), consumer.close()])),
  };
};

/** Resolves once the consumer has joined its group. kafkajs does not batch, so records gather here while a request is out. */
const connectKafkas: Connect = async ({ brokers, tls }, topic, { onRecord, complain }) => {
  const kafka = new Kafka({
    brokers: [brokers],
    ssl: tls ?? false,
    logLevel: logLevel.WARN,
    logCreator: () => (entry) => complain(`${entry.log.message} ${entry.log.error ?? ''}`),
  });
  const producer = kafka.producer({ createPartitioner: () => () => 0 });
  const consumer = kafka.consumer({ groupId: topic, maxWaitTimeInMs: 500 });
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topics: [topic], fromBeginning: true });
  await consumer.run({
    autoCommitInterval: 5000,
    async eachBatch({ batch }) {
      for (const { key } of batch.messages) onRecord(String(key));
    },
  });

  const gathered: Message[] = [];
  let sending: Promise<void> | undefined;
  const sendGathered = async () => {
    while (gathered.length > 0)
      await producer.send({ topic, messages: gathered.splice(0, KAFKA_BATCH_RECORDS) }).catch(complain);
    sending = undefined;
  };
  return {
    send(messages) {
      gathered.push(...messages);
      sending ??= sendGathered();
    },
    async [Symbol.asyncDispose]() {
      await sending;
      await Promise.all([producer.disconnect(), consumer.disconnect()]);
    },
  };
};

export const CONNECT: Record<Protocol, Connect> = { tailrace: connectOurs, kafka: connectKafkas };
