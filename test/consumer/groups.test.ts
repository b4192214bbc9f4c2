import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Admin } from '@tailrace/admin';
import { PartitionRevokedError } from '@tailrace/consumer';
import { type Cluster, startCluster } from '@tailrace/embedded';
import { serdes } from '@tailrace/serde';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { runProgram } from '../support/programs.js';
import {
  consumerOf,
  numbered,
  numbersOf,
  offsetsOf,
  outcomeOf,
  range,
  readToEnd,
  take,
  write,
} from './topics.fixture.js';

const PATIENTLY = { timeout: 20_000, interval: 20 };
let cluster: Cluster;
let admin: Admin;
let topicCount = 0;

beforeAll(async () => {
  cluster = await startCluster({ autoCreateTopics: true });
  admin = new Admin({ brokers: cluster.brokers });
});

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

/** A new topic with records, and a maker of members of a new group that reads it. */
async function setUp(records, { partitions = 1, name = `topic-${++topicCount}` } = {}) {
  await admin.createTopic({ name, partitions });
  if (records.length > 0) await write(cluster, name, [records]);
  const member = (options = {}) => consumerOf(cluster, name, { group: name, ...options });
  const committed = async () => (await member().committed()).map(({ offset }) => offset);
  return { topic: name, member, committed };
}

describe('commits', () => {
  test('a successor goes on from the end of an untilEnd loop, whatever its from says', async () => {
    const { topic, member, committed } = await setUp(numbered(0, 5), { partitions: 2 });
    const first = member();
    expect(await readToEnd(first)).toHaveLength(5);
    expect(await committed()).toEqual([5]);
    await first.close();
    await write(cluster, topic, [numbered(5, 7)]);
    expect(numbersOf(await readToEnd(member({ from: 'latest' })))).toEqual([5, 6]);
  });

  test.each(['break', 'throw'])(
    '%s commits nothing of the batch, and the next loop starts with it',
    async (exit) => {
      const { member, committed } = await setUp(numbered(0, 6));
      const consumer = member({ maxRecords: 2 });
      const leave = async (offset) => {
        for await (const batch of consumer.batches()) {
          if (batch.splice(0)[0].offset < offset) continue;
          if (exit === 'throw') throw new Error('no');
          break;
        }
      };
      await leave(0).catch(() => {});
      expect(await committed()).toEqual([]);
      await leave(2).catch(() => {});
      expect(await committed()).toEqual([2]);
      expect(offsetsOf((await consumer.batches().next()).value)).toEqual([2, 3]);
      await consumer.close({ drainMs: 0 });
      expect(await committed()).toEqual([2]);
    },
  );

  test('a manual loop commits only what it is told to', async () => {
    const { topic, member, committed } = await setUp(numbered(0, 6));
    const consumer = member();
    const { records } = await outcomeOf(consumer.batches({ untilEnd: true, commit: 'manual' }));
    const committedAfter = (what) => consumer.commit(what).then(committed);
    expect(await committed()).toEqual([]);
    expect(await committedAfter(records.slice(0, 3))).toEqual([3]);
    expect(await committedAfter(records[0])).toEqual([3]);
    expect(await committedAfter({ topic, partition: 0, offset: 1 })).toEqual([1]);
    expect(await committedAfter()).toEqual([6]);
    await expect(consumer.commit({ topic, partition: 1, offset: 0 })).rejects.toThrow(PartitionRevokedError);
    await expect(consumer.commit({ topic, partition: 0 })).rejects.toThrow('must be a record or');
  });

  test('a batch that is committed by hand stays so when the loop is left', async () => {
    const { member, committed } = await setUp(numbered(0, 4));
    const consumer = member({ maxRecords: 2 });
    for await (const _ of consumer.batches()) {
      await consumer.commit();
      break;
    }
    expect(await committed()).toEqual([2]);
    expect(numbersOf(await readToEnd(consumer))).toEqual([2, 3]);
  });

  test.each(['latest', { timestamp: Date.now() + 3_600_000 }])(
    'from latest or a time is committed once resolved (%#)',
    async (from) => {
      const { topic, member, committed } = await setUp(numbered(0, 3));
      const first = member({ from });
      await first.positions();
      expect(await committed()).toEqual([3]);
      await first.close();
      await write(cluster, topic, [numbered(3, 4)]);
      expect(numbersOf(await readToEnd(member({ from })))).toEqual([3]);
    },
  );

  test('a commit that retention has overtaken is an error, unless onOffsetLost says otherwise', async () => {
    const { topic, member } = await setUp(numbered(0, 2));
    const first = member();
    await readToEnd(first);
    await first.close();
    await write(cluster, topic, [numbered(2, 4), numbered(4, 6)]);
    await admin.deleteRecords({ topic, partition: 0, beforeOffset: 4 });
    const strict = member();
    await expect(readToEnd(strict)).rejects.toMatchObject({ code: 'OFFSET_LOST', offset: 2 });
    await strict.close();
    expect(numbersOf(await readToEnd(member({ onOffsetLost: 'earliest' })))).toEqual([4, 5]);
  });
});

describe('membership', () => {
  test('onAssign may seek, and onRevoke may commit', async () => {
    const { member, committed } = await setUp(numbered(0, 6));
    const consumer = member({
      onAssign: ([partition]) => consumer.seek(partition, { offset: 4 }),
      onRevoke: () => consumer.commit(),
    });
    const { records } = await outcomeOf(consumer.batches({ untilEnd: true, commit: 'manual' }));
    expect(numbersOf(records)).toEqual([4, 5]);
    await consumer.close();
    expect(await committed()).toEqual([6]);
  });

  test.each(['onAssign', 'onRevoke'])(
    'an error from %s ends the loop and frees the partitions',
    async (name) => {
      const { member } = await setUp([], { partitions: 2 });
      const error = new Error('no');
      const failing = member({ [name]: () => Promise.reject(error) });
      const outcome = outcomeOf(failing.batches());
      await failing.positions().catch(() => {});
      const other = member();
      void outcomeOf(other.batches());
      expect((await outcome).error).toBe(error);
      await vi.waitFor(() => expect(other.assignment()).toHaveLength(2), PATIENTLY);
    },
  );

  test('a pattern picks up new topics and partitions from their start, and outlives a deletion', async () => {
    await setUp(numbered(0, 1), { name: 'Metrics.old' });
    const { member } = await setUp(numbered(0, 1), { name: 'not.metrics.cpu' });
    const consumer = member({ topics: [/^metrics\./i], from: 'latest' });
    await consumer.positions();
    const loop = consumer.batches();
    const added = take(loop, 2);
    await setUp(numbered(1, 2), { name: 'metrics.new' });
    await admin.alterTopic('Metrics.old', { partitions: 2 });
    await write(cluster, 'Metrics.old', [numbered(2, 3, { partition: 1 })]);
    expect(numbersOf(await added).sort()).toEqual([1, 2]);

    const again = take(loop, 1);
    await admin.deleteTopic('metrics.new');
    await setUp(numbered(3, 4), { name: 'metrics.new' });
    expect(await again).toMatchObject([{ topic: 'metrics.new', offset: 0 }]);
    await loop.return();
  });

  test('a named topic that is missing or deleted is an error, and is not created', async () => {
    const { topic, member } = await setUp([]);
    const unknown = { error: { code: 'UNKNOWN_TOPIC' } };
    expect(await outcomeOf(member({ topics: [topic, 'missing'] }).batches())).toMatchObject(unknown);
    expect((await admin.listTopics()).map(({ name }) => name)).not.toContain('missing');
    const consumer = member();
    const outcome = outcomeOf(consumer.batches());
    await consumer.positions();
    await admin.deleteTopic(topic);
    expect(await outcome).toMatchObject(unknown);
  });

  test('a partition can be paused before it is assigned', async () => {
    const { topic, member } = await setUp([...numbered(0, 1), ...numbered(1, 2, { partition: 1 })], {
      partitions: 2,
    });
    const consumer = member();
    consumer.pause({ topic, partition: 0 });
    expect(numbersOf(await readToEnd(consumer))).toEqual([1]);
    consumer.resume();
    expect(numbersOf(await readToEnd(consumer))).toEqual([0]);
  });

  test('a handler that never awaits IO does not starve the heartbeats', async () => {
    const { member } = await setUp(numbered(0, 150));
    const onRevoke = vi.fn();
    const seen = [];
    for await (const { offset } of member({ sessionTimeoutMs: 2000, onRevoke }).records({ untilEnd: true })) {
      seen.push(offset);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
    expect(seen).toEqual(range(0, 150));
    expect(onRevoke).not.toHaveBeenCalled();
  });

  test('events are reported', async () => {
    const { member } = await setUp(numbered(0, 1));
    const events = [];
    const note = ({ event, group }) => group && events.push(event);
    const consumer = member({ logger: { debug: note, info: note, warn() {}, error: note } });
    await readToEnd(consumer);
    await consumer.close();
    expect(events).toEqual(['join', 'assign', 'commit', 'revoke', 'leave']);
  });

  test('close leaves the group, and no handle', async () => {
    const { topic } = await setUp(numbered(0, 1));
    const script = `
      import { Consumer } from '@tailrace/consumer';
      const consumer = new Consumer(${JSON.stringify({ brokers: cluster.brokers, topics: [topic], group: topic })});
      let closed;
      for await (const batch of consumer.batches()) closed = consumer.close();
      await closed;
      await new Promise(setImmediate);
      await new Promise(setImmediate);
      console.log(JSON.stringify(process.getActiveResourcesInfo().filter((name) => /TCP|Timeout/.test(name))));`;
    const { stdout } = await runProgram(script);
    expect(stdout).toBe('[]\n');
    expect(await admin.describeGroup(topic)).toMatchObject({ state: 'empty', lag: 0 });
  });
});

describe.each([{ mode: 'with a group' }, { mode: 'alone', group: undefined }])(
  '$mode',
  ({ mode, ...options }) => {
    test('leaving records() leaves the position at the record in hand', async () => {
      const { topic, member, committed } = await setUp(numbered(0, 6));
      const consumer = member(options);
      for await (const { offset } of consumer) {
        expect(await consumer.position({ topic, partition: 0 })).toBe(offset + 1);
        if (offset === 2) break;
      }
      expect(await committed()).toEqual(mode === 'alone' ? [] : [2]);
      expect(numbersOf(await readToEnd(consumer))).toEqual([2, 3, 4, 5]);
    });

    test('seek and pause take effect at the next record', async () => {
      const { topic, member } = await setUp(numbered(0, 8));
      const consumer = member(options);
      const seen = [];
      for await (const { offset } of consumer.records({ untilEnd: true })) {
        seen.push(offset);
        if (offset === 1) await consumer.seek({ topic }, { offset: 4 });
        if (offset !== 5) continue;
        consumer.pause();
        setImmediate(() => consumer.resume(void seen.push('resumed')));
      }
      expect(seen).toEqual([0, 1, 4, 5, 'resumed', 6, 7]);
    });

    test.each(['batches', 'records', 'stream'])(
      '%s names an undecodable record after those before it',
      async (way) => {
        const { topic, member } = await setUp(['1', null, '{', '4'].map((value) => ({ value })));
        const consumer = member({ ...options, serde: { value: serdes.json() } });
        const read = () => outcomeOf(consumer[way]({ untilEnd: true }));
        const { records, error } = await read();
        expect(records.map(({ value }) => value)).toEqual([1, null]);
        expect(error).toMatchObject({ code: 'UNDECODABLE_RECORD', topic, partition: 0, offset: 2 });
        await consumer.seek(error, { offset: error.offset + 1 });
        expect((await read()).records).toMatchObject([{ value: 4 }]);
      },
    );

    test('there is one reader at a time', async () => {
      const consumer = (await setUp(numbered(0, 1))).member(options);
      const stream = consumer.stream();
      await expect(consumer.records().next()).rejects.toThrow('already has');
      stream.destroy();
      expect(await readToEnd(consumer)).toHaveLength(1);
    });
  },
);

test('a stream commits only when told, and what it read ahead is read again', async () => {
  const { member, committed } = await setUp(numbered(0, 50));
  const consumer = member();
  const sink = new Writable({
    objectMode: true,
    write(record, _, done) {
      if (record.offset < 3) consumer.commit(record).then(() => done(), done);
      else consumer.commit().catch(done);
    },
  });
  await expect(pipeline(consumer.stream(), sink)).rejects.toThrow('A stream reads ahead');
  expect(offsetsOf(await consumer.stream({ untilEnd: true }).toArray())).toEqual(range(3, 50));
  expect(await committed()).toEqual([3]);
  await consumer.commit();
  expect(await committed()).toEqual([50]);
});

test("a successor notices that the log has diverged below its group's commit", async () => {
  await using pair = await startCluster({ size: 3, topics: [{ name: 'log', replicas: 2 }] });
  await using operator = new Admin({ brokers: pair.brokers });
  const first = consumerOf(pair, 'log', { group: 'g' });
  await first.committed();
  const [{ leader, replicas }] = (await operator.describeTopic('log')).partitions;
  const follower = replicas.find((id) => id !== leader);
  await write(pair, 'log', [numbered(0, 5)]);
  await pair.stopBroker(follower);
  await write(pair, 'log', [numbered(5, 10)]);
  await readToEnd(first);
  await first.close();
  await pair.stopBroker(leader);
  await pair.startBroker(follower);
  await operator.electLeader({ topic: 'log', partition: 0 }, { acceptDataLoss: true });
  await write(pair, 'log', [numbered(100, 110)]);
  await expect(readToEnd(consumerOf(pair, 'log', { group: 'g' }))).rejects.toMatchObject({
    code: 'LOG_DIVERGED',
  });
});
