import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import { commit, fetchOffsets } from './group-steps.js';
import { byTopic, createTopic, type Place, placesOf, wrongPlaces } from './known-topics.js';
import { type Log, produce } from './producing.js';
import { fetch, fetchSession, listOffsets } from './reading.js';
import { type Protocol, TransactionalProducer } from './transactional-producer.js';

const STATES = ['Empty', 'Ongoing', 'CompleteCommit', 'CompleteAbort', 'Dead'];

export const olderTransactions = (s: Sequence) => transactions(s, 'older');
export const newerTransactions = (s: Sequence) => transactions(s, 'newer');

/** Two producers' transactions overlap in one topic, among plain batches, while readers and tools look on. */
async function transactions(s: Sequence, protocol: Protocol): Promise<void> {
  // Kafka ends a fetch with a segment, and would start one at a marker, which is years younger than the records.
  const topic = await createTopic(s, 'shared', 2, { 'segment.ms': String(2 ** 45) });
  const logs = placesOf([topic]).map((place) => ({ ...place, startOffset: 0, endOffset: 0 }));
  const producers: TransactionalProducer[] = [];
  const steps: (() => Promise<unknown>)[] = [];
  for (const name of ['first', 'second']) {
    const group = { groupId: s.name(name), topics: [topic], anchor: { topic, partition: 0 } };
    const producer = new TransactionalProducer(s, protocol, logs, group);
    await commit(s, { ...group, anchor: { topic: await createTopic(s, name, 1), partition: 0 } });
    await producer.init();
    producers.push(producer);
    const rare = [
      () => producer.replace(),
      () => producer.init(undefined, true),
      () => producer.timeOut(),
      () => producer.initWrongly(),
      () => producer.addWrongly(),
    ];
    steps.push(
      ...Array(4).fill(() => producer.write()),
      ...Array(2).fill(() => producer.end()),
      () => producer.commitOffsets(),
      () => producer.impersonate(),
      () => fetchOffsets(s, group),
      () => s.pick(rare)(),
    );
  }
  const readers = [produce, fetch, fetch, fetch, fetch, listOffsets, listOffsets, describeProducers];
  await s.repeat(70, [
    ...steps,
    ...readers.map((step) => () => step(s, logs)),
    fetchSession(s, logs),
    () => describeTransactions(s, producers),
    () => listTransactions(s, producers),
  ]);
  const last = s.pick(producers);
  await (s.random.chance(0.3) ? last.writeWithoutReplicas() : abortAsOperator(s, logs, last));
}

function describeProducers(s: Sequence, logs: Log[]) {
  const [mistake, wrong] = s.mistake(0.2, wrongPlaces(s, s.pick(logs).topic));
  const topics = byTopic([...s.some(logs), ...(wrong ? [wrong] : [])], ({ partition }) => partition);
  const request = { topics: topics.map(({ name, partitions }) => ({ name, partitionIndexes: partitions })) };
  return s.call('DescribeProducers', request, { mistake });
}

function describeTransactions(s: Sequence, producers: TransactionalProducer[]) {
  const ids = s.some(producers).map(({ identity }) => identity.transactionalId);
  const [mistake, wrong = []] = s.mistake(0.3, {
    'an unknown transactional id': [s.name('unknown')],
    'an empty transactional id': [''],
  });
  return s.call('DescribeTransactions', { transactionalIds: [...ids, ...wrong] }, { mistake });
}

function listTransactions(s: Sequence, producers: TransactionalProducer[]) {
  const [mistake, change] = s.mistake(0.3, {
    'an unknown state': { stateFilters: ['ongoing'] },
    'a malformed pattern': { transactionalIdPattern: '(' },
  });
  const aliases = s.pick([[], [s.pick(producers).identity.producerId]]);
  const filters = {
    stateFilters: s.pick([[], s.some(STATES)]),
    durationFilter: s.pick([-1, -1, 3_600_000]),
    transactionalIdPattern: s.pick([null, '', '.*first', 'first']),
    ...change,
  };
  const request = (side: Side) => ({
    ...filters,
    producerIdFilters: aliases.map(side.aliases.producers.idOf),
  });
  return s.call('ListTransactions', request, { mistake });
}

/** After this the logs differ, since only Kafka writes a marker where nothing hangs. */
async function abortAsOperator(s: Sequence, logs: Log[], producer: TransactionalProducer) {
  const log = s.pick(logs);
  const { producerId, producerEpoch } = producer.identity;
  const partitionIndexes = [log.partition];
  const [kafka] = s.sides;
  const described = await kafka.ask('DescribeProducers', { topics: [{ ...log.topic, partitionIndexes }] }, 0);
  const isOpen = kafka.aliases
    .toAliases(described)
    .topics[0]?.partitions[0]?.activeProducers.some(
      (each) => each.producerId === producerId && each.currentTxnStartOffset >= 0,
    );
  const [
    mistake = isOpen ? 'a transaction that does not hang' : undefined,
    { topic, partition } = log as Place,
  ] = s.mistake(0.2, wrongPlaces(s, log.topic));
  const topics = [{ name: topic.name, partitionIndexes: [partition] }];
  const markers = [{ producerId, producerEpoch, transactionResult: false, coordinatorEpoch: 0, topics }];
  await s.call('WriteTxnMarkers', { markers }, { mistake });
}
