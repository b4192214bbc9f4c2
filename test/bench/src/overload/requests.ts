import { randomBytes } from 'node:crypto';
import { encodeRequest } from '@tailrace/kafka-protocol';
import { encodeFrame, encodePreface, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { buildBatch } from '@tailrace/records';
import { Credit, encodeMessage, SubscribeRequest } from '@tailrace/rpc';

const MIB = 2 ** 20;
const KAFKA = { apiVersion: 9, correlationId: 0 };

export const PROTOCOLS = ['tailrace', 'kafka'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export interface Topic {
  readonly name: string;
  readonly id: string;
  readonly leaderEpochs: readonly number[];
}

/** What a raw client writes, in one protocol. */
export interface Requests {
  readonly opening: Buffer;
  /** The least that keeps a connection open. */
  readonly greeting: Buffer;
  /** Half a megabyte for each partition. */
  readonly produce: Buffer;
  /** Asks for all of the topic. */
  readonly read: Buffer;
}

export function requestsFor(protocol: Protocol, flooded: Topic, stored: Topic): Requests {
  const batch = buildBatch([{ value: randomBytes(MIB / 2 - 1024), timestamp: Date.now() }], {
    compression: 'none',
  });
  return (protocol === 'kafka' ? kafkaRequests : ownRequests)(flooded, stored, batch);
}

function ownRequests(flooded: Topic, stored: Topic, batch: Buffer): Requests {
  const frame = (type: number, body: Buffer[]) => encodeFrame({ type, flags: 0, requestId: 1 }, body);
  const partitionsOf = ({ id, leaderEpochs }: Topic) =>
    leaderEpochs.map((leaderEpoch, partition) => ({ topicId: id, partition, leaderEpoch }));
  const entries = partitionsOf(flooded).map((partition) => ({ ...partition, batch }));
  const subscription = SubscribeRequest.fromPartial({
    limits: { minBytes: 1, maxBytes: 4 * MIB, maxPartitionBytes: MIB },
    add: partitionsOf(stored).map((partition, streamId) => ({ ...partition, streamId })),
  });
  return {
    opening: encodePreface(),
    greeting: Buffer.concat(frame(FrameType.ping, [])),
    produce: Buffer.concat(frame(FrameType.produce, encodeProduceRequest({ acks: 'all', entries }))),
    read: Buffer.concat([
      ...frame(FrameType.subscribe, [encodeMessage(SubscribeRequest, subscription)]),
      ...frame(FrameType.credit, [encodeMessage(Credit, { bytes: 1024 * MIB })]),
    ]),
  };
}

function kafkaRequests(flooded: Topic, stored: Topic, records: Buffer): Requests {
  const partitionData = flooded.leaderEpochs.map((_, index) => ({ index, records }));
  const partitions = stored.leaderEpochs.map((_, partition) => ({
    partition,
    fetchOffset: 0,
    partitionMaxBytes: MIB,
  }));
  const join = (parts: readonly unknown[]) => Buffer.concat(parts as Buffer[]);
  const topicData = [{ name: flooded.name, partitionData }];
  const topics = [{ topic: stored.name, partitions }];
  const fetch = join(encodeRequest('Fetch', KAFKA, { minBytes: 1, maxWaitMs: 0, topics }));
  return {
    opening: Buffer.alloc(0),
    greeting: join(encodeRequest('ApiVersions', { ...KAFKA, apiVersion: 0 }, {})),
    produce: join(encodeRequest('Produce', KAFKA, { acks: -1, timeoutMs: 30_000, topicData })),
    read: Buffer.concat(Array.from({ length: 20 }, () => fetch)),
  };
}
