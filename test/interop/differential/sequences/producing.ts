import { buildBatch, type RecordInput, sealBatch } from '@tailrace/records';
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import { disputedBatches, someCompression, someRecords, wrongBatches } from './batches.js';
import { byTopic, type Place, TIMEOUT_MS, wrongPlaces } from './known-topics.js';

/** A partition, with the ends that Kafka's replies have given it. */
export interface Log extends Place {
  startOffset: number;
  endOffset: number;
}

interface Write extends Place {
  readonly records: (side: Side) => Buffer;
  readonly count: number;
}

async function send(s: Sequence, logs: Log[], writes: Write[], mistake?: string, acks = s.pick([-1, -1, 1])) {
  const request = (side: Side) => ({
    acks,
    timeoutMs: TIMEOUT_MS,
    topicData: byTopic(writes, (write) => ({ index: write.partition, records: write.records(side) })).map(
      ({ name, topicId, partitions }) => ({ name, topicId, partitionData: partitions }),
    ),
  });
  const reply = await s.call('Produce', request, { mistake });
  let accepted = false;
  for (const { name, topicId, partitionResponses } of reply?.responses ?? []) {
    for (const { index, errorCode, baseOffset } of partitionResponses) {
      const isHere = ({ topic, partition }: Place) =>
        partition === index && (topic.name === name || topic.topicId === topicId);
      const log = logs.find(isHere);
      if (errorCode !== 0 || !log) continue;
      log.endOffset = Math.max(log.endOffset, baseOffset + (writes.find(isHere) as Write).count);
      accepted = true;
    }
  }
  return accepted;
}

function writeOf(s: Sequence, place: Place, compression = someCompression(s)): Write {
  const records = someRecords(s);
  const batch = buildBatch(records, { compression });
  return { ...place, records: () => batch, count: records.length };
}

export function produce(s: Sequence, logs: Log[]) {
  const writes = s.some(logs).map((log) => writeOf(s, log));
  return send(s, logs, writes);
}

export async function produceWrongly(s: Sequence, logs: Log[]) {
  const log = s.pick(logs);
  const other = writeOf(s, s.pick(logs.filter((each) => each !== log)));
  const [placeMistake, place] = s.mistake(0.15, wrongPlaces(s, log.topic));
  if (place) return send(s, logs, [writeOf(s, place), other], placeMistake, s.pick([-1, 1]));
  const [acksMistake, acks] = s.mistake(0.1, { 'acks of 2': 2, 'acks of -2': -2 });
  if (acks) return send(s, logs, [writeOf(s, log, 'none')], acksMistake, acks);
  const [mistake, build] = s.pick(Object.entries(wrongBatches(s)));
  const batch = build();
  return send(s, logs, [{ ...log, records: () => batch, count: 1 }], mistake);
}

export function produceDisputed(s: Sequence, logs: Log[]) {
  const [mistake, batch] = s.pick(Object.entries(disputedBatches(s)));
  return send(s, logs, [{ ...s.pick(logs), records: () => batch, count: 1 }], mistake);
}

export async function produceUnacknowledged(s: Sequence, logs: Log[]) {
  const log = s.pick(logs);
  const [mistake, place = log] = s.mistake(0.3, wrongPlaces(s, log.topic));
  await send(s, logs, [writeOf(s, place, 'none')], mistake, 0);
  // The first write is sure to be readable only once a later one has been acknowledged.
  await send(s, logs, [writeOf(s, log, 'none')], undefined, -1);
}

/** Gives a step that writes as one idempotent producer to one partition. */
export async function idempotentProducer(s: Sequence, logs: Log[]) {
  const log = s.pick(logs);
  const reply = await s.call('InitProducerId', { transactionTimeoutMs: TIMEOUT_MS });
  const producerId = reply?.producerId as number;
  const accepted: { epoch: number; sequence: number; records: RecordInput[] }[] = [];

  return async () => {
    const last = accepted.at(-1);
    const next = {
      epoch: last?.epoch ?? 0,
      sequence: last ? last.sequence + last.records.length : 0,
      records: someRecords(s),
    };
    const [mistake, change] = last
      ? s.mistake<Partial<typeof next>>(0.5, {
          'a repeat of the last batch': last,
          'a repeat of an earlier batch': s.pick(accepted),
          'a gap in the sequence': { sequence: next.sequence + 1 },
          'an overlap in the sequence': {
            sequence: last.sequence,
            records: [...last.records, ...next.records],
          },
          'a new epoch': { epoch: next.epoch + 1, sequence: 0 },
          'a new epoch in mid-sequence': { epoch: next.epoch + 1 },
          ...(next.epoch > 0 && { 'an old epoch': { epoch: next.epoch - 1 } }),
        })
      : [];
    const write = { ...next, ...change };
    const batch = buildBatch(write.records, { compression: someCompression(s) });
    const records = (side: Side) =>
      sealBatch(Buffer.from(batch), side.aliases.producers.idOf(producerId), write.epoch, write.sequence);
    const wasAccepted = await send(s, logs, [{ ...log, records, count: write.records.length }], mistake);
    if (wasAccepted && !mistake?.startsWith('a repeat')) accepted.push(write);
  };
}
