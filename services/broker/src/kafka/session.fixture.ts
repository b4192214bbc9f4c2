import { decodeResponse, encodeRequest } from '@tailrace/kafka-protocol';
import { MessageDecoder } from '@tailrace/protocol';
import { expect, vi } from 'vitest';

export const VERSION = 9;
export const KAFKA_FRAMING = {
  headerBytes: 4,
  begin: (bytes, at) => ({ body: Buffer.alloc(bytes.readInt32BE(at)) }),
};

/** A client of a `ShardRig` that speaks Kafka's protocol. */
export async function connect(rig, clientId = null) {
  const client = { replies: [], sentCount: 0 };
  const sink = new MessageDecoder(KAFKA_FRAMING, ({ body }) => client.replies.push(body));
  const receiver = { space: () => sink.space(), received: (count) => sink.received(count), closed() {} };
  client.socket = await rig.run(rig.clientProcess.network.connect(rig.address, () => receiver));
  const send = (name, request) =>
    client.socket.send(
      encodeRequest(name, { apiVersion: VERSION, correlationId: 0, clientId }, request),
      () => client.sentCount++,
    );
  client.send = send;
  client.produce = (records, timeoutMs = 600_000, otherTopics = []) =>
    send('Produce', {
      acks: -1,
      timeoutMs,
      topicData: [{ name: 'orders', partitionData: [{ index: 0, records }] }, ...otherTopics],
    });
  client.fetch = (fetchOffset) => {
    const partitions = [{ partition: 0, fetchOffset, partitionMaxBytes: 2 ** 30 }];
    send('Fetch', { minBytes: 1, maxWaitMs: 0, topics: [{ topic: 'orders', partitions }] });
  };
  client.results = () =>
    client.replies.map(
      (reply) => decodeResponse('Produce', VERSION, reply).response.responses[0].partitionResponses[0],
    );

  // Loading the handlers takes real time.
  client.fetch(0);
  await rig.simulation.runFor(100);
  await vi.dynamicImportSettled();
  await rig.simulation.runFor(100);
  expect(client.replies.splice(0)).toHaveLength(1);
  return client;
}
