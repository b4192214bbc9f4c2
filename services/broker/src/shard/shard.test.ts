import { encodeFrame, encodePreface, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { DataCalls } from '@tailrace/rpc';
import { describe, expect, test } from 'vitest';
import { batchOf, ShardRig, TOPIC_ID, topicUpdate } from './shard.fixture.js';

const from = (baseSequence) => batchOf(10, { producerId: 5, producerEpoch: 0, baseSequence });
const frameOf = (type, body) => encodeFrame({ type, flags: 0, requestId: 1 }, body);

describe('producing', () => {
  test('a record is acknowledged only once a power cut cannot take it', async () => {
    const rig = await ShardRig.start();
    rig.machine.drive.latencyMs = 50;
    const { produce } = await rig.connect();
    expect(await rig.run(produce([from(0), from(1)]))).toEqual([0, 1]);
    rig.machine.powerCut();

    await rig.start(topicUpdate({ leaderEpoch: 2 }));
    const again = await rig.connect();
    expect(await rig.run(again.produce([from(2), from(1), from(0)], { leaderEpoch: 2 }))).toEqual([2, 1, 0]);
  });

  test('a retry is answered only once the first attempt has committed, and acks none at once', async () => {
    const rig = await ShardRig.start();
    const { produce } = await rig.connect();
    await rig.simulation.runFor(100);
    rig.machine.drive.latencyMs = 10_000;
    expect(await rig.run(produce([from(0)], { acks: 'none' }))).toEqual([0]);
    const retry = produce([from(0)]);
    await rig.simulation.runFor(200);
    expect(await Promise.race([retry, 'unanswered'])).toBe('unanswered');
    expect(await rig.run(retry)).toEqual([0]);
  });

  test('each bad batch is refused by itself, with no offset', async () => {
    const rig = await ShardRig.start(topicUpdate({ config: { 'max.message.bytes': '1000' } }));
    const { produce } = await rig.connect();
    const flipped = batchOf(10);
    flipped[70] ^= 1;
    expect(
      await rig.run(produce([batchOf(1), flipped, batchOf(1000), from(3), Buffer.alloc(0), batchOf(1)])),
    ).toEqual([
      0,
      [-1, 'INVALID_BATCH'],
      [-1, 'RECORD_TOO_LARGE'],
      [-1, 'OUT_OF_ORDER_SEQUENCE'],
      [-1, 'INVALID_BATCH'],
      1,
    ]);
    expect(await rig.run(produce([batchOf(1)], { leaderEpoch: 0 }))).toEqual([[-1, 'NOT_LEADER']]);
    expect(await rig.run(produce([batchOf(1)], { partition: 2 }))).toEqual([[-1, 'NOT_LEADER']]);
  });

  test('a new epoch fails what the old one had not acknowledged, even under the same leader', async () => {
    const rig = await ShardRig.start();
    const { produce } = await rig.connect();
    rig.machine.drive.latencyMs = 10_000;
    const waiting = produce([batchOf(1)]);
    await rig.simulation.runFor(200);
    await rig.apply(topicUpdate({ leaderEpoch: 2 }));
    expect(await rig.run(waiting)).toEqual([[-1, 'NOT_LEADER']]);
  });

  test('a slow disk stops the socket being read, and then everything goes through in order', async () => {
    const rig = await ShardRig.start();
    const { connection, produce } = await rig.connect();
    await rig.simulation.runFor(100);
    rig.machine.drive.latencyMs = 5000;
    let sent = 0;
    const entries = [{ topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, batch: batchOf(50_000) }];
    for (let count = 0; count < 200; count++) {
      void connection.request(
        FrameType.produce,
        encodeProduceRequest({ acks: 'all', entries }),
        () => sent++,
      );
    }
    await rig.simulation.runFor(500);
    expect(sent).toBeLessThan(50);
    rig.machine.drive.latencyMs = 1;
    expect(await rig.run(produce([batchOf(1)]))).toEqual([200]);
  });

  test('a failed sync is reported to the broker and never acknowledged', async () => {
    const rig = await ShardRig.start();
    const { produce } = await rig.connect();
    await rig.simulation.runFor(100);
    rig.machine.drive.fail((call) => call.operation === 'write');
    const outcome = produce([batchOf(1)]).catch((error) => error.code);
    await rig.simulation.runFor(100);
    expect(rig.failures).toMatchObject([{ code: 'DISK_FAILED' }]);
    await rig.run(rig.shard.close());
    expect(await rig.run(outcome)).toBe('CONNECTION_LOST');
  });

  test('a stop answers the requests that it has taken', async () => {
    const rig = await ShardRig.start();
    const { produce } = await rig.connect();
    rig.machine.drive.latencyMs = 100;
    const waiting = produce([batchOf(1)]);
    await rig.simulation.runFor(20);
    await rig.run(rig.shard.close());
    expect(await rig.run(waiting)).toEqual([0]);
    expect(rig.machine.drive.openFiles).toBe(0);
  });

  test('producer ids never repeat, across a restart too', async () => {
    const rig = await ShardRig.start();
    const ids = new Set();
    for (let run = 0; run < 2; run++) {
      const { connection } = await rig.connect();
      for (let count = 0; count < 3; count++)
        ids.add((await rig.run(connection.call(DataCalls.producerId, {}))).producerId);
      rig.machine.powerCut();
      await rig.start();
    }
    expect(ids.size).toBe(6);
  });
});

describe('metadata', () => {
  async function withRecord() {
    const rig = await ShardRig.start(topicUpdate({ leaderEpoch: 5 }));
    await rig.run((await rig.connect()).produce([batchOf(1)], { leaderEpoch: 5 }));
    await rig.simulation.runFor(3000);
    return rig;
  }
  const segments = (rig) => rig.machine.drive.listFiles('/data').filter((path) => path.endsWith('.log'));

  test('that lacks a topic deletes nothing; only an explicit deletion does', async () => {
    const rig = await withRecord();
    await rig.apply({ snapshot: true });
    expect(segments(rig)).toHaveLength(1);
    expect(rig.logged).toEqual([expect.stringContaining('does not know topic orders')]);
    await rig.apply({ deletedTopicIds: [TOPIC_ID] });
    await rig.simulation.runFor(100);
    expect(segments(rig)).toEqual([]);
  });

  test('goes on being applied on a full disk, and logs that had no room are created when there is some', async () => {
    const rig = await withRecord();
    const { drive } = rig.machine;
    drive.capacityBytes = drive.usedBytes;
    const id = 'cd'.repeat(16);
    const [template] = topicUpdate().partitions;
    const partitions = Array.from({ length: 6000 }, (_, partition) => ({
      ...template,
      topicId: id,
      partition,
    }));
    await rig.apply({ topics: [{ id, name: 'wide', partitionCount: 6000 }], partitions });
    const { connection } = await rig.connect();
    const lastFailure = async () => {
      const request = { partitions: [{ topicId: id, partition: 5999, leaderEpoch: 1 }] };
      return (await rig.run(connection.call(DataCalls.offsets, request))).partitions[0].failure;
    };
    expect((await lastFailure()).message).toContain('nearly full');

    await rig.apply({ deletedTopicIds: [TOPIC_ID] });
    await rig.simulation.runFor(100);
    expect(segments(rig)).toEqual([]);
    drive.capacityBytes *= 100;
    await rig.simulation.runFor(3000);
    expect(await lastFailure()).toBeUndefined();
  });

  test('is not held up by the removal of files', async () => {
    const rig = await withRecord();
    await rig.apply({ deletedTopicIds: [TOPIC_ID] });
    expect(segments(rig)).toHaveLength(1);
  });

  test('older than the epochs on disk is not acted on', async () => {
    const rig = await withRecord();
    rig.machine.powerCut();
    await rig.start(topicUpdate({ leaderEpoch: 2 }));
    const { produce } = await rig.connect();
    expect(await rig.run(produce([batchOf(1)], { leaderEpoch: 2 }))).toEqual([[-1, 'NEEDS_RECOVERY']]);
  });
});

describe('a bad client', () => {
  test.each([
    ['HTTP', [Buffer.from('GET / HTTP/1.1\r\n\r\n')]],
    ['a huge frame', [encodePreface(), Buffer.alloc(12, 0xff)]],
    ['an unknown request', [encodePreface(), ...frameOf(999, [])]],
    ['a cut produce request', [encodePreface(), ...frameOf(FrameType.produce, [Buffer.of(2, 0, 0, 0, 9)])]],
    ['bad protobuf', [encodePreface(), ...frameOf(FrameType.metadata, [Buffer.of(10, 200)])]],
    ['a million queries', [encodePreface(), ...frameOf(FrameType.offsets, [Buffer.alloc(2e6, '\x0a\x00')])]],
    ['nothing', []],
  ])('that sends %s loses its own connection only', async (_, parts) => {
    const rig = await ShardRig.start();
    const good = await rig.connect();
    const bad = await rig.rawSocket();
    bad.socket.send(parts);
    await rig.simulation.runFor(parts.length > 0 ? 3000 : 11_000);
    expect(bad.closed).toBe(true);
    expect(rig.logged).toEqual([expect.stringContaining('Closed the connection from client:')]);
    expect(await rig.run(good.produce([batchOf(1)]))).toEqual([0]);
  });

  test('that never reads its replies stops being read, and cannot hold up a stop', async () => {
    const rig = await ShardRig.start();
    const { socket } = await rig.rawSocket();
    socket.pause();
    socket.send([encodePreface()]);
    let sent = 0;
    const pings = Buffer.concat(Array.from({ length: 5000 }, () => frameOf(FrameType.ping, [])[0]));
    for (let count = 0; count < 100; count++) socket.send([pings], () => sent++);
    await rig.simulation.runFor(5000);
    expect(sent).toBeLessThan(50);
    await rig.run(rig.shard.close());
    expect(rig.machine.openSockets).toBe(0);
  });
});
