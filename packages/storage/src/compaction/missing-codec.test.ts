import Module from 'node:module';
import { buildBatch, sealBatch } from '@tailrace/records';
import { expect, onTestFinished, test, vi } from 'vitest';
import { batchOf, Rig } from '../store.fixture.js';
import { compacted, recordsFrom, untilClean } from './compaction.fixture.js';

/** Made by hand, since this file must not load the codec early: a snappy block of one literal. */
function snappyBatch(records) {
  const plain = buildBatch(records, { compression: 'none' });
  const body = plain.subarray(61);
  const batch = Buffer.concat([plain.subarray(0, 61), Buffer.of(body.length, (body.length - 1) << 2), body]);
  batch.writeInt32BE(batch.length - 12, 8);
  batch.writeInt16BE(2, 21);
  return sealBatch(batch);
}

test('a batch whose codec cannot be loaded for a while is not taken for malformed, so its deleted key stays deleted', async () => {
  const load = Module._load;
  const shortage = vi.spyOn(Module, '_load').mockImplementation((name, ...rest) => {
    if (name === 'snappy') throw new Error('Too many open files');
    return load(name, ...rest);
  });
  onTestFinished(() => shortage.mockRestore());
  const rig = new Rig();
  const compact = async () => {
    await rig.open();
    const log = await rig.create('t', compacted({ deleteRetentionMs: 0 }));
    log.tombstoneFloor = 2;
    await rig.appendSynced(
      log,
      snappyBatch([{ key: 'a', value: '1' }]),
      batchOf([{ key: 'a', value: null }]),
    );
    await rig.sleep(1000);
    shortage.mockRestore();
    await untilClean(rig, log);
    await rig.sleep(1000);
    return recordsFrom(rig, log);
  };
  expect(await rig.run(compact())).toEqual([]);
  expect([rig.logged, rig.failures]).toEqual([[expect.stringContaining('could not be loaded')], []]);
});
