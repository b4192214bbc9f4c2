// What the drivers of Kafka's Node clients share. Neither client batches by itself, so the driver keeps several
// calls in flight, each of many records. Topics are managed through kafkajs for both.

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { ConstantBackoff, handleAll, retry } from 'cockatiel';
import { type Admin, Kafka, logLevel } from 'kafkajs';
import { Tallier } from '../payloads/checksum.js';
import { type PayloadRecord, readPayloadFile } from '../payloads/payload-file.js';
import { type Settings, secondsSince, serveCommands, type Timed } from './commands.js';

/** A fetch that is parked at the end of the log holds up the consumer's other fetches, and its closing. */
export const MAX_WAIT_MS = 10;

const untilLogsOpen = retry(handleAll, { maxAttempts: 200, backoff: new ConstantBackoff(25) });

export const brokers = process.argv.slice(2);

/** Its log would go to standard output, among the replies. */
export const kafkajs = new Kafka({
  brokers,
  logLevel: logLevel.NOTHING,
  retry: { initialRetryTime: 20, retries: 10 },
});

export interface Message extends Pick<PayloadRecord, 'key' | 'value'> {
  readonly topic: string;
}

export interface NodeProducer {
  /** Resolves once all are acknowledged. */
  send(messages: Message[]): Promise<unknown>;
  close(): Promise<void>;
}

export interface Reading {
  readonly topic: string;
  readonly groupId: string;
  readonly settings: Settings;
  /** To be called when the group has been joined, which is where the timing starts. */
  joined(): void;
  add(key: Buffer, value: Buffer): void;
}

export interface NodeClient {
  openProducer(topic: string): Promise<NodeProducer>;
  /** Reads from the topic's start in the background. Answers with the way to stop. */
  startReading(reading: Reading): Promise<() => Promise<void>>;
}

class Sender {
  readonly #calls: Message[][] = [];
  readonly #callsInFlight: number;
  #callsMade = 0;

  constructor(
    readonly producer: NodeProducer,
    messages: readonly Message[],
    { recordsPerCall = 1, callsInFlight = 1 }: Settings,
  ) {
    const size = Number(recordsPerCall);
    for (let start = 0; start < messages.length; start += size)
      this.#calls.push(messages.slice(start, start + size));
    this.#callsInFlight = Number(callsInFlight);
  }

  async produce(minRecords: number, minSeconds: number): Promise<Timed> {
    const startMs = performance.now();
    let records = 0;
    const keepSending = async () => {
      while (records < minRecords || secondsSince(startMs) < minSeconds) {
        const messages = this.#calls[this.#callsMade++ % this.#calls.length] as Message[];
        records += messages.length;
        await this.producer.send(messages);
      }
    };
    await Promise.all(Array.from({ length: this.#callsInFlight }, keepSending));
    return { records, seconds: secondsSince(startMs) };
  }
}

async function withAdmin<T>(use: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafkajs.admin();
  await admin.connect();
  const result = await use(admin);
  await admin.disconnect();
  return result;
}

async function countRecords(admin: Admin, topic: string): Promise<number> {
  return (await admin.fetchTopicOffsets(topic)).reduce((sum, { high }) => sum + Number(high), 0);
}

export function serveNodeClient(client: NodeClient): Promise<void> {
  let sender: Sender;
  return serveCommands({
    load: async () => {},
    createTopic: ({ topic, partitions, replicas, config }) =>
      withAdmin(async (admin) => {
        const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
        const topics = [{ topic, numPartitions: partitions, replicationFactor: replicas, configEntries }];
        await admin.createTopics({ topics, waitForLeaders: false });
        // The controller answers before the broker has opened the logs.
        await untilLogsOpen.execute(() => countRecords(admin, topic));
      }),
    deleteTopic: ({ topic }) => withAdmin((admin) => admin.deleteTopics({ topics: [topic] })),
    async openProducer({ topic, payloadPath, settings }) {
      const messages = (await readPayloadFile(payloadPath)).map(({ key, value }) => ({ topic, key, value }));
      sender = new Sender(await client.openProducer(topic), messages, settings);
    },
    produce: ({ minRecords, minSeconds }) => sender.produce(minRecords, minSeconds),
    closeProducer: () => sender.producer.close(),
    async consume({ topic, depth, settings }) {
      const total = await withAdmin((admin) => countRecords(admin, topic));
      const tally = new Tallier(depth);
      const progress = new EventEmitter();
      const ended = once(progress, 'end');
      let startMs = Number.NaN;
      const stop = await client.startReading({
        topic,
        groupId: randomUUID(),
        settings,
        joined() {
          startMs = performance.now();
        },
        add(key, value) {
          tally.add({ key, value });
          if (tally.records === total) progress.emit('end', secondsSince(startMs));
        },
      });
      const [seconds] = await ended;
      await stop();
      return { records: tally.records, checksum: tally.checksum, seconds };
    },
  });
}
