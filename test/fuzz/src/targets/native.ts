import assert from 'node:assert/strict';
import { TailraceError } from '@tailrace/errors';
import type { SeededRandom } from '@tailrace/platform/simulated';
import {
  agreeOnVersion,
  decodeDeliver,
  decodeErrorBody,
  decodeProduceReply,
  decodeProduceRequest,
  encodeDeliverTable,
  encodeErrorBody,
  encodeFrame,
  encodePreface,
  encodeProduceReply,
  encodeProduceRequest,
  FRAME_HEADER_BYTES,
  type Frame,
  FrameDecoder,
  MAX_FRAME_BODY_BYTES,
  PrefaceGate,
} from '@tailrace/protocol';
import { buildMarker, readBatchHeader, stampBatch } from '@tailrace/records';
import { DeliveryReader } from '../internals.js';
import { mutantsOf } from '../mutate.js';
import { someBatch, someText, TOPIC_ID, times } from '../samples.js';
import type { Targets } from '../target.js';

const ERROR = new TailraceError('NOT_LEADER', 'Ask another.');

function someStream(random: SeededRandom): Buffer {
  const frames = times(1 + random.below(4), (requestId) =>
    encodeFrame({ type: random.below(28), flags: 0, requestId }, [random.bytes(random.below(20))]),
  );
  return Buffer.concat([encodePreface(), ...frames.flat()]);
}

/** The frames must be those of the stream, wherever the reads cut it. */
function readInChunks(stream: Buffer, random: SeededRandom, spare: Buffer): void {
  let frameStart = encodePreface().length;
  const onFrame = (frame: Frame) => {
    const bytes = Buffer.concat(encodeFrame(frame, [frame.body]));
    assert.ok(bytes.equals(stream.subarray(frameStart, frameStart + bytes.length)));
    frameStart += bytes.length;
  };
  const gate = new PrefaceGate((preface) => {
    agreeOnVersion(preface);
    return new FrameDecoder(onFrame, (sizeBytes) => spare.subarray(0, sizeBytes));
  });
  const maxChunkBytes = random.pick([3, 20, 20, 1000]);
  for (let at = 0; at < stream.length; ) {
    const count = stream.copy(gate.space(), 0, at, at + 1 + random.below(maxChunkBytes));
    gate.received(count);
    at += count;
  }
  const leftBytes = stream.length - frameStart - FRAME_HEADER_BYTES;
  assert.ok(leftBytes < 0 || leftBytes < stream.readUInt32BE(frameStart), 'no whole frame is held back');
}

function someProduceRequest(random: SeededRandom): Buffer {
  const entries = times(random.below(4), (partition) => ({
    topicId: TOPIC_ID,
    partition,
    leaderEpoch: 1,
    batch: random.bytes(random.below(12)),
    expectedOffset: random.pick([undefined, 5]),
  }));
  return Buffer.concat(encodeProduceRequest({ acks: 'all', transactionalId: someText(random), entries }));
}

function someDelivery(random: SeededRandom): Buffer {
  const marker = buildMarker({ producerId: 7, epoch: 0, serial: 0, commit: false }, 0);
  const batches = [
    someBatch(random, { producerId: 7, transactional: true }),
    marker,
    someBatch(random),
  ].filter(() => random.chance(0.6));
  let endOffset = 0;
  for (const batch of batches) {
    stampBatch(batch, endOffset, 1);
    ({ endOffset } = readBatchHeader(batch));
  }
  const bytes = Buffer.concat(batches);
  const table = encodeDeliverTable([
    {
      streamId: 1,
      error: bytes.length === 0 ? ERROR : undefined,
      startOffset: 0,
      highWatermark: endOffset,
      readableEnd: endOffset,
      baseOffset: 0,
      endOffset,
      epochs: [{ epoch: 1, startOffset: 0 }],
      aborted: times(random.below(2), () => ({ producerId: 7, firstOffset: 0 })),
      sizeBytes: bytes.length,
    },
  ]);
  return Buffer.concat([table, bytes]);
}

/** As a consumer does, which must get to the end of what it accepts. */
function consume(body: Buffer): void {
  for (const delivery of decodeDeliver(body)) {
    if (delivery.error) continue;
    const cursor = { topic: 't', partition: 0, offset: 0, lastEpoch: undefined };
    const reader = new DeliveryReader(cursor, delivery, undefined);
    while (!reader.isDone) reader.readInto({ records: [], maxRecords: 2, roomBytes: 1000 }, Infinity);
  }
}

export const NATIVE_TARGETS: Targets = {
  frames(random) {
    const spare = Buffer.allocUnsafeSlow(MAX_FRAME_BODY_BYTES);
    return {
      refusals: ['PROTOCOL_VIOLATION', 'UNSUPPORTED_VERSION'],
      generate: mutantsOf(times(100, () => someStream(random))),
      decode: (stream, chunking) => readInChunks(stream, chunking, spare),
    };
  },

  produce: (random) => ({
    refusals: ['PROTOCOL_VIOLATION'],
    generate: mutantsOf(times(100, () => someProduceRequest(random))),
    decode: decodeProduceRequest,
  }),

  replies(random) {
    const result = () => ({ baseOffset: random.below(100), error: random.pick([undefined, ERROR]) });
    const replies = times(20, () => encodeProduceReply(times(random.below(4), result)));
    return {
      refusals: ['PROTOCOL_VIOLATION'],
      generate: mutantsOf([encodeErrorBody(ERROR), ...replies]),
      decode: (body) => [decodeErrorBody(body), decodeProduceReply(body)],
    };
  },

  deliver: (random) => ({
    refusals: ['PROTOCOL_VIOLATION', 'CORRUPT_DATA'],
    generate: mutantsOf(times(100, () => someDelivery(random))),
    decode: consume,
  }),
};
