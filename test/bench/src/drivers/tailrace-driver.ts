// Tailrace's clients at their defaults, used as an application would use them.

import { setImmediate } from 'node:timers/promises';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { invariant } from '@tailrace/errors';
import { Producer } from '@tailrace/producer';
import { hashEveryByte, hashValueEnds } from '../payloads/checksum.js';
import { type PayloadRecord, readPayloadFile } from '../payloads/payload-file.js';
import { type Input, type Output, secondsSince, serveCommands, type Timed } from './commands.js';
import { awaitBrokers, settle } from './tailrace-cluster.js';
import { Follower } from './tailrace-follower.js';
import { awaitFirstRecord, handleBacklog, handOver, stall } from './tailrace-groups.js';
import { Receiver, startStamped } from './tailrace-stamped.js';
import { SteadySender } from './tailrace-steady.js';

const RECORDS_PER_STEP = 1024;

const brokers = process.argv.slice(2);

class Sender {
  readonly producer: Producer;
  readonly #topic: string;
  readonly #call: unknown;
  readonly #steps: PayloadRecord[][] = [];
  #stepsSent = 0;
  #acknowledged = 0;

  constructor({ topic, compression, settings }: Input<'openProducer'>, payload: readonly PayloadRecord[]) {
    this.producer = new Producer({ brokers, compression });
    this.#topic = topic;
    this.#call = settings.call;
    for (let start = 0; start < payload.length; start += RECORDS_PER_STEP) {
      this.#steps.push(payload.slice(start, start + RECORDS_PER_STEP));
    }
  }

  async produce(minRecords: number, minSeconds: number): Promise<Timed> {
    this.#acknowledged = 0;
    const startMs = performance.now();
    let sent = 0;
    while (sent < minRecords || secondsSince(startMs) < minSeconds) {
      const step = this.#steps[this.#stepsSent++ % this.#steps.length] as PayloadRecord[];
      if (this.#call === 'sendMany') this.#sendMany(step);
      else if (this.#call === 'callback') this.#sendEachWithCallback(step);
      else this.#sendEach(step);
      sent += step.length;
      await this.producer.ready();
    }
    await this.producer.flush();
    // The last records' own promises may settle just after the flush.
    await setImmediate();
    return { records: this.#acknowledged, seconds: secondsSince(startMs) };
  }

  // A send that fails is left unhandled, which ends the process and so the run.
  #sendEach(records: readonly PayloadRecord[]): void {
    const topic = this.#topic;
    for (const { key, value } of records) this.producer.send({ topic, key, value }).then(this.#countOne);
  }

  #sendEachWithCallback(records: readonly PayloadRecord[]): void {
    const topic = this.#topic;
    for (const { key, value } of records) this.producer.send({ topic, key, value }, this.#countOrThrow);
  }

  #sendMany(records: readonly PayloadRecord[]): void {
    this.producer.sendMany(this.#topic, records).then(() => {
      this.#acknowledged += records.length;
    });
  }

  readonly #countOrThrow = (error: Error | null) => {
    if (error) throw error;
    this.#acknowledged++;
  };

  readonly #countOne = () => {
    this.#acknowledged++;
  };
}

async function consume({ topic, depth }: Input<'consume'>): Promise<Output<'consume'>> {
  await using consumer = new Consumer({ brokers, topics: [topic] });
  const everyByte = depth === 'everyByte';
  const startMs = performance.now();
  let records = 0;
  let checksum = 0;
  for await (const batch of consumer.batches({ untilEnd: true })) {
    for (const record of batch) {
      const { value } = record;
      invariant(value, 'every record has a value');
      checksum =
        (checksum + (everyByte ? hashEveryByte(record.key as Buffer, value) : hashValueEnds(value))) | 0;
      records++;
    }
  }
  return { records, checksum, seconds: secondsSince(startMs) };
}

let sender: Sender;
let steady: SteadySender;
let follower: Follower;
let stamped: Awaited<ReturnType<typeof startStamped>>;
let receiver: Receiver;

await serveCommands({
  load: async () => {},
  async createTopic({ topic, partitions, replicas, config }) {
    await using admin = new Admin({ brokers });
    if (replicas > 1) await awaitBrokers(admin, replicas);
    await admin.createTopic({ name: topic, partitions, replicas, config });
  },
  async deleteTopic({ topic }) {
    await using admin = new Admin({ brokers });
    await admin.deleteTopic(topic);
  },
  async openProducer(input) {
    sender = new Sender(input, await readPayloadFile(input.payloadPath));
  },
  produce: ({ minRecords, minSeconds }) => sender.produce(minRecords, minSeconds),
  closeProducer: () => sender.producer.close(),
  consume,
  async settle({ topic }) {
    await using admin = new Admin({ brokers });
    return await settle(admin, topic);
  },
  async startSteady(input) {
    steady = new SteadySender(brokers, input, await readPayloadFile(input.payloadPath));
    await steady.start();
  },
  flushSteady: () => steady.flush(),
  stopSteady: () => steady.stop(),
  async startFollowing({ topic }) {
    follower = new Follower(brokers, topic);
  },
  stopFollowing: () => follower.stop(),
  async startStamped(input) {
    stamped = await startStamped(brokers, input, await readPayloadFile(input.payloadPath));
  },
  stopStamped: () => stamped.stop(),
  async startReceiving({ topic }) {
    receiver = new Receiver(brokers, topic);
  },
  takeLatencies: async () => receiver.latencies.take(),
  stopReceiving: () => receiver.stop(),
  handleBacklog: (input) => handleBacklog(brokers, input),
  awaitFirstRecord: (input) => awaitFirstRecord(brokers, input),
  handOver: (input) => handOver(brokers, input),
  stall: (input) => stall(brokers, input),
});
