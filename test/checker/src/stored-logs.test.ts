import { Simulation } from '@tailrace/platform/simulated';
import { BATCH_HEADER_BYTES, BatchField, stampBatch } from '@tailrace/records';
import { expect, test } from 'vitest';
import { compareStoredLogs } from './stored-logs.js';

/** A batch of one record. */
function batch(offset, epoch = 0) {
  const bytes = Buffer.alloc(BATCH_HEADER_BYTES + 10);
  bytes.writeInt32BE(bytes.length - BatchField.leaderEpoch, BatchField.length);
  stampBatch(bytes, offset, epoch);
  return bytes;
}

/** Compares a replica that holds offsets 0 to 2 in one segment with one that holds these segments. */
function compareWith(segments, range = {}) {
  const simulation = new Simulation(1);
  const store = async (name, files) => {
    const { disk } = simulation.machine(name).start();
    const folder = '/data/shard-0/logs/t-0.abc.1';
    await disk.makeFolder(folder);
    for (const [index, batches] of files.entries()) {
      await (await disk.open(`${folder}/${index}.log`, 'write')).write(batches, 0);
    }
    return { name, disk, dataDirectory: '/data' };
  };
  return simulation.run(
    Promise.all([store('a', [[batch(0), batch(1), batch(2)]]), store('b', segments)]).then((replicas) =>
      compareStoredLogs(replicas, { topic: 't', partition: 0, endOffset: 3, ...range }),
    ),
  );
}

test('replicas may roll at different places, and differ outside the range', async () => {
  await expect(compareWith([[batch(0)], [batch(1), batch(2), batch(3)]])).resolves.toBeUndefined();
  await expect(
    compareWith([[batch(1), batch(2, 7)]], { startOffset: 1, endOffset: 2 }),
  ).resolves.toBeUndefined();
});

test.each([
  ['a and b store different bytes at offset 1', [batch(0), batch(1, 7), batch(2)]],
  ['b does not store offset 1', [batch(0), batch(2)]],
  ['b does not store offset 2', [batch(0), batch(1)]],
])('reports that %s', async (message, batches) => {
  await expect(compareWith([batches])).rejects.toThrow(message);
});
