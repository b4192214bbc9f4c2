import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { afterAll, expect, test } from 'vitest';
import { eventually } from '../support/eventually.js';
import { TailraceProcess, tailrace, temporaryFolder } from '../support/processes.js';

const cluster = await startCluster();
const { brokers } = cluster;
const admin = new Admin({ brokers });
const env = { TAILRACE_BROKERS: brokers.join() };
let topicCount = 0;

afterAll(async () => {
  await admin.close();
  await cluster.close();
});

const run = (args, input = '') => tailrace(args, { env, input });
const output = async (args) => `${(await run(args)).stdout}`;

async function topicWith(records, spec = {}) {
  const { name } = await admin.createTopic({ name: `topic-${++topicCount}`, ...spec });
  await using producer = new Producer({ brokers });
  await producer.sendMany(name, records);
  return name;
}

async function recordsOf(topic) {
  await using consumer = new Consumer({ brokers, topics: [topic] });
  const records = [];
  for await (const batch of consumer.batches({ untilEnd: true })) records.push(...batch);
  return records
    .sort((a, b) => a.partition - b.partition)
    .map(({ partition, key, value, headers, timestamp }) => ({ partition, key, value, headers, timestamp }));
}

const valuesOf = async (topic) => (await recordsOf(topic)).map(({ value }) => `${value}`);

test('a topic is created, altered, listed, described and deleted', async () => {
  const created = await run([
    'topic',
    'create',
    'orders',
    '--partitions',
    2,
    '--config',
    'retention.ms=7d',
    '--config',
    'segment.bytes=64MiB',
  ]);
  expect(created).toMatchObject({ code: 0, stderr: 'Created orders with 2 partitions.\n' });
  await run(['topic', 'alter', 'orders', '--config', 'retention.bytes=1GiB', '--reset', 'retention.ms']);

  const table = await tailrace(['topic', 'list'], { env: { ...env, TAILRACE_JSON: 'false' } });
  expect(`${table.stdout}`).toMatch(
    /^NAME +PARTITIONS +REPLICAS +SETTINGS\n(.*\n)*orders +2 +1 +.*segment.bytes=67108864/,
  );
  const described = JSON.parse(await output(['topic', 'describe', 'orders', '--json']));
  expect(described.config).toEqual({ 'retention.bytes': '1073741824', 'segment.bytes': '67108864' });
  expect(described.partitions[1]).toMatchObject({
    partition: 1,
    leader: 1,
    replicas: [1],
    inSync: [1],
    startOffset: 0,
    endOffset: 0,
  });

  expect((await run(['topic', 'delete', 'orders'])).code).toBe(0);
  expect(await run(['topic', 'describe', 'orders'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('orders'),
  });
});

test('any file that ends in a newline comes back identical under --raw', async () => {
  const topic = await topicWith([]);
  const content = Buffer.concat([
    Buffer.from('\ufeffa\r\n\n\r\n'),
    randomBytes(12_000_000),
    Buffer.from('\n'),
  ]);
  const file = join(temporaryFolder(), 'input');
  writeFileSync(file, content);
  expect((await run(['produce', topic, file, '--raw'])).code).toBe(0);
  expect((await run(['consume', topic, '--until-end'])).stdout.equals(content)).toBe(true);
});

test('produce cleans up a Windows file and counts its blank lines', async () => {
  const topic = await topicWith([]);
  const { stderr } = await run(['produce', topic, '--key-separator', '\\t'], '\ufeffa\t1\r\n\r\nb\t2');
  expect(stderr).toMatch(/^Produced 2 records .* Skipped 1 blank line\.\n$/);
  expect(await output(['consume', topic, '--until-end', '--key-separator', '='])).toBe('a=1\nb=2\n');
});

test('consume --json piped to produce --json makes an exact copy', async () => {
  const headers = [
    { key: 'h', value: null },
    { key: 'h', value: Buffer.from([0xff]) },
  ];
  const source = await topicWith(
    [
      { partition: 2, key: null, value: '', timestamp: 0 },
      { partition: 2, key: '', value: null, timestamp: 5, headers },
      { partition: 0, key: Buffer.from([0xc3]), value: '\ufefftwo\r\nlines\0' },
    ],
    { partitions: 3 },
  );
  const copy = await topicWith([], { partitions: 3 });
  await run(['produce', copy, '--json'], await output(['consume', source, '--until-end', '--json']));
  expect(await recordsOf(copy)).toHaveLength(3);
  expect(await recordsOf(copy)).toEqual(await recordsOf(source));
});

test('consume starts at an offset or a time, and stops at --max', async () => {
  const topic = await topicWith(
    [1, 2, 3, 4].map((day) => ({ value: `${day}`, timestamp: Date.UTC(2025, 0, day) })),
  );
  expect(await output(['consume', topic, '--from', 1, '--max', 2])).toBe('2\n3\n');
  expect(await output(['consume', topic, '--from', '2025-01-02T12:00Z', '--until-end'])).toBe('3\n4\n');
  expect(await run(['consume', topic, '--from', 9])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('9'),
  });
});

test('a line that is too large is named, and nothing after it is written', async () => {
  const topic = await topicWith([], { config: { 'max.message.bytes': '4KiB' } });
  const { code, stderr } = await run(['produce', topic], `a\n\nb\n${'x'.repeat(5000)}\nc\n`);
  expect(stderr).toMatch(
    /^error: Line 4 was not acknowledged\..*max\.message\.bytes.*No later line was written\.\n$/,
  );
  expect(code).toBe(1);
  expect(await valuesOf(topic)).toEqual(['a', 'b']);
});

test('a failure ends produce even while its input stays open', async () => {
  const producing = new TailraceProcess(['produce', 'mistyped'], { env });
  producing.child.stdin.write('a\n');
  expect(await producing.exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Line 1 .*mistyped/),
  });
});

test('lines of a slow pipe arrive at once, and a signal stops both ends', async () => {
  const topic = await topicWith([]);
  const producing = new TailraceProcess(['produce', topic], { env });
  const consuming = new TailraceProcess(['consume', topic], { env });
  producing.child.stdin.write('first\nsec');
  await consuming.printed(/^first\n$/, 'stdout');
  producing.child.stdin.write('ond\nthi');
  await consuming.printed(/^first\nsecond\n$/, 'stdout');

  expect(await producing.stop('SIGINT')).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('Line 3 was not acknowledged'),
  });
  expect(await consuming.stop('SIGINT')).toMatchObject({ code: 0, stderr: '' });
});

test('consume ends quietly when its reader leaves', async () => {
  const topic = await topicWith(Array.from({ length: 50_000 }, () => ({ value: 'x'.repeat(100) })));
  const consuming = new TailraceProcess(['consume', topic], { env });
  await consuming.printed(/x/, 'stdout');
  consuming.child.stdout.destroy();
  expect(await consuming.exited).toMatchObject({ code: 0, stderr: '' });
});

const benchTopics = async () => (await admin.listTopics()).filter(({ name }) => name.includes('bench'));

test('bench reports what it measured, and removes its topic', async () => {
  const result = JSON.parse(await output(['bench', '--volume', '1MB', '--duration', '100ms', '--json']));
  expect(result).toMatchObject({ records: 10_000, recordBytes: 100, partitions: 16 });
  expect(result.consume.recordsPerSecond * result.consume.seconds).toBeCloseTo(10_000);
  expect(result.latency.endToEndMs.p50).toBeGreaterThan(0);
  for (const { count, histogram } of [result.latency.acknowledgedMs, result.latency.endToEndMs]) {
    expect([count, histogram.reduce((sum, bucket) => sum + bucket.count, 0)]).toEqual([100, 100]);
  }
  expect(await benchTopics()).toEqual([]);
});

test('an interrupted bench gives the results so far, and removes its topic too', async () => {
  const bench = new TailraceProcess(['bench', '--volume', '1MB', '--duration', '1m'], { env });
  await bench.printed(/^Latency +\d+% .* records\/s +p50 .*\n/m);
  expect(await benchTopics()).toHaveLength(1);
  const { code, stdout } = await bench.stop('SIGTERM');
  expect(`${stdout}`).toMatch(/^consume .* 10,000 .*^end to end .*█.*^Interrupted/ms);
  expect(code).toBe(143);
  expect(await benchTopics()).toEqual([]);
});

test('bench only adds to a topic that it is given, and times only its own records there', async () => {
  const topic = await topicWith([{ value: 'before' }]);
  const flags = ['--volume', '2KiB', '--record-size', '1KiB', '--duration', '100ms', '--json'];
  await using other = new Producer({ brokers });
  const bench = new TailraceProcess(['bench', '--existing-topic', topic, ...flags], { env });
  let others = 0;
  for (; bench.child.exitCode === null; others++)
    await other.send({ topic, value: 'x', headers: { a: 'b' } });

  const result = JSON.parse(`${(await bench.exited).stdout}`);
  expect(result).toMatchObject({ topic, partitions: 1, records: 2, latency: { endToEndMs: { count: 100 } } });
  const values = await valuesOf(topic);
  const warmUp = 20;
  expect([values[0], values.length]).toEqual(['before', 1 + others + 2 + warmUp + 100]);
});

test('a Ctrl-C that also ends the program feeding the pipe commits nothing', async () => {
  const topic = await topicWith([]);
  const writer = new TailraceProcess(['produce', topic, '--transactional-id', 'piped'], { env });
  writer.child.stdin.write('early\n');
  await eventually(async () => expect(await admin.openTransactions({ topic })).toHaveLength(1));
  // It wakes to find both the signal and the end of its input.
  writer.child.kill('SIGSTOP');
  writer.child.kill('SIGINT');
  await once(writer.child.stdin.end(), 'close');
  expect(await writer.stop('SIGCONT')).toMatchObject({
    stderr: expect.stringMatching(/Nothing was committed.*SIGINT/),
  });
  expect(await recordsOf(topic)).toEqual([]);
});

test('a transaction commits all of the input, and none of it after a refused line, a signal or an abort', async () => {
  const topic = await topicWith([], { partitions: 2, config: { 'max.message.bytes': 1024 } });
  const produce = (id) => ['produce', topic, '--transactional-id', id, '--compression', 'none'];
  const interrupt = async (id, end) => {
    const writer = new TailraceProcess(produce(id), { env });
    writer.child.stdin.write('early\n');
    await eventually(async () =>
      expect(await admin.openTransactions({ topic })).toContainEqual(
        expect.objectContaining({ transactionalId: id }),
      ),
    );
    await end(writer);
    return writer.exited;
  };
  const outcomes = await Promise.all([
    run(produce('whole'), 'a\nb\nc\n'),
    run(produce('refused'), `d\ne\n${'f'.repeat(2000)}\ng\n`),
    interrupt('signalled', (writer) => writer.stop('SIGINT')),
    interrupt('aborted', async (writer) => {
      await admin.abortTransaction('aborted');
      writer.child.stdin.write('late\n');
    }),
  ]);
  expect(outcomes).toMatchObject([
    { code: 0, stderr: expect.stringMatching(/^Produced 3 records .* has committed\.\n$/) },
    { code: 1, stderr: expect.stringMatching(/^error: Nothing was committed\. Line 3: .*too large/) },
    { code: 130, stderr: expect.stringContaining('Nothing was committed.') },
    { code: 1, stderr: expect.stringMatching(/^error: Nothing was committed\. .*by an operator/) },
  ]);
  expect(await admin.openTransactions({ topic })).toEqual([]);
  expect((await valuesOf(topic)).sort()).toEqual(['a', 'b', 'c']);
});

test('of two inputs for one expected offset, one is written whole and the other is told the end', async () => {
  const topic = await topicWith([{ partition: 1, value: 'first' }], { partitions: 2 });
  const args = ['produce', topic, '--partition', 1, '--expected-offset', 1];
  const outcomes = await Promise.all([run(args, 'a\nbb\n'), run(args, 'a\nbb\n')]);
  expect(outcomes.sort((a, b) => a.code - b.code)).toMatchObject([
    { code: 0, stderr: expect.stringContaining('The next offset is 3.') },
    { code: 1, stderr: expect.stringContaining('ends at offset 3') },
  ]);
  expect(await valuesOf(topic)).toEqual(['first', 'a', 'bb']);
});
