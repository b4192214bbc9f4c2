import { TailraceError, toWireError } from '@tailrace/errors';
import { parseAddress } from '@tailrace/platform';
import { Simulation } from '@tailrace/platform/simulated';
import {
  encodeErrorBody,
  encodeFrame,
  encodePreface,
  FrameDecoder,
  FrameFlag,
  FrameType,
  PrefaceGate,
} from '@tailrace/protocol';
import { DataCalls, encodeMessage } from '@tailrace/rpc';

/** A simulated client, and brokers that answer as the test says. They share one editable set of metadata. */
export function scriptedCluster(seed = 1) {
  const simulation = new Simulation(seed);
  const client = simulation.machine('client');
  const platform = client.start();
  const metadata = { shards: [], topics: {}, requests: [], down: [], external: false };
  const latest = { text: '', version: 0 };

  /** A copy of the metadata, whose version rises whenever the test has edited it. */
  function snapshot() {
    const text = JSON.stringify({ ...metadata, requests: undefined });
    if (text !== latest.text) Object.assign(latest, { text, version: latest.version + 1 });
    return { clusterId: 'c1', version: latest.version, ...JSON.parse(text) };
  }

  function answerFrom({ shards, topics, down, ...rest }, request) {
    metadata.requests.push(request);
    return {
      ...rest,
      adminAddresses: ['admin:9190'],
      shards: shards.map((address, brokerId) => ({
        brokerId,
        shard: 0,
        endpoint: parseAddress(address),
        down: down.includes(address),
      })),
      topics: request.topics.map((name) => routesOf(name, topics[name])),
    };
  }

  /** By host, the snapshot that a broker is stuck with. */
  const views = {};

  return {
    simulation,
    client,
    platform,
    metadata,
    snapshot,
    views,
    run: (work) => simulation.run(work),
    /** The error that the work fails with, and the simulated time that it took. */
    async failureOf(work) {
      const startMs = simulation.clock.monotonic();
      const error = await simulation.run(
        work.then(() => new Error('It did not fail')).catch((error) => error),
      );
      return { error, tookMs: simulation.clock.monotonic() - startMs };
    },
    /** Listens on `host:9092`. A handler is named after its frame type, and gets the request and the peer. */
    async startBroker(host, handlers = {}) {
      const defaults = {
        ping: () => ({}),
        identify: () => ({}),
        metadata: (request) => answerFrom(views[host] ?? snapshot(), request),
      };
      const process = simulation.machine(host).start();
      await simulation.run(
        process.network.listen({ host, port: 9092 }, (socket) => serve(socket, { ...defaults, ...handlers })),
      );
      return process;
    },
  };
}

function routesOf(name, topic) {
  const { id = '', leaders = [], epoch = 0 } = topic ?? {};
  return {
    name,
    id,
    failure: topic
      ? undefined
      : toWireError(new TailraceError('UNKNOWN_TOPIC', `There is no topic ${name}.`)),
    maxMessageBytes: 1000,
    partitions: leaders.map((leader) => ({ leader, leaderEpoch: epoch, brokerId: 7 })),
  };
}

function serve(socket, handlers) {
  const peer = {
    socket,
    push: (type, body) => socket.send(encodeFrame({ type, flags: 0, requestId: 0 }, body)),
  };
  const answer = async ({ type, requestId, body }) => {
    const name = Object.keys(FrameType).find((key) => FrameType[key] === type);
    const call = DataCalls[name];
    const reply = (flags, bytes) => socket.send(encodeFrame({ type, flags, requestId }, [bytes]));
    try {
      const response = await handlers[name](call ? call.request.decode(body) : body, peer);
      if (requestId !== 0) reply(FrameFlag.reply, call ? encodeMessage(call.response, response) : response);
    } catch (error) {
      reply(FrameFlag.reply | FrameFlag.error, encodeErrorBody(error));
    }
  };
  const gate = new PrefaceGate(() => {
    socket.send([encodePreface()]);
    return new FrameDecoder(answer);
  });
  return { space: () => gate.space(), received: (count) => gate.received(count), closed() {} };
}
