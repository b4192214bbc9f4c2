import { toWireError } from '@tailrace/errors';
import { Simulation } from '@tailrace/platform/simulated';
import {
  decodeProduceRequest,
  encodeErrorBody,
  encodeFrame,
  encodePreface,
  encodeProduceReply,
  FrameDecoder,
  FrameFlag,
  FrameType,
  PrefaceGate,
} from '@tailrace/protocol';
import { isTransactional, readRecords, stampBatch, validateBatch } from '@tailrace/records';
import { DataCalls, decodeBody, encodeMessage, GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { Producer } from './producer.js';
import { ModelCoordinator, modelError } from './transactions/model-coordinator.fixture.js';

const refusal = (code) => ({ baseOffset: -1, error: modelError(code) });

/** Shards that share their logs, keep the protocol's rules, and can be told to give any answer that those allow. */
class ModelBroker {
  topics = new Map();
  coordinator = new ModelCoordinator();
  /** Every produce request: its time, its size, and the header of each batch. */
  requests = [];
  mostInFlight = 0;
  hasLeaders = true;
  /** An index into the hosts that listen. It leads every partition. */
  leader = 0;
  leaderEpoch = 0;
  metadataRequestCount = 0;
  /** Partitions whose leader has synced more than has committed. */
  lagging = new Set();
  replyDelayMs = (_batches) => 1;
  /** For an entry: `{ refuse: code }` writes nothing, and `{ hide: code }` writes and then answers with the code. */
  fault = (_header) => undefined;

  #hosts = [];
  #inFlight = 0;
  #lastId = 0;

  async listen({ clock, network }, host) {
    const shard = { clock, index: this.#hosts.push(host) - 1 };
    await network.listen({ host, port: 9092 }, (socket) => {
      const gate = new PrefaceGate(() => {
        socket.send([encodePreface()]);
        return new FrameDecoder((frame) => this.#answer(shard, socket, frame));
      });
      return { space: () => gate.space(), received: (count) => gate.received(count), closed() {} };
    });
  }

  createTopic(name, partitionCount = 1, maxMessageBytes = 1_000_000) {
    const partitions = Array.from({ length: partitionCount }, () => ({ log: [], producers: new Map() }));
    this.topics.set(name, { id: String(++this.#lastId).padStart(32, '0'), maxMessageBytes, partitions });
  }

  records(topic, partition = 0) {
    return this.topics.get(topic).partitions[partition].log;
  }

  values(topic, partition = 0) {
    return this.records(topic, partition).map(({ value }) => String(value));
  }

  committedValues(topic, partition = 0) {
    const committed = this.records(topic, partition).filter(({ epoch }) =>
      this.coordinator.hasCommitted(epoch),
    );
    return committed.map(({ value }) => String(value));
  }

  elect(leader) {
    this.leader = leader;
    this.leaderEpoch++;
  }

  addPartition(topic) {
    this.topics.get(topic).partitions.push({ log: [], producers: new Map() });
  }

  forgetProducers(topic) {
    for (const { producers } of this.topics.get(topic).partitions) producers.clear();
  }

  #answer(shard, socket, { type, requestId, body }) {
    const reply = (bytes) => socket.send(encodeFrame({ type, flags: FrameFlag.reply, requestId }, [bytes]));
    const call = [...this.coordinator.calls.keys()].find((each) => each.type === type);
    if (call) {
      const request = { ...decodeBody(call.request, body), call: this.coordinator.calls.get(call).call };
      const { flags, bytes } = this.#coordinate(call, request);
      shard.clock.after(this.coordinator.replyDelayMs(request), () =>
        socket.send(encodeFrame({ type, flags, requestId }, [bytes])),
      );
    } else if (type === FrameType.metadata) {
      const { topics } = decodeBody(DataCalls.metadata.request, body);
      reply(encodeMessage(DataCalls.metadata.response, this.#metadata(topics)));
    } else if (type === FrameType.producerId) {
      reply(encodeMessage(DataCalls.producerId.response, { producerId: ++this.#lastId }));
    } else if (type === FrameType.offsets) {
      const partitions = decodeBody(DataCalls.offsets.request, body).partitions.map(({ partition }) => ({
        startOffset: 0,
        endOffset: 0,
        replicas: [{ brokerId: 1, endOffset: Number(this.lagging.has(partition)) }],
      }));
      reply(encodeMessage(DataCalls.offsets.response, { partitions }));
    } else if (type === FrameType.produce) {
      const { acks, transactionalId, entries } = decodeProduceRequest(body);
      const batches = entries.map(({ batch, partition, expectedOffset }) => ({
        ...validateBatch(batch),
        partition,
        expectedOffset,
      }));
      this.requests.push({
        atMs: shard.clock.monotonic(),
        sizeBytes: body.length,
        acks,
        transactionalId,
        batches,
      });
      const results = entries.map((entry, index) =>
        shard.index === this.leader && entry.leaderEpoch === this.leaderEpoch
          ? this.#produce(entry, batches[index])
          : refusal('NOT_LEADER'),
      );
      this.mostInFlight = Math.max(this.mostInFlight, ++this.#inFlight);
      shard.clock.after(this.replyDelayMs(batches), () => {
        this.#inFlight--;
        reply(encodeProduceReply(results));
      });
    } else {
      reply(Buffer.alloc(0));
    }
  }

  #coordinate(call, request) {
    this.coordinator.requests.push(request);
    try {
      const { refuse, hide } = this.coordinator.fault(request) ?? {};
      if (refuse) throw modelError(refuse);
      const response = this.coordinator.calls.get(call).serve(request);
      if (hide) throw modelError(hide);
      return { flags: FrameFlag.reply, bytes: encodeMessage(call.response, response) };
    } catch (error) {
      return { flags: FrameFlag.reply | FrameFlag.error, bytes: encodeErrorBody(error) };
    }
  }

  #metadata(names) {
    const route = { leader: this.hasLeaders ? this.leader : -1, leaderEpoch: this.leaderEpoch, brokerId: 1 };
    const topics = names.map((name) => {
      const { id = '', maxMessageBytes = 0, partitions = [] } = this.topics.get(name) ?? {};
      const failure = id ? undefined : toWireError(refusal('UNKNOWN_TOPIC').error);
      return { name, id, failure, maxMessageBytes, partitions: partitions.map(() => route) };
    });
    const shards = this.#hosts.map((host, index) => ({
      brokerId: index + 1,
      shard: 0,
      endpoint: { host, port: 9092 },
      down: false,
    }));
    return {
      clusterId: 'model',
      adminAddresses: [],
      shards,
      topics,
      version: ++this.metadataRequestCount,
      external: false,
    };
  }

  #produce({ topicId, partition, batch }, header) {
    const topic = [...this.topics.values()].find(({ id }) => id === topicId);
    if (!topic) return refusal('NOT_LEADER');
    if (batch.length > topic.maxMessageBytes) return refusal('RECORD_TOO_LARGE');
    const { refuse, hide } = this.fault(header) ?? {};
    if (refuse) return refusal(refuse);
    if (isTransactional(header) && !this.coordinator.enlist(header.producerEpoch))
      return refusal('PRODUCER_FENCED');
    const result = append(topic.partitions[partition], batch, header);
    return hide ? refusal(hide) : result;
  }
}

function append(
  { log, producers },
  batch,
  { producerId, producerEpoch, baseSequence, recordCount, expectedOffset },
) {
  let state = producers.get(producerId);
  if (state && producerEpoch < state.epoch) return refusal('PRODUCER_FENCED');
  if (state?.epoch !== producerEpoch) state = { epoch: producerEpoch, nextSequence: 0, recent: [] };
  const earlier = state.recent.find((each) => each.baseSequence === baseSequence);
  if (earlier) return earlier;
  if (baseSequence !== state.nextSequence) return refusal('OUT_OF_ORDER_SEQUENCE');
  if ((expectedOffset ?? log.length) !== log.length)
    return { ...refusal('OFFSET_CONFLICT'), baseOffset: log.length };

  const result = { baseSequence, baseOffset: log.length, error: undefined };
  const recent = [...state.recent.slice(-4), result];
  producers.set(producerId, { epoch: producerEpoch, nextSequence: baseSequence + recordCount, recent });
  stampBatch(batch, log.length, 0);
  for (const record of readRecords(batch)) log.push(Object.assign(record, { epoch: producerEpoch }));
  return result;
}

/** A producer and a model broker with the topic `t`, on simulated machines. */
export async function simulate({ seed = 1, partitions = 1, maxMessageBytes = undefined, ...options } = {}) {
  const simulation = new Simulation(seed);
  const [server, client] = [simulation.machine('broker'), simulation.machine('client')];
  const broker = new ModelBroker();
  broker.createTopic('t', partitions, maxMessageBytes);
  for (const name of [GROUPS_TOPIC, TRANSACTIONS_TOPIC]) broker.createTopic(name);
  const first = server.start();
  await simulation.run(broker.listen(first, 'broker'));
  const platform = client.start();
  const producer = new Producer({ brokers: 'broker:9092', platform, ...options });
  return {
    simulation,
    server,
    first,
    client,
    platform,
    broker,
    producer,
    run: (work) => simulation.run(work),
    /** Gives the receipt or the error. */
    send: (value, more = {}) => producer.send({ topic: 't', value, ...more }).catch((error) => error),
  };
}

export const batchesOf = (broker) => broker.requests.flatMap(({ batches }) => batches);

export const numbered = (count) => Array.from({ length: count }, (_, index) => String(index));
