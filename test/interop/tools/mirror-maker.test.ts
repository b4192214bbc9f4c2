// Follows docs/moving-from-kafka.md, with the properties and commands that stand on that page.
import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { codeBlocks, readPage } from '../../support/pages.js';
import { TailraceProcess } from '../../support/processes.js';
import { eventually } from '../clients/native.js';
import { type Kafka, startKafka } from '../harness/kafka.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { linesOf, openToolbox, type Toolbox } from './toolbox.js';

const PAGE = readPage('docs/moving-from-kafka.md');

const APPLIED = {
  'retention.ms': '-1',
  'retention.bytes': '1073741824',
  'segment.ms': '86400000',
  'segment.bytes': '16777216',
  'max.message.bytes': '4194304',
};
const REFUSED = {
  'compression.type': 'zstd',
  'message.timestamp.after.max.ms': '60000',
  'unclean.leader.election.enable': 'true',
};
const COMPACTED = {
  'cleanup.policy': 'compact',
  'delete.retention.ms': '3600000',
  'min.cleanable.dirty.ratio': '0.01',
  'min.compaction.lag.ms': '0',
  'max.compaction.lag.ms': '1',
};
const EVERY_FIELD = ['timestamp', 'partition', 'headers', 'key']
  .map((field) => `--formatter-property print.${field}=true`)
  .join(' ');

/** Whatever the target: the JVM's own, advice on plugins, and that it does not wait to leave its group. */
const USUAL_WARNINGS =
  /^WARNING: |^WARN All plugins have ServiceLoader|Close timed out with \d+ pending requests/;

/** The orders that the source keeps: 0 to 99 are deleted, and 400 to 449 aborted. */
const KEPT_ORDERS = [...orders(100, 400), ...orders(450, 600)];
const LARGE_VALUE = 'x'.repeat(2 ** 21);

let kafka: Kafka;
let tailrace: Tailrace;
let tools: Toolbox;
let readByLaggard: string[];

function orders(first: number, end: number) {
  return Array.from({ length: end - first }, (_, index) => `order-${first + index}`);
}

/** The page's code blocks of one language, with this test's addresses. */
function blocks(language: string) {
  return codeBlocks(PAGE, language).map((block) =>
    block.replaceAll('kafka-1:9092', kafka.address).replaceAll('tailrace-1:9092', tailrace.address),
  );
}

const onKafka = (script: string, options: string, input = '') =>
  tools.run(`${script} --bootstrap-server ${kafka.address} ${options}`, { input });

const asGroup = (group: string) =>
  `--topic orders --group ${group} --isolation-level read_committed --command-property auto.offset.reset=earliest`;

const column = (table: string[], name: string) => {
  const [header, ...rows] = table.map((line) => line.split(' '));
  return rows.map((row) => row[header.indexOf(name)]);
};

async function createOnKafka(topic: string, partitions: number, config: Record<string, string>) {
  const settings = Object.entries(config).map(([name, value]) => `--config ${name}=${value}`);
  await onKafka(
    'kafka-topics.sh',
    `--create --topic ${topic} --partitions ${partitions} ${settings.join(' ')}`,
  );
  await eventually(() => onKafka('kafka-get-offsets.sh', `--topic ${topic}`));
}

async function fillOrders() {
  await createOnKafka('orders', 2, { ...APPLIED, ...REFUSED });
  await tools.run(`write-orders ${kafka.address} orders 0 400 plain`);
  await tools.run(`write-orders ${kafka.address} orders 400 450 abort`);
  await tools.run(`write-orders ${kafka.address} orders 450 500 commit`);
  const partitions = [0, 1].map((partition) => ({ topic: 'orders', partition, offset: 50 }));
  const file = await tools.file('delete.json', JSON.stringify({ version: 1, partitions }));
  await onKafka('kafka-delete-records.sh', `--offset-json-file ${file}`);
}

/** Leaves gaps, a tombstone, and a record that is larger than Kafka's clients send by default. */
async function fillProfiles() {
  await createOnKafka('profiles', 1, { ...COMPACTED, 'max.message.bytes': '4194304' });
  const options = `--topic profiles --reader-property parse.key=true --reader-property null.marker=NULL
    --command-property max.request.size=4194304`;
  await onKafka('kafka-console-producer.sh', options, 'ann\t1\nbob\t1\nann\t2\ncat\t1\nbob\tNULL\n');
  await onKafka('kafka-console-producer.sh', options, `dan\t${LARGE_VALUE}\n`);
  await eventually(async () =>
    expect(await tools.consume(kafka.address, 1, '--topic profiles --partition 0 --offset 0')).toEqual(['2']),
  );
}

beforeAll(async () => {
  [kafka, tailrace, tools] = await Promise.all([
    startKafka({ 'group.initial.rebalance.delay.ms': 0, 'log.cleaner.backoff.ms': 200 }),
    startTailrace({ shards: 2 }),
    openToolbox(),
  ]);
  await fillOrders();
  await fillProfiles();
  await tools.consume(kafka.address, 100, asGroup('billing'));
  await tools.consume(kafka.address, 100, asGroup('shipping'));
  readByLaggard = await tools.consume(kafka.address, 300, asGroup('laggard'));
}, 300_000);

afterAll(() => Promise.all([tools?.close(), kafka?.close(), tailrace?.close()]));

test('the recipe runs, while Kafka is still in use', { timeout: 400_000 }, async () => {
  const [start, lagOnKafka, ends, copied, lagOnTailrace, ...untested] = blocks('sh').flatMap(linesOf);
  expect(untested).toEqual([]);
  const properties = await tools.file('mirror.properties', blocks('properties')[0]);
  const mirrorMaker = tools.start(start.replace('mirror.properties', properties));
  await eventually(() => tailrace.admin.describeGroup('billing'));

  await tools.run(`write-orders ${kafka.address} orders 500 600 plain`);
  const expectNoLag = async (command: string, group: string) => {
    const stderr = `\nConsumer group '${group}' has no active members.\n`;
    expect(column(await tools.run(command.replace('billing', group), { stderr }), 'LAG')).toEqual(['0', '0']);
  };
  for (const group of ['billing', 'shipping']) {
    await tools.consume(kafka.address, KEPT_ORDERS.length - 100, asGroup(group));
    await expectNoLag(lagOnKafka, group);
  }

  const endLines = await tools.run(ends);
  await eventually(async () => {
    const { stdout } = await new TailraceProcess(copied.split(' ').slice(1)).exited;
    const lastCopied = [0, 1].map((partition) => {
      const line = linesOf(`${stdout}`).findLast((each) =>
        each.startsWith(
          `["MirrorSourceConnector",{"cluster":"kafka","partition":${partition},"topic":"orders"}]=`,
        ),
      );
      return JSON.parse(line.split('=')[1]).offset;
    });
    expect(lastCopied.map((offset, partition) => `orders:${partition}:${offset + 1}`)).toEqual(endLines);
  });

  for (const group of ['billing', 'shipping']) await eventually(() => expectNoLag(lagOnTailrace, group));
  expect(linesOf(await mirrorMaker.stop()).filter((line) => !USUAL_WARNINGS.test(line))).toEqual([]);
  expect(await onKafka('kafka-topics.sh', '--list --exclude-internal')).toEqual(['orders', 'profiles']);
});

test('topics keep their names, partitions and the settings that apply', async () => {
  const topics = await tailrace.admin.listTopics();
  const isMirrorMakers = (name: string) => /^(heartbeats|kafka\.checkpoints\.internal|mm2-.*)$/.test(name);
  expect(
    topics
      .filter(({ name }) => !isMirrorMakers(name))
      .map(({ name, partitionCount, config }) => [name, partitionCount, config]),
  ).toEqual([
    ['orders', 2, APPLIED],
    ['profiles', 1, { ...COMPACTED, 'max.message.bytes': '4194304' }],
  ]);
});

test.each([
  [
    'orders',
    0,
    KEPT_ORDERS.length / 2,
    'CreateTime:1700000000100 Partition:0 hop:first,hop:100,flag:null customer-0 order-100',
  ],
  [
    'orders',
    1,
    KEPT_ORDERS.length / 2,
    'CreateTime:1700000000105 Partition:1 hop:first,hop:105,flag:null null order-105',
  ],
  ['profiles', 0, 4, expect.stringMatching(/ bob null$/)],
])('%s/%i has the same records, from offset 0', async (topic, partition, count, sample) => {
  const options = `--topic ${topic} --partition ${partition} --offset earliest --isolation-level read_committed ${EVERY_FIELD}`;
  const copies = await tools.consume(tailrace.address, count, options);
  expect(copies).toEqual(await tools.consume(kafka.address, count, options));
  expect(copies).toContainEqual(sample);
  expect((await tailrace.admin.listOffsets(topic))[partition]).toMatchObject({
    startOffset: 0,
    endOffset: count,
  });
});

async function resumeOnOurs(group: string) {
  await using consumer = new Consumer({ brokers: tailrace.address, topics: ['orders'], group });
  const values: string[] = [];
  for await (const { value } of consumer.records({ untilEnd: true })) values.push(`${value}`);
  return values;
}

test('a group that stopped early skips nothing', async () => {
  const { partitions } = await tailrace.admin.describeGroup('laggard');
  expect(partitions.some(({ committedOffset }) => committedOffset > 0)).toBe(true);
  expect(new Set([...readByLaggard, ...(await resumeOnOurs('laggard'))])).toEqual(new Set(KEPT_ORDERS));
});

test("a group that had read to the end goes on exactly, with Kafka's client or ours", async () => {
  const later = orders(600, 610);
  await using producer = new Producer({ brokers: tailrace.address });
  await producer.sendMany(
    'orders',
    later.map((value, index) => ({ value, partition: index % 2 })),
  );

  expect((await tools.consume(tailrace.address, later.length, asGroup('billing'))).sort()).toEqual(later);
  expect((await resumeOnOurs('shipping')).sort()).toEqual(later);
});
