import { Consumer } from '@tailrace/consumer';
import { TailraceError } from '@tailrace/errors';
import { encodeDeliverTable, FrameType } from '@tailrace/protocol';
import { buildBatch, stampBatch } from '@tailrace/records';
import { Credit } from '@tailrace/rpc';
import { scriptedCluster } from '../../packages/connection/src/scripted-broker.fixture.js';

export const BATCH = buildBatch([{ value: Buffer.alloc(10_000), timestamp: 1 }]);

/** One partition of one-record batches, which a simulated broker serves as far as `log.endOffset` and credit allow. */
export async function scriptedLog(endOffset, options = {}) {
  const world = scriptedCluster();
  world.metadata.shards = ['a:9092', 'b:9092'];
  world.metadata.topics.log = { id: 'l1', leaders: [0] };
  const log = {
    endOffset,
    sentBytes: 0,
    refuses: () => false,
    damagedOn: () => false,
    verified: [],
    starts: [],
  };
  const sessions = new Map();

  function push(peer, streamId, offset, error) {
    const batch = Buffer.from(error ? [] : BATCH);
    if (!error) stampBatch(batch, offset, 0);
    if (offset === 5 && log.damagedOn(sessions.get(peer).host)) batch[5000] ^= 1;
    const run = { baseOffset: offset, endOffset: offset + 1, epochs: [{ epoch: 0, startOffset: 0 }] };
    const entry = {
      streamId,
      error,
      startOffset: 0,
      highWatermark: log.endOffset,
      readableEnd: log.endOffset,
      aborted: [],
      ...run,
      sizeBytes: batch.length,
    };
    peer.push(FrameType.deliver, [encodeDeliverTable([entry]), batch]);
    log.sentBytes += batch.length;
  }

  function pump() {
    for (const [peer, session] of sessions) {
      if (session.stream && log.refuses(session.host)) {
        push(peer, session.stream.streamId, -1, new TailraceError('NOT_LEADER', 'It has moved.'));
        session.stream = undefined;
      }
      for (
        ;
        session.creditBytes > 0 && session.stream?.offset < log.endOffset;
        session.creditBytes -= BATCH.length
      ) {
        push(peer, session.stream.streamId, session.stream.offset++);
      }
    }
  }

  const start = (host) =>
    world.startBroker(host, {
      offsets: ({ partitions }) => ({
        partitions: partitions.map(() => ({ startOffset: 0, endOffset: log.endOffset, replicas: [] })),
      }),
      verify({ offset }) {
        log.verified.push(offset);
        return { retry: log.onVerify() };
      },
      subscribe({ add: [stream] }, peer) {
        if (stream) log.starts.push({ ...stream });
        sessions.set(peer, { creditBytes: 0, ...sessions.get(peer), host, stream });
        pump();
        return {};
      },
      credit(body, peer) {
        sessions.get(peer).creditBytes += Credit.decode(body).bytes;
        pump();
      },
    });
  const brokers = { a: await start('a'), b: await start('b') };
  const consumer = new Consumer({ brokers: 'a:9092', topics: ['log'], platform: world.platform, ...options });
  return { ...world, ...brokers, log, pump, consumer };
}
