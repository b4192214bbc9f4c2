import { readStateFile, writeStateFile } from '@tailrace/platform';
import { expect, test } from 'vitest';
import { FORMAT_VERSIONS } from './format-versions.js';
import { batchOf, Rig, seedOf } from './store.fixture.js';

async function used(options) {
  const rig = new Rig();
  await rig.run(rig.open(options));
  await rig.run(rig.directory.noteRegistration('c1', 7));
  await rig.run(rig.appendSynced(await rig.create('a'), batchOf(['x'])));
  return rig;
}

test('a directory in use is refused, and is free once its holder is killed', async () => {
  const rig = await used();
  const holder = rig.process;
  await expect(rig.run(rig.open())).rejects.toMatchObject({ code: 'DATA_DIRECTORY_IN_USE' });
  holder.kill();
  await rig.run(rig.open());
  expect(await rig.run(rig.values(rig.log('a')))).toEqual(['x']);
});

test.each([
  [{ brokerId: 2 }, 'belongs to broker 1, not to broker 2'],
  [{ shards: 3 }, 'was created with --shards 1'],
  [{ journalPath: '/other' }, 'check --journal-dir'],
])('opening with %o is refused', async (options, message) => {
  const rig = await used();
  rig.machine.powerCut();
  await expect(rig.run(rig.open(options))).rejects.toThrow(message);
  await rig.run(rig.open());
  expect(await rig.run(rig.values(rig.log('a')))).toEqual(['x']);
});

test('a directory keeps its ids and shard count, and joins only one cluster', async () => {
  const rig = await used({ shards: 2 });
  const { identity } = rig.directory;
  rig.machine.powerCut();
  await rig.run(rig.open({ defaultShards: 8 }));
  expect(rig.directory.identity).toEqual({ ...identity, clusterId: 'c1', brokerEpoch: 7, shards: 2 });
  await expect(rig.directory.noteRegistration('c2', 8)).rejects.toThrow('belongs to cluster c1, not to c2');
});

test('a broker can register again on a full disk', async () => {
  const rig = await used();
  rig.drive.capacityBytes = rig.drive.usedBytes;
  await rig.run(rig.directory.noteRegistration('c1', 8));
  expect(rig.directory.identity.brokerEpoch).toBe(8);
  rig.machine.powerCut();
  await rig.run(rig.open());
  expect(rig.directory.identity).toMatchObject({ clusterId: 'c1', brokerEpoch: 7 });
});

test('brokers can share a journal device', async () => {
  const rig = await used({ journalPath: '/fast' });
  rig.machine.powerCut();
  await rig.run(rig.open({ journalPath: '/fast', path: '/second', brokerId: 2 }));
  await rig.run(rig.open({ journalPath: '/fast' }));
  expect(rig.files(/journal/)).toEqual([]);
  expect(await rig.run(rig.values(rig.log('a')))).toEqual(['x']);
});

test.each(['..', 'a/b', '../../x', 'A'.repeat(249)])(
  'the topic name %s stays inside its folder',
  async (topic) => {
    const rig = new Rig();
    await rig.run(rig.open());
    const log = await rig.store.createLog(seedOf({ topic, topicId: '0'.repeat(32), partition: 0 }));
    await rig.run(rig.appendSynced(log, batchOf(['x'])).then(() => rig.close()));
    expect(rig.files(/\.log$/)).toEqual([
      expect.stringMatching(/^\/data\/shard-0\/logs\/\w[^/]{0,200}\/0+\.log$/),
    ]);
  },
);

test('an abandoned shard starts empty and keeps its old files, wherever a power cut interrupts that', async () => {
  for (let afterCalls = 1, finished = false; !finished; afterCalls++) {
    const rig = await used();
    await rig.run(rig.store.close());
    const at = rig.drive.callCount + afterCalls;
    rig.drive.when(
      (call) => call.number === at && !finished,
      () => rig.machine.powerCut(),
    );
    finished = await rig.run(
      Promise.race([rig.directory.abandonShard(0).then(() => true), rig.process.killed]),
    );
    rig.machine.powerCut();
    await rig.run(rig.open());
    const kept = rig.files(/\.log$/);
    expect(kept).toHaveLength(1);
    expect(rig.log('a') === undefined).toBe(kept[0].includes('.abandoned.'));
    if (finished) expect(rig.log('a')).toBeUndefined();
  }
});

test("a log's folder stays under logs/, whatever its topic's name and id", async () => {
  const rig = new Rig();
  await rig.run(rig.open());
  const log = await rig.store.createLog(seedOf({ topic: '../..', topicId: '/../../../x', partition: 0 }));
  expect(log.folder).toMatch(/^\/data\/shard-0\/logs\/[\w.-]+$/);
});

test("a checkpoint is refused if a segment's revision would lead out of its folder", async () => {
  const rig = await used();
  const rewrite = async () => {
    await rig.close();
    const [path, format] = [
      '/data/shard-0/checkpoint',
      { kind: 'checkpoint', version: FORMAT_VERSIONS.checkpoint },
    ];
    const checkpoint = await readStateFile(rig.process.disk, path, format);
    checkpoint.logs[0].segments[0].revision = '/../../../x';
    await writeStateFile(rig.process.disk, path, format, checkpoint);
  };
  await rig.run(rewrite());
  await expect(rig.run(rig.open())).rejects.toThrow('its content is not what Tailrace writes');
});
