import { expect, test } from 'vitest';
import { connect } from '../kafka/session.fixture.js';
import { batchOf, ShardRig } from '../shard/shard.fixture.js';

async function valueIn(rig, name, labels = {}) {
  const matches = (sample) =>
    sample.name === name && Object.entries(labels).every(([key, value]) => sample.labels[key] === value);
  return (await rig.shard.samples()).find(matches)?.value;
}

test("Kafka's requests, records and refusals are counted, and a slow disk shows in the histograms", async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  rig.machine.drive.latencyMs = 200;
  const batch = batchOf(100);
  client.produce(batch, 600_000, [{ name: 'missing', partitionData: [{ index: 0, records: batch }] }]);
  client.fetch(0);
  await rig.simulation.runFor(5000);

  expect(await valueIn(rig, 'tailrace_bytes_in_total')).toBe(batch.length);
  expect(await valueIn(rig, 'tailrace_bytes_out_total')).toBe(batch.length);
  expect(await valueIn(rig, 'tailrace_errors_total', { code: 'UNKNOWN_TOPIC_OR_PARTITION' })).toBe(1);
  const produce = await valueIn(rig, 'tailrace_request_seconds', { request: 'produce' });
  expect(produce.totalMs).toBeGreaterThan(50);
  expect((await valueIn(rig, 'tailrace_journal_sync_seconds')).totalMs).toBeGreaterThan(50);
  expect(await valueIn(rig, 'tailrace_request_seconds', { request: 'fetch' })).toBeDefined();
});

test('a shard whose disk hangs still gives its figures, and says so', async () => {
  const rig = await ShardRig.start();
  const client = await connect(rig);
  expect(await valueIn(rig, 'tailrace_disk_stalled')).toBe(0);
  rig.machine.drive.latencyMs = 1e9;
  for (let count = 0; count < 20; count++) client.produce(batchOf(50_000));
  await rig.simulation.runFor(5000);
  expect(await valueIn(rig, 'tailrace_disk_stalled')).toBe(1);
  expect(await valueIn(rig, 'tailrace_tail_memory_fill_ratio')).toBeGreaterThanOrEqual(1);
});
