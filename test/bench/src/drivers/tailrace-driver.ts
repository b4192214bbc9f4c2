// Tailrace's clients at their defaults, used as an application would use them.

import { Admin } from '@tailrace/admin';
import { invariant } from '@tailrace/errors';
import { readPayloadFile } from '../payloads/payload-file.js';
import { type Client, serveCommands } from './commands.js';
import { CliSender, consumeByCli } from './tailrace-cli.js';
import { awaitBrokers, settle } from './tailrace-cluster.js';
import { Follower } from './tailrace-follower.js';
import { awaitFirstRecord, handleBacklog, handOver, stall } from './tailrace-groups.js';
import { consume } from './tailrace-reader.js';
import { scaleCommands } from './tailrace-scale.js';
import { Sender } from './tailrace-sender.js';
import { Receiver, startStamped } from './tailrace-stamped.js';
import { SteadySender } from './tailrace-steady.js';
import { Transactor } from './tailrace-transactor.js';

const client: Client = JSON.parse(process.argv[2] as string);
const { brokers } = client;

type AnySender = Sender | CliSender | Transactor;

const senders = new Map<string, AnySender>();
let newestTopic: string;
let steady: SteadySender;
let follower: Follower;
let stamped: Awaited<ReturnType<typeof startStamped>>;
let receiver: Receiver;

function senderTo(topic: string): AnySender {
  const sender = senders.get(topic);
  invariant(sender, `a producer to ${topic} is open`);
  return sender;
}

await serveCommands({
  load: async () => {},
  async createTopic({ topic, partitions, replicas, config }) {
    await using admin = new Admin(client);
    if (replicas > 1) await awaitBrokers(admin, replicas);
    await admin.createTopic({ name: topic, partitions, replicas, config });
  },
  async deleteTopic({ topic }) {
    await using admin = new Admin(client);
    await admin.deleteTopic(topic);
  },
  async openProducer(input) {
    const Kind = input.settings.call === 'cli' ? CliSender : input.settings.producers ? Transactor : Sender;
    senders.set(input.topic, new Kind(client, input, await readPayloadFile(input.payloadPath)));
    newestTopic = input.topic;
  },
  produce: (input) => senderTo(input.topic ?? newestTopic).produce(input),
  async closeProducer({ topic = newestTopic }) {
    await senderTo(topic).close();
    senders.delete(topic);
  },
  consume: (input) => (input.settings.call === 'cli' ? consumeByCli : consume)(client, input),
  async settle({ topic }) {
    await using admin = new Admin(client);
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
  async startReceiving(input) {
    receiver = new Receiver(brokers, input);
  },
  takeLatencies: async () => receiver.latencies.take(),
  stopReceiving: () => receiver.stop(),
  handleBacklog: (input) => handleBacklog(brokers, input),
  awaitFirstRecord: (input) => awaitFirstRecord(brokers, input),
  handOver: (input) => handOver(brokers, input),
  stall: (input) => stall(brokers, input),
  ...scaleCommands(brokers),
});
