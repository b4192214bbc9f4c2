// Every expectation is put to a real Kafka too, so what passes on Tailrace is what the tools print there.
import { Consumer } from '@tailrace/consumer';
import { beforeAll, describe, expect, test } from 'vitest';
import { eventually } from '../clients/native.js';
import { startKafka } from '../harness/kafka.js';
import { startTailrace } from '../harness/tailrace.js';
import { consumerChatter, linesOf, openToolbox, type Toolbox } from './toolbox.js';

const OFFSETS_HEADER = 'GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID';
const like = (pattern: string) => expect.stringMatching(new RegExp(`^${pattern}$`));

let tools: Toolbox;
let address: string;

const commandLine = (tool: string, options: string) =>
  `kafka-${tool}.sh --bootstrap-server ${address} ${options}`;
const run = (tool: string, options: string, io = {}) => tools.run(commandLine(tool, options), io);

/** Kafka acknowledges a change before its broker has applied it. */
const soon = (tool: string, options: string, lines: unknown[]) =>
  eventually(async () => expect(await run(tool, options)).toEqual(lines));

async function create(topic: string, partitions: number, options = '') {
  const created = await run('topics', `--create --topic ${topic} --partitions ${partitions} ${options}`);
  expect(created).toEqual([`Created topic ${topic}.`]);
  const empty = Array.from({ length: partitions }, (_, partition) => `${topic}:${partition}:0`);
  await soon('get-offsets', `--topic ${topic}`, empty);
}

/** A topic of one partition, with the values 0 to 9. */
async function createDigits(topic: string) {
  await create(topic, 1);
  await run('console-producer', `--topic ${topic}`, { input: [...'0123456789'].join('\n') });
}

/** Takes a group of this name, whose one member has read all of the topic of this name, through every command. */
async function manageGroup(group: string, type: string, assignor: string, stopMember: () => Promise<void>) {
  const groups = (options: string, stderr = '') =>
    run('consumer-groups', `--group ${group} ${options}`, { stderr });
  const member = '\\S+ /127.0.0.1 worker';
  await soon('consumer-groups', `--describe --group ${group}`, [
    OFFSETS_HEADER,
    like(`${group} ${group} 0 10 10 0 ${member}`),
  ]);
  expect(await run('consumer-groups', '--list')).toContain(group);
  expect(await run('consumer-groups', `--list --state stable --type ${type}`)).toEqual([
    'GROUP TYPE STATE',
    `${group} ${type} Stable`,
  ]);
  expect(await groups('--describe --members')).toEqual([
    'GROUP CONSUMER-ID HOST CLIENT-ID #PARTITIONS',
    like(`${group} ${member} 1`),
  ]);
  expect((await groups('--describe --members --verbose'))[1]).toContain(` ${group}:0 `);
  expect(await groups('--describe --state')).toEqual([
    'GROUP COORDINATOR (ID) ASSIGNMENT-STRATEGY STATE #MEMBERS',
    like(`${group} 127.0.0.1:\\d+ \\(\\d+\\) ${assignor} Stable 1`),
  ]);
  for (const [options, refusal] of [
    ['--delete', 'GroupNotEmptyException'],
    [`--delete-offsets --topic ${group}`, 'the consumer group is actively subscribed'],
    ['--reset-offsets --all-topics --to-earliest --execute', 'can only be reset if the group'],
  ]) {
    const { stdout, stderr } = await tools.attempt(
      commandLine('consumer-groups', `--group ${group} ${options}`),
    );
    expect(stdout + stderr).toContain(refusal);
  }

  await stopMember();
  const idle = `\nConsumer group '${group}' has no active members.\n`;
  for (const [options, offset] of [
    ['--to-earliest --dry-run', 0],
    ['--shift-by -3 --execute', 7],
    ['--to-datetime 2020-01-01T00:00:00.000 --execute', 0],
    ['--to-offset 4 --execute', 4],
  ]) {
    expect(await groups(`--reset-offsets --all-topics ${options}`)).toEqual([
      'GROUP TOPIC PARTITION NEW-OFFSET',
      `${group} ${group} 0 ${offset}`,
    ]);
  }
  expect(await groups('--describe', idle)).toEqual([OFFSETS_HEADER, `${group} ${group} 0 4 10 6 - - -`]);
  expect(await groups(`--delete-offsets --topic ${group}`)).toEqual([
    `Request succeeded for deleting offsets from group ${group}.`,
    'TOPIC PARTITION STATUS',
    `${group} 0 Successful`,
  ]);
  expect(await groups('--describe', idle)).toEqual([]);
  expect(await groups('--delete')).toEqual([
    `Deletion of requested consumer groups ('${group}') was successful.`,
  ]);
  expect(await run('consumer-groups', '--list')).not.toContain(group);
}

describe.each([
  ['Tailrace', () => startTailrace({ shards: 2 })],
  ['Kafka', () => startKafka({ 'group.initial.rebalance.delay.ms': 0 })],
])('on %s', (product, start) => {
  beforeAll(async () => {
    const cluster = await start();
    address = cluster.address;
    return cluster.close;
  });
  // One for each cluster: kafka-transactions never closes its client, which would warn for ever once that had gone.
  beforeAll(async () => {
    tools = await openToolbox();
    return tools.close;
  });

  test('kafka-topics creates, lists, describes, alters and deletes', async () => {
    await create('orders', 2, '--replication-factor 1 --config retention.ms=60000');
    expect(await run('topics', '--list')).toEqual(['orders']);
    // Tailrace does not report these two lists, and the tool says so where Kafka's are empty.
    const eligibleLeaders = product === 'Kafka' ? 'Elr: LastKnownElr:' : 'Elr: N/A LastKnownElr: N/A';
    const description = (count: number) => [
      like(
        `Topic: orders TopicId: [\\w-]{22} PartitionCount: ${count} ReplicationFactor: 1 Configs: (min.insync.replicas=1,)?retention.ms=60000`,
      ),
      ...Array.from({ length: count }, (_, partition) =>
        like(
          `Topic: orders Partition: ${partition} Leader: (\\d+) Replicas: \\1 Isr: \\1 ${eligibleLeaders}`,
        ),
      ),
    ];
    expect(await run('topics', '--describe --topic orders')).toEqual(description(2));
    expect(await run('topics', '--alter --topic orders --partitions 3')).toEqual([]);
    await soon('topics', '--describe --topic orders', description(3));
    for (const trouble of ['under-replicated', 'unavailable', 'under-min-isr']) {
      expect(await run('topics', `--describe --${trouble}-partitions`)).toEqual([]);
    }

    const again = await tools.attempt(commandLine('topics', '--create --topic orders'));
    expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('TopicExistsException') });
    expect(await run('topics', '--create --topic orders --if-not-exists')).toEqual([]);
    expect(await run('topics', '--delete --topic orders')).toEqual([]);
    await soon('topics', '--list', []);
  });

  test('kafka-configs sets, shows and removes settings', async () => {
    await create('tuned', 1);
    const alter = async (options: string) =>
      expect(await run('configs', `--alter --topic tuned ${options}`)).toEqual([
        'Completed updating config for topic tuned.',
      ]);
    const own = (setting: string) =>
      like(`${setting} sensitive=false synonyms=\\{DYNAMIC_TOPIC_CONFIG:${setting}.*\\}`);
    const title = 'Dynamic configs for topic tuned are:';

    await alter('--add-config retention.ms=5000,cleanup.policy=[compact,delete]');
    await soon('configs', '--describe --topic tuned', [
      title,
      own('cleanup.policy=compact,delete'),
      own('retention.ms=5000'),
    ]);
    await alter('--delete-config cleanup.policy');
    await soon('configs', '--describe --entity-type topics --entity-name tuned', [
      title,
      own('retention.ms=5000'),
    ]);
    expect(await run('configs', '--describe --entity-type topics')).toContain(title);
    expect(await run('configs', '--describe --topic tuned --all')).toContainEqual(
      like('cleanup.policy=delete .*'),
    );
    expect(await run('configs', '--describe --broker 1')).toEqual(['Dynamic configs for broker 1 are:']);
    expect(await run('configs', '--describe --broker 1 --all')).toContainEqual(like('node.id=1 .*'));
    expect(await run('configs', '--describe --entity-type brokers')).toContain(
      'Dynamic configs for broker 1 are:',
    );

    const unknown = await tools.attempt(
      commandLine('configs', '--alter --topic tuned --add-config colour=red'),
    );
    expect(unknown).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/InvalidConfigurationException.*colour/),
    });
  });

  test.each(['classic', 'consumer'])('the console producer feeds a %s console consumer', async (protocol) => {
    const topic = `chat-${protocol}`;
    await create(topic, 3);
    const input = 'lang:fr,lang:en\tann\tdéjà vu\nlang:en\tbob\thello\n';
    const parse = '--reader-property parse.key=true --reader-property parse.headers=true';
    expect(
      await run('console-producer', `--topic ${topic} --compression-codec zstd ${parse}`, { input }),
    ).toEqual([]);

    const print = '--formatter-property print.key=true --formatter-property print.headers=true';
    const options = `--topic ${topic} --from-beginning ${print} --command-property group.protocol=${protocol}`;
    expect((await tools.consume(address, 2, options)).sort()).toEqual(linesOf(input).sort());
  });

  test('kafka-delete-records moves the start that kafka-get-offsets shows', async () => {
    await createDigits('trimmed');
    const partitions = [{ topic: 'trimmed', partition: 0, offset: 4 }];
    const file = await tools.file('delete.json', JSON.stringify({ version: 1, partitions }));
    expect(await run('delete-records', `--offset-json-file ${file}`)).toEqual([
      'Executing records delete operation',
      'Records delete operation completed:',
      'partition: trimmed-0 low_watermark: 4',
    ]);

    const offsetsAt = (time: string | number) => run('get-offsets', `--topic trimmed --time ${time}`);
    for (const time of ['earliest', 'earliest-local', 1])
      expect(await offsetsAt(time)).toEqual(['trimmed:0:4']);
    expect(await offsetsAt('latest')).toEqual(['trimmed:0:10']);
    expect(await offsetsAt(Date.now() + 60_000)).toEqual([]);
    expect(await tools.consume(address, 6, '--topic trimmed --partition 0 --offset earliest')).toEqual([
      ...'456789',
    ]);
  });

  test('the perf tests move every record', async () => {
    await create('perf', 4);
    const produced = await run(
      'producer-perf-test',
      '--topic perf --num-records 20000 --record-size 100 --throughput -1',
    );
    expect(produced.at(-1)).toMatch(/^20000 records sent, .* 99.9th\.$/);
    const ends = await run('get-offsets', '--topic perf');
    expect(ends.reduce((sum, line) => sum + Number(line.split(':')[2]), 0)).toBe(20_000);
    expect(await run('consumer-perf-test', '--topic perf --num-records 20000 --timeout 60000')).toEqual([
      like('start.time, end.time, data.consumed.in.MB, MB.sec, data.consumed.in.nMsg, .*'),
      like('[^,]+, [^,]+, 1.9073, [^,]+, 20000, .*'),
    ]);
  });

  test.each([
    ['Classic', 'range'],
    ['Consumer', 'uniform'],
  ])('kafka-consumer-groups manages a group of type %s', async (type, assignor) => {
    const group = type.toLowerCase();
    await createDigits(group);
    const settings = [`group.protocol=${group}`, 'client.id=worker', 'auto.commit.interval.ms=100'];
    const options = `--topic ${group} --group ${group} --from-beginning --command-property ${settings.join(' --command-property ')}`;
    const member = tools.start(commandLine('console-consumer', options));
    await manageGroup(group, type, assignor, async () =>
      expect(await member.stop()).toEqual(consumerChatter(10)),
    );
  });

  test('kafka-transactions lists and describes a transaction and its producer, open and ended', async () => {
    await create('ledger', 2);
    const onPartition = 'describe-producers --topic ledger --partition 1';
    const headers = {
      list: 'TransactionalId Coordinator ProducerId TransactionState',
      describe:
        'CoordinatorId TransactionalId ProducerId ProducerEpoch TransactionState TransactionTimeoutMs CurrentTransactionStartTimeMs TransactionDurationMs TopicPartitions',
      producers:
        'ProducerId ProducerEpoch LatestCoordinatorEpoch LastSequence LastTimestamp CurrentTransactionStartOffset',
    };
    expect(await run('transactions', 'list')).toEqual([headers.list]);
    expect(await run('transactions', onPartition)).toEqual([headers.producers]);

    await tools.run(`write-orders ${address} ledger 0 4 open`);
    const listed = await run('transactions', 'list');
    expect(listed).toEqual([headers.list, like('orders \\d+ \\d+ Ongoing')]);
    const [, coordinator, producer] = listed[1].split(' ');
    expect(await run('transactions', 'describe --transactional-id orders')).toEqual([
      headers.describe,
      like(
        `${coordinator} orders ${producer} 0 Ongoing 60000 \\d{13} \\d+ (ledger-0,ledger-1|ledger-1,ledger-0)`,
      ),
    ]);
    expect(await run('transactions', onPartition)).toEqual([
      headers.producers,
      like(`${producer} 0 -1 1 \\d{13} 0`),
    ]);
    expect(await run('transactions', 'list --transactional-id-pattern other.*')).toEqual([headers.list]);

    await tools.run(`write-orders ${address} ledger 4 6 commit`);
    await soon('transactions', 'list', [headers.list, `orders ${coordinator} ${producer} CompleteCommit`]);
    const described = await run('transactions', 'describe --transactional-id orders');
    expect(described).toEqual([
      headers.describe,
      like(`${coordinator} orders ${producer} \\d+ CompleteCommit 60000 \\S+ \\S+`),
    ]);
    const epoch = described[1].split(' ')[3];
    expect(await run('transactions', onPartition)).toEqual([
      headers.producers,
      like(`${producer} ${epoch} -?\\d+ -1 \\d{13} None`),
    ]);

    const unknown = await tools.attempt(commandLine('transactions', 'describe --transactional-id nobody'));
    expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('nobody') });
  });

  if (product !== 'Tailrace') return;
  test("kafka-consumer-groups manages a group of Tailrace's consumers", async () => {
    await createDigits('ours');
    await using consumer = new Consumer({
      brokers: address,
      topics: ['ours'],
      group: 'ours',
      clientId: 'worker',
    });
    const running = consumer.run(() => {});
    await manageGroup('ours', 'Consumer', 'uniform', async () => {
      await consumer.close();
      await running;
    });
  });
});
